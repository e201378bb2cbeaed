{% set guard = name ~ "_included" -%}
#ifndef {{ guard }}
#define {{ guard }}

{{ function }}
// For a Custom Function node in Unity's Shader Graph: type File, name {{ name }},
// with these inputs and outputs in this order.
$$ for precision in ("float", "half")
void {{ name }}_{{ precision }}({% for size, argument in arguments %}{{ precision }}{{ size if size > 1 }} {{ argument }}, {% endfor %}{% for size, output in outputs %}out {{ precision }}{{ size if size > 1 }} {{ output }}{{ ", " if not loop.last }}{% endfor %}) {
$$ set call = name ~ "(" ~ arguments | map("last") | join(", ") ~ ")"
$$ if outputs | length == 1
  color = {{ call }};
$$ else
  {{ name }}_result result = {{ call }};
$$ for _, output in outputs
  {{ output }} = result.{{ output }};
$$ endfor
$$ endif
}

$$ endfor
#endif
