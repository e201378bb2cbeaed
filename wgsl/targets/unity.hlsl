{% set guard = name ~ "_included" -%}
#ifndef {{ guard }}
#define {{ guard }}

{{ function }}
// For a Custom Function node in Unity's Shader Graph: type File, name {{ name }},
// with these inputs and outputs in this order.
$$ for precision in ("float", "half")
void {{ name }}_{{ precision }}({% for size, argument, type in arguments %}{{ "bool" if type == "bool" and size == 1 else precision }}{{ size if size > 1 }} {{ argument }}, {% endfor %}{% for size, output in outputs %}out {{ precision }}{{ size if size > 1 }} {{ output }}{{ ", " if not loop.last }}{% endfor %}) {
$$ set call
{{ name }}({% for size, argument, type in arguments %}{{ "(%s%s)round(%s)" % (type, size if size > 1 else "", argument) if type in ("int", "uint") else argument }}{{ ", " if not loop.last }}{% endfor %})
$$ endset
$$ if is_vector
  color = {{ call | trim }};
$$ else
  {{ name }}_result result = {{ call | trim }};
$$ for _, output in outputs
  {{ output }} = result.{{ output }};
$$ endfor
$$ endif
}

$$ endfor
#endif
