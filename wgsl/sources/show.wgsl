// Shows a shader's colours upright, with NaN as zero. `framebuffer` may clamp them and make them opaque.
$$ set depth = 0.0
$$ include "gpu/fullscreen.wgsl"

@group(0) @binding(0) var frame: texture_2d<f32>;

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let pixel = vec2u(fragment.position.xy);
    let row = {{ "pixel.y" if framebuffer.y_down else "textureDimensions(frame).y - 1u - pixel.y" }};
    let drawn = textureLoad(frame, vec2u(pixel.x, row), 0);
    let is_nan = (bitcast<vec4u>(drawn) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    let color = select({{ "drawn" if framebuffer.is_linear else "saturate(drawn)" }}, vec4f(), is_nan);
$$ if framebuffer.has_alpha and framebuffer.is_premultiplied
    return vec4f(color.rgb / select(1.0, color.a, color.a > 0.0), color.a);
$$ else
    return {{ "color" if framebuffer.has_alpha else "vec4f(color.rgb, 1.0)" }};
$$ endif
}
