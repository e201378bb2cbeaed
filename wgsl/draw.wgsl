// Draws a network, live or baked, over the whole viewport.
{{ network }}
$$ include "fullscreen.wgsl"
$$ include "srgb.wgsl"

struct Call {
    t: f32,
}

@group(0) @binding(0) var<uniform> call: Call;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let color = learned_shader_network(fragment.xy.x, fragment.xy.y, call.t);
$$ if decode_srgb
    // The target encodes what it is given, and these numbers are encoded already.
    return vec4f(srgb_to_linear(color), 1.0);
$$ else
    return vec4f(color, 1.0);
$$ endif
}
