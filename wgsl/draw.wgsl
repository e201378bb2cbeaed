// Draws a network, live or baked, over the whole viewport.
{{ network }}
$$ include "fullscreen.wgsl"

struct Call {
    t: f32,
}

@group(0) @binding(0) var<uniform> call: Call;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let color = learned_shader_network(fragment.xy.x, fragment.xy.y, call.t);
$$ if decode_srgb
    // The target encodes what it is given, and these numbers are encoded already.
    let curve = pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, color / 12.92, color <= vec3f(0.04045)), 1.0);
$$ else
    return vec4f(color, 1.0);
$$ endif
}
