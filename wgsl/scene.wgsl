{#- The user's text comes first, so that the compiler's line numbers are the file's. -#}
{{ scene }}
$$ include "fullscreen.wgsl"

struct LearnedShaderCall {
    size: vec2f,
    jitter: vec2f,
    parameter: f32,
}

@group(0) @binding(0) var<uniform> learned_shader_call: LearnedShaderCall;
var<private> resolution: vec2f;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    resolution = learned_shader_call.size;
    let xy = (fragment.position.xy + learned_shader_call.jitter) / resolution * 2.0 - 1.0;
    return scene(xy, learned_shader_call.parameter);
}
