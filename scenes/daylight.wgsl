// A costly sky that follows the sun: --vary LIGHT0_DIRECTION

@group(0) @binding(0) var<uniform> LIGHT0_DIRECTION: vec3f;
override haze: f32 = 1.0;

// In kilometres.
const PLANET = 6360.0;
const TOP = 6440.0;
const EYE = vec3f(0.0, PLANET + 0.2, 0.0);
const AIR = vec3f(0.0058, 0.0135, 0.0331);
const OZONE = vec3f(0.00065, 0.00188, 0.00009);
const DUST = 0.004;

// Where a ray enters and leaves a ball round the planet's centre. Both are negative if it misses.
fn crossings(origin: vec3f, ray: vec3f, radius: f32) -> vec2f {
    let along = dot(origin, ray);
    let square = along * along + (radius - length(origin)) * (radius + length(origin));
    return select(vec2f(-1.0), vec2f(-1.0, 1.0) * sqrt(max(square, 0.0)) - along, square > 0.0);
}

// Of air, dust and ozone.
fn density(position: vec3f) -> vec3f {
    let height = max(length(position) - PLANET, -20.0);
    return vec3f(exp(-height / 8.0), haze * exp(-height / 1.2), max(1.0 - abs(height - 25.0) / 15.0, 0.0));
}

fn transmitted(depth: vec3f) -> vec3f {
    return exp(-AIR * depth.x - 1.1 * DUST * depth.y - OZONE * depth.z);
}

fn depth_to_sun(position: vec3f, sun: vec3f) -> vec3f {
    let span = crossings(position, sun, TOP).y;
    var depth = vec3f();
    for (var step = 0; step < 12; step++) {
        let share = (f32(step) + 0.5) / 12.0;
        depth += density(position + sun * span * share * share) * span * share / 6.0;
    }
    return depth;
}

// Sunlight that is scattered once, over dark ground, with a faint glow for the night.
fn sky(direction: vec3f) -> vec3f {
    let sun = normalize(LIGHT0_DIRECTION);
    let ground = crossings(EYE, direction, PLANET).x;
    let span = select(crossings(EYE, direction, TOP).y, ground, ground > 0.0);
    let cosine = dot(direction, sun);
    let phases = vec2f(0.0597 * (1.0 + cosine * cosine), 0.0286 / pow(1.64 - 1.6 * cosine, 1.5));
    var depth = vec3f();
    var sum = vec3f();
    for (var step = 0; step < 24; step++) {
        let share = (f32(step) + 0.5) / 24.0;
        let position = EYE + direction * span * share * share;
        let here = density(position) * span * share / 12.0;
        let lit = transmitted(depth + 0.5 * here + depth_to_sun(position, sun));
        sum += lit * (AIR * here.x * phases.x + DUST * here.y * phases.y);
        depth += here;
    }
    let soil = vec3f(0.02, 0.022, 0.016) * max(sun.y, 0.0) * transmitted(depth + depth_to_sun(EYE, sun));
    return 12.0 * (sum + select(vec3f(), soil, ground > 0.0)) + vec3f(0.0006, 0.001, 0.0022);
}
