// A costly sky over a plain, with sliders: --vary sun=0:1.2 --vary haze=0.2:4 --vary ground=0:1

override sun: f32 = 0.3; // its height, in radians
override haze: f32 = 1.0;
override ground: f32 = 0.5; // from forest, through sand, to snow

const PI = 3.14159265;
// In kilometres.
const PLANET = 6360.0;
const TOP = 6420.0;
const EYE = vec3f(0.0, PLANET + 0.3, 0.0);
const AIR = vec3f(0.0058, 0.0135, 0.0331);
const OZONE = vec3f(0.0012, 0.0035, 0.00016);
const DUST = 0.008;

fn to_top(origin: vec3f, direction: vec3f) -> f32 {
    let along = dot(origin, direction);
    return sqrt(along * along + TOP * TOP - dot(origin, origin)) - along;
}

// Of air, and of dust.
fn density(position: vec3f, dust: f32) -> vec2f {
    return exp(-max(length(position) - PLANET, 0.0) / vec2f(8.0, 1.2)) * vec2f(1.0, dust);
}

fn transmitted(depth: vec2f) -> vec3f {
    return exp(-(AIR + OZONE) * depth.x - 1.1 * DUST * depth.y);
}

fn depth_towards(position: vec3f, light: vec3f, dust: f32) -> vec2f {
    let span = to_top(position, light);
    var depth = vec2f(0.0);
    for (var step = 0; step < 12; step++) {
        let share = (f32(step) + 0.5) / 12.0;
        depth += density(position + light * span * share * share, dust) * span * share / 6.0;
    }
    return depth;
}

// The sunlight that is scattered once towards the eye, tone-mapped. `view` is the angle to the
// right of the sun and the angle above the horizon, `height` is the sun's, and `dust` is the haze.
fn scatter(view: vec2f, height: f32, dust: f32) -> vec3f {
    let ray = vec3f(cos(view.y) * sin(view.x), sin(view.y), -cos(view.y) * cos(view.x));
    let light = vec3f(0.0, sin(height), -cos(height));
    let cosine = dot(ray, light);
    let phases = vec2f(0.0597 * (1.0 + cosine * cosine), 0.0336 / pow(1.5776 - 1.52 * cosine, 1.5));
    let span = to_top(EYE, ray);
    var depth = vec2f(0.0);
    var sum = vec3f(0.0);
    for (var step = 0; step < 32; step++) {
        let share = (f32(step) + 0.5) / 32.0;
        let position = EYE + ray * span * share * share;
        let here = density(position, dust) * span * share / 16.0;
        let lit = transmitted(depth + 0.5 * here + depth_towards(position, light, dust));
        sum += lit * (AIR * here.x * phases.x + DUST * here.y * phases.y);
        depth += here;
    }
    return 1.0 - exp(-22.0 * sum);
}

// The sun crosses the picture as the parameter rises.
fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let view = vec2f(1.1 * xy.x - 0.6 * parameter, 0.42 - 0.62 * xy.y);
    let sky = scatter(vec2f(view.x, max(view.y, 0.0)), sun, haze);

    let low = mix(vec3f(0.03, 0.08, 0.02), vec3f(0.45, 0.3, 0.13), saturate(2.0 * ground));
    let albedo = mix(low, vec3f(0.8, 0.84, 0.9), saturate(2.0 * ground - 1.0));
    let sunlight = transmitted(depth_towards(EYE, vec3f(0.0, sin(sun), -cos(sun)), haze));
    let lit = albedo * (1.2 * sunlight * sin(sun) + vec3f(0.05, 0.06, 0.09));
    // The far part of the plain is lost in the sky's own colour.
    let clear = exp(-0.012 * (1.0 + haze) / max(-view.y, 1e-4));
    return vec4f(mix(sky, lit, clear), 1.0);
}
