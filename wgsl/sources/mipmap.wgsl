// Draws a mip level, as a bilinear sampling of the one before. An instance is a cube map's face.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) face: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) face: u32) -> Fragment {
    return Fragment(vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0), face);
}

@group(0) @binding(0) var larger: texture_{{ dimension }}<f32>;
$$ if dimension == "cube"
@group(0) @binding(1) var bilinear: sampler;
$$ endif

@fragment
fn fragment(own: Fragment) -> @location(0) vec4f {
    let size = textureDimensions(larger);
    let uv = own.position.xy / vec2f(max(size / 2u, vec2u(1u)));
$$ if dimension == "cube"
    let p = 2.0 * uv - 1.0;
    let side = 1.0 - 2.0 * f32(own.face & 1u);
    var directions = array(vec3f(side, -p.y, -side * p.x), vec3f(p.x, side, side * p.y), vec3f(side * p.x, -p.y, side));
    return textureSampleLevel(larger, bilinear, directions[own.face / 2u], 0.0);
$$ else
    // Not every device can filter 32-bit floats.
    let place = max(uv * vec2f(size) - 0.5, vec2f());
    let low = vec2u(place);
    let high = min(low + 1u, size - 1u);
    let below = mix(textureLoad(larger, low, 0), textureLoad(larger, vec2u(high.x, low.y), 0), fract(place.x));
    let above = mix(textureLoad(larger, vec2u(low.x, high.y), 0), textureLoad(larger, high, 0), fract(place.x));
    return mix(below, above, fract(place.y));
$$ endif
}
