{% set guard = name ~ "_included" -%}
#ifndef {{ guard }}
#define {{ guard }}

{{ function }}
// For a Custom Function node in Unity's Shader Graph: type File, name {{ name }},
// inputs xy (Vector 2) and parameter (Float), output color (Vector 3).
$$ for precision in ("float", "half")
void {{ name }}_{{ precision }}({{ precision }}2 xy, {{ precision }} parameter, out {{ precision }}3 color) {
  color = {{ name }}(xy, parameter);
}

$$ endfor
#endif
