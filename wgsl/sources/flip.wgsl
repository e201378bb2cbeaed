// Copies a frame upside down.
$$ set depth = 0.0
$$ include "common/fullscreen.wgsl"

@group(0) @binding(0) var frame: texture_2d<f32>;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let pixel = vec2u(fragment.position.xy);
    return textureLoad(frame, vec2u(pixel.x, textureDimensions(frame).y - 1u - pixel.y), 0);
}
