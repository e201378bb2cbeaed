{#- One translated pass. `uniforms` has WGSL for each value, which may use the names declared here. -#}
diagnostic(off, derivative_uniformity);
{{ translation.code }}

$$ include "glsl/glsl.wgsl"

var<private> learned_shader_picture: vec2f;

fn learned_shader_source(place: vec2f, size: vec2f, parameter: f32) -> vec4f {
$$ if not for_fxc
    glsl_zero = min(size.x, 0.0);
$$ endif
    // The faces of a cube map are drawn as if they lay in a column.
    let face = {{ "floor(place.y / size.y)" if is_cube else "0.0" }};
    let position = {{ "vec2f(place.x, place.y - face * size.y)" if is_cube else "place" }};
    let uv = position / size;
    let picture = learned_shader_picture;
    // A time that is a whole number of frames must not be rounded down to the frame before.
    let frame = floor(parameter * 60.0 + 0.01);
$$ for name, value in uniforms.items()
    uniform_{{ name }} = {{ value }};
$$ endfor
    glsl_globals(false);
$$ for name, type in colors.items()
    $$ for at in range(type.size if type.kind == "array" else 1)
    $$ set color = "uniform_" + name + ("[%d]" % at if type.kind == "array" else "")
    $$ set size = (type.element if type.kind == "array" else type).size
    $$ for part in ([color + ".x", color + ".y", color + ".z"][:size] if size > 1 else [color])
    {{ part }} = select(pow(({{ part }} + 0.055) / 1.055, 2.4), {{ part }} / 12.92, {{ part }} < 0.04045);
    $$ endfor
    $$ endfor
$$ endfor
    {{ translation.entry }}(false);
    return {{ translation.color }};
}
