{#- The user's text comes first, so that the compiler's line numbers are the file's. -#}
{{ scene }}

struct LearnedShaderCall {
    size: vec2f,
    jitter: vec2f,
    parameter: f32,
}

// The call reaches the scene through flat varyings. Where a fragment shader branches on a uniform,
// Mesa 22's lavapipe may compile it afresh for every draw, and it never frees the copies.
struct LearnedShaderFragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) size: vec2f,
    @location(1) @interpolate(flat, either) jitter: vec2f,
    @location(2) @interpolate(flat, either) parameter: f32,
}

@group(0) @binding(0) var<uniform> learned_shader_call: LearnedShaderCall;
var<private> resolution: vec2f;

@vertex
fn learned_shader_vertex(@builtin(vertex_index) index: u32) -> LearnedShaderFragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let call = learned_shader_call;
    return LearnedShaderFragment(vec4f(corner, 0.0, 1.0), call.size, call.jitter, call.parameter);
}

@fragment
fn learned_shader_fragment(learned_shader_in: LearnedShaderFragment) -> @location(0) vec4f {
    resolution = learned_shader_in.size;
    let xy = (learned_shader_in.position.xy + learned_shader_in.jitter) / resolution * 2.0 - 1.0;
    return scene(xy, learned_shader_in.parameter);
}
