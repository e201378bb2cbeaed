$$ for uniform in shader.own
$$ if uniform.type == "map"
uniform sampler2D {{ uniform.name }};
$$ elif uniform.type == "direction"
uniform vec3 {{ uniform.name }} = vec3({{ uniform.start | map("round", 6) | map("float") | join(", ") }});
$$ elif uniform.type == "bool"
uniform bool {{ uniform.name }} = {{ "true" if uniform.start[0] else "false" }};
$$ elif uniform.type == "int"
uniform int {{ uniform.name }} : hint_range({{ uniform.low | int }}, {{ uniform.high | int }}) = {{ uniform.start[0] | int }};
$$ else
uniform float {{ uniform.name }} : hint_range({{ literal(uniform.low) }}, {{ literal(uniform.high) }}, {{ literal((uniform.high - uniform.low) / 1000) }}) = {{ literal(uniform.start[0]) }};
$$ endif
$$ endfor
