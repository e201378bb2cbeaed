{#- The user's text comes first, so that the compiler's line numbers are the file's. -#}
{% set own = "learned_shader_" -%}
diagnostic(off, derivative_uniformity); {{ text }}

$$ if vertex
$$ set position = vertex.results | selectattr("builtin", "eq", "position") | first
// How much each corner of a triangle counts at a place in clip space. Outside it, one is negative.
fn {{ own }}shares(a: vec4f, b: vec4f, c: vec4f, place: vec2f) -> vec3f {
    let found = vec3f(place, 1.0) * mat3x3f(cross(b.xyw, c.xyw), cross(c.xyw, a.xyw), cross(a.xyw, b.xyw));
    let sum = found.x + found.y + found.z;
    return select(found / sum, vec3f(-1e9), sum == 0.0);
}

$$ endif
fn {{ own }}source({{ own }}place: vec2f, {{ own }}size: vec2f, {{ own }}parameter: f32) -> vec4f {
    let {{ own }}picture = {{ own }}size;
    let {{ own }}frame = floor({{ own }}parameter * 60.0 + 0.01);
$$ for statement in statements
    {{ statement }}
$$ endfor
$$ if vertex
    // It may draw one triangle, a list of two, or a strip of two.
    $$ for index in range(6)
    $$ for type, ports in vertex.arguments
    $$ set given = "%sgiven%d_%d" % (own, index, loop.index)
    var {{ given }}: {{ type }};
    $$ for port in ports if port.builtin == "vertex_index"
    {{ given }}{{ port.path }} = {{ index }}u + u32(min({{ own }}size.x, 0.0));
    $$ endfor
    $$ endfor
    let {{ own }}vertex{{ index }} = {{ vertex.name }}({% for _ in vertex.arguments %}{{ own }}given{{ index }}_{{ loop.index }}, {% endfor %});
    $$ endfor
    var {{ own }}corners = array({{ own }}vertex0, {{ own }}vertex1, {{ own }}vertex2);
    var {{ own }}share = vec3f(-1e9);
    $$ for triangle in [(0, 1, 2), (3, 4, 5), (1, 2, 3)]
    if any({{ own }}share < vec3f(-1e-5)) {
        let found = {{ own }}shares({% for at in triangle %}{{ own }}vertex{{ at }}{{ position.path }}, {% endfor %}({{ own }}place / {{ own }}size * 2.0 - 1.0) * vec2f(1.0, -1.0));
        if {{ "true" if loop.first else "all(found >= vec3f(-1e-5))" }} {
            {{ own }}share = found;
            {{ own }}corners = array({% for at in triangle %}{{ own }}vertex{{ at }}, {% endfor %});
        }
    }
    $$ endfor
$$ endif
$$ for type, ports in fragment.arguments
    $$ set given = "%sinput%d" % (own, loop.index)
    var {{ given }}: {{ type }};
    $$ for port in ports if port in values
    $$ set value = values[port]
    $$ if value is string
    {{ given }}{{ port.path }} = {{ value }};
    $$ else
    {{ given }}{{ port.path }} = {{ own }}corners[0]{{ value.path }}{% for at in (1, 2) if not port.is_flat %} + {{ own }}share[{{ at }}] * ({{ own }}corners[{{ at }}]{{ value.path }} - {{ own }}corners[0]{{ value.path }}){% endfor %};
    $$ endif
    $$ endfor
$$ endfor
    let {{ own }}color = {{ fragment.name }}({% for _ in fragment.arguments %}{{ own }}input{{ loop.index }}, {% endfor %}){{ color.path }};
$$ set size = color.type[3] | int if color.type.startswith("vec") else 1
$$ set whole = "vec4f(%scolor%s)" % (own, ["", ", 0.0, 0.0, 1.0", ", 0.0, 1.0", ", 1.0", ""][size])
    return {{ "select(%s, vec4f(), any(%sshare < vec3f(-1e-5)))" % (whole, own) if vertex else whole }};
}
