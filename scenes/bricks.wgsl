// A material: a brick wall, with sliders for its wetness and its soot.
override wet: f32 = 0.0;
override soot: f32 = 0.3;

struct Maps {
    color: vec3f,
    normal: vec3f,
    roughness: f32,
    occlusion: f32,
    height: f32,
}

const BRICKS = vec2f(4.0, 10.0);

fn chance(cell: vec2f, period: vec2f) -> f32 {
    let at = vec2u(cell - period * floor(cell / period));
    var bits = at.x * 0x9e3779b1u + at.y * 0x85ebca77u + u32(period.x) * 0x27d4eb2fu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return f32(bits >> 8u) / 16777216.0;
}

// It has `cells` to a tile along each axis, and so repeats.
fn noise(uv: vec2f, cells: f32) -> f32 {
    let cell = floor(uv * cells);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), uv * cells - cell);
    let period = vec2f(cells);
    let top = mix(chance(cell, period), chance(cell + vec2f(1.0, 0.0), period), share.x);
    let bottom = mix(chance(cell + vec2f(0.0, 1.0), period), chance(cell + 1.0, period), share.x);
    return mix(top, bottom, share.y);
}

fn clouds(uv: vec2f, cells: f32) -> f32 {
    return 0.55 * noise(uv, cells) + 0.3 * noise(uv, 2.0 * cells) + 0.15 * noise(uv, 4.0 * cells);
}

struct Spot {
    tone: f32, // of its brick
    brick: f32, // 1 on one, and 0 in the mortar
    grain: f32,
    height: f32,
}

fn spot_at(uv: vec2f) -> Spot {
    let row = floor(uv.y * BRICKS.y);
    let place = uv * BRICKS + vec2f(0.5 * row, 0.0);
    let inside = (0.5 - abs(fract(place) - 0.5)) / BRICKS;
    let chipped = min(inside.x, inside.y) - 0.007 * clouds(uv, 20.0);
    let brick = smoothstep(0.002, 0.011, chipped);
    let tone = chance(floor(place) - vec2f(floor(0.5 * row), 0.0), BRICKS);
    let grain = clouds(uv, 44.0);
    return Spot(tone, brick, grain, 0.2 + brick * (0.45 + 0.15 * tone) + 0.14 * grain);
}

fn material(uv: vec2f) -> Maps {
    let spot = spot_at(uv);
    let reach = vec2f(0.001, 0.0);
    let across = spot_at(uv + reach).height - spot_at(uv - reach).height;
    let up = spot_at(uv - reach.yx).height - spot_at(uv + reach.yx).height;

    let clay = mix(vec3f(0.3, 0.06, 0.03), vec3f(0.55, 0.2, 0.09), spot.tone);
    let clean = mix(vec3f(0.45, 0.42, 0.37), clay, spot.brick) * (0.65 + 0.7 * spot.grain);
    let stain = smoothstep(0.0, 0.5, clouds(uv, 4.0) + soot - 0.8);
    return Maps(
        mix(clean, vec3f(0.03), 0.8 * stain) * (1.0 - 0.55 * wet),
        normalize(vec3f(-across, -up, 0.22)),
        mix(0.95 - 0.3 * spot.brick * spot.grain, 0.5 - 0.3 * spot.brick, wet),
        0.55 + 0.45 * smoothstep(0.0, 0.7, spot.brick),
        spot.height,
    );
}
