// Shows a shader's colours as a web page's canvas does: upright, clamped, opaque, and NaN as black.
$$ set depth = 0.0
$$ include "common/fullscreen.wgsl"

@group(0) @binding(0) var frame: texture_2d<f32>;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let pixel = vec2u(fragment.position.xy);
    let color = textureLoad(frame, vec2u(pixel.x, textureDimensions(frame).y - 1u - pixel.y), 0).rgb;
    let is_nan = (bitcast<vec3u>(color) & vec3u(0x7fffffffu)) > vec3u(0x7f800000u);
    return vec4f(select(saturate(color), vec3f(), is_nan), 1.0);
}
