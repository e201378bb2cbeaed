// The entry points round a source, which defines learned_shader_source(position, size, parameter).
struct LearnedShaderCall {
    size: vec2f,
    offset: vec2f,
    parameter: f32,
    test_passes: f32,
    pitch: f32,
    picture: vec2f,
$$ if vectors
    varied: array<vec4f, {{ vectors }}>,
$$ endif
}

// The call reaches the source through flat varyings. Where a fragment shader branches on a uniform,
// Mesa 22's lavapipe may compile it afresh for every draw, and it never frees the copies.
struct LearnedShaderFragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) size: vec2f,
    @location(1) @interpolate(flat, either) offset: vec2f,
    @location(2) @interpolate(flat, either) parameter: f32,
    @location(3) @interpolate(flat, either) test_passes: f32,
    @location(4) @interpolate(flat, either) pitch: f32,
    @location(5) @interpolate(flat, either) picture: vec2f,
$$ for at in range(vectors)
    @location({{ 6 + at }}) @interpolate(flat, either) varied{{ at }}: vec4f,
$$ endfor
}

$$ if vectors
var<private> learned_shader_varied: array<vec4f, {{ vectors }}>;
$$ endif
$$ if points
var<private> learned_shader_point: array<vec4f, {{ points }}>;
$$ for at in range(points)
@group(0) @binding({{ first_point + at }}) var learned_shader_points{{ at }}: texture_2d<f32>;
$$ endfor
$$ endif
@group(0) @binding(0) var<uniform> learned_shader_call: LearnedShaderCall;

@vertex
fn learned_shader_vertex(@builtin(vertex_index) index: u32) -> LearnedShaderFragment {
    let corner = vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
    let call = learned_shader_call;
    return LearnedShaderFragment(corner, call.size, call.offset, call.parameter, call.test_passes, call.pitch, call.picture{% for at in range(vectors) %}, call.varied[{{ at }}]{% endfor %});
}

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
$$ for at in range(points)
    learned_shader_point[{{ at }}] = textureLoad(learned_shader_points{{ at }}, vec2u(fragment.position.xy), 0);
$$ endfor
$$ for at in range(vectors)
    learned_shader_varied[{{ at }}] = fragment.varied{{ at }};
$$ endfor
$$ if takes_picture
    learned_shader_picture = fragment.picture;
$$ endif
    // A sparse frame's squares of four pixels lie `pitch` apart in the picture.
    let gaps = floor(fragment.position.xy / 2.0) * (fragment.pitch - 2.0);
    let position = fragment.position.xy + gaps + fragment.offset;
    let color = learned_shader_source(position, fragment.size, fragment.parameter);
    // Some drivers give a pixel a budget of loop passes, and end every loop once it is spent.
    // Only the probe asks for any passes here, to learn whether that has happened.
    var passes = 0.0;
    while passes < fragment.test_passes {
        passes += 1.0;
    }
    if passes < fragment.test_passes {
        return vec4f({{ cut_short }});
    }
    return color;
}
