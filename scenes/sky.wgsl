// A costly equirectangular sky, for --domain direction: scattered light and thin clouds as the sun rises.

const PI = 3.14159265;
// In kilometres.
const GROUND = 6360.0;
const TOP = 6420.0;
const AIR = vec3f(0.0058, 0.0135, 0.0331);
const HAZE = 0.004;

fn to_top(origin: vec3f, direction: vec3f) -> f32 {
    let along = dot(origin, direction);
    return sqrt(along * along + TOP * TOP - dot(origin, origin)) - along;
}

// Of air, and of haze.
fn density(position: vec3f) -> vec2f {
    return exp(-max(length(position) - GROUND, 0.0) / vec2f(8.0, 1.2));
}

fn transmitted(depth: vec2f) -> vec3f {
    return exp(-AIR * depth.x - 1.1 * HAZE * depth.y);
}

fn depth_towards(position: vec3f, sun: vec3f) -> vec2f {
    let span = to_top(position, sun);
    var depth = vec2f(0.0);
    for (var step = 0; step < 6; step++) {
        let share = (f32(step) + 0.5) / 6.0;
        depth += density(position + sun * span * share * share) * span * share / 3.0;
    }
    return depth;
}

fn forward_scattering(cosine: f32, g: f32) -> f32 {
    return (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
}

fn cloud(place: vec3f) -> f32 {
    var p = place;
    var frequency = 0.9;
    for (var octave = 0; octave < 4; octave++) {
        p += 0.8 / frequency * sin(frequency * p.yzx + 1.3 * f32(octave));
        frequency *= 1.8;
    }
    return smoothstep(0.15, 1.3, sin(0.9 * p.x) * sin(1.1 * p.z + 1.0) + 0.3 * sin(p.y));
}

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let level = cos(0.5 * PI * xy.y);
    let direction = vec3f(level * sin(PI * xy.x), -sin(0.5 * PI * xy.y), -level * cos(PI * xy.x));
    // Below the horizon, calm water mirrors the sky.
    let ray = vec3f(direction.x, abs(direction.y), direction.z);
    let elevation = 0.22 + 0.18 * parameter;
    let sun = vec3f(0.0, sin(elevation), -cos(elevation));
    let cosine = dot(ray, sun);

    let eye = vec3f(0.0, GROUND + 0.2, 0.0);
    let span = to_top(eye, ray);
    let phases = vec2f(0.0597 * (1.0 + cosine * cosine), forward_scattering(cosine, 0.76));
    var depth = vec2f(0.0);
    var light = vec3f(0.0);
    for (var step = 0; step < 16; step++) {
        let share = (f32(step) + 0.5) / 16.0;
        let position = eye + ray * span * share * share;
        let here = density(position) * span * share / 8.0;
        let lit = transmitted(depth + 0.5 * here + depth_towards(position, sun));
        light += 14.0 * lit * (AIR * here.x * phases.x + HAZE * here.y * phases.y);
        depth += here;
    }

    let sunlight = transmitted(depth_towards(eye + vec3f(0.0, 3.0, 0.0), sun));
    let glow = sunlight * (0.45 + 2.5 * forward_scattering(cosine, 0.55));
    for (var layer = 7; layer >= 0; layer--) {
        let place = ray / (ray.y + 0.25) * (2.0 + 0.06 * f32(layer)) + vec3f(0.1 * parameter, 0.0, 0.0);
        let shade = 1.0 - 0.6 * cloud(place + 0.25 * sun);
        light = mix(light, glow * shade, 0.3 * cloud(place) * smoothstep(0.03, 0.35, ray.y));
    }
    let mirrored = 0.08 + 0.92 * pow(1.0 - ray.y, 5.0);
    return vec4f(select(light, light * mirrored, direction.y < 0.0), 1.0);
}
