// Which pixel of the frame a sample is, and how much it counts.
struct Pick {
    pixel: u32,
    weight: f32,
}

$$ if candidates == 1
fn pick_pixel(random: u32, size: vec2u) -> Pick {
    return Pick(random % (size.x * size.y), 1.0);
}
$$ else
// Most of a model's error lies where the picture has contrast. So one of several random pixels is
// picked, with a chance that grows with its contrast. It then counts for that much less, which leaves
// the mean gradient as it was and takes out much of its noise.
$$ from "gpu/loops.wgsl" import each

const UNUSED = vec4(0, 1, 2, 3) >= vec4({{ model.outputs }});

fn counts(color: vec4f) -> bool {
    let is_opaque = {{ "is_finite(color).a & (abs(color.a - 1.0) <= 0.001)" if alpha == "mask" and model.outputs < 4 else "true" }};
    return all(is_finite(color) | UNUSED) & is_opaque;
}

fn squared_change(own: vec4f, texel: vec2u, size: vec2u) -> f32 {
    let other = textureLoad(frame0, min(texel, size - 1u), 0);
    var change = own - other;
$$ if model.signature.is_light
    change /= abs(own) + abs(other) + 0.2;
$$ endif
    change = min(select(vec4f(), abs(change), is_finite(change) & !UNUSED & vec4(counts(other))), vec4f(1.0));
    return dot(change, change);
}

// Zero for a pixel that will not be learned. Its neighbours are from its own 2x2 square, because a
// lattice has only those.
fn appeal_of(texel: vec2u, size: vec2u) -> f32 {
    let own = textureLoad(frame0, texel, 0);
    let contrast = squared_change(own, texel ^ vec2u(1u, 0u), size) + squared_change(own, texel ^ vec2u(0u, 1u), size);
    return select(0.0, pow(contrast + 1e-5, 0.4), counts(own));
}

fn pick_pixel(first_random: u32, size: vec2u) -> Pick {
    var random = first_random;
    var picked = vec2u();
    var picked_appeal = 0.0;
    var total = 0.0;
    var count = 0.0;
    $$ call each("candidate", "0u", 1, candidates)
        let next = hash(random + 0x85ebca6bu);
        let shares = vec3f(vec3u(random >> 8u, next >> 8u, (random << 24u >> 16u) | (next & 255u)));
        let texel = min(vec2u(shares.xy * 0x1p-24f * vec2f(size)), size - 1u);
        let appeal = appeal_of(texel, size);
        total += appeal;
        count += f32(appeal > 0.0);
        let wins = (shares.z + 0.5) * 0x1p-16f * total <= appeal;
        picked = select(picked, texel, wins);
        picked_appeal = select(picked_appeal, appeal, wins);
        random = hash(next + 0x85ebca6bu);
    $$ endcall
    return Pick(picked.y * size.x + picked.x, select(1.0, total / (count * picked_appeal), count > 0.0));
}
$$ endif
