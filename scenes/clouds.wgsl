// Costly and moving: a flight over cumulus at sunset, ray-marched with self-shadowing.

const STEPS = 80;
const SUN = vec3f(-0.52, 0.17, 0.837);
const TOP = 0.9; // no cloud reaches higher

fn random(cell: vec4u) -> vec4f {
    var bits = (cell ^ (cell >> vec4u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4u(12u))) * 0x297a2d39u;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

fn noise(p: vec3f) -> f32 {
    let primes = vec3u(73856093u, 19349663u, 83492791u);
    let cell = bitcast<vec3u>(vec3i(floor(p))) * primes;
    let square = cell.x + cell.y + cell.z + vec4u(0u, primes.x, primes.y, primes.x + primes.y);
    let share = smoothstep(vec3f(0.0), vec3f(1.0), fract(p));
    let face = mix(random(square), random(square + primes.z), share.z);
    let edge = mix(face.xy, face.zw, share.y);
    return mix(edge.x, edge.y, share.x);
}

// Folding the noise about its middle turns smooth hills into billows.
fn density(position: vec3f, octaves: i32) -> f32 {
    var shape = 1.7 * noise(position * vec3f(0.55, 0.4, 0.55) + 3.1) - 1.25;
    var p = position * 1.4;
    var size = 0.62;
    for (var octave = 0; octave < octaves; octave++) {
        shape += size * abs(2.0 * noise(p) - 1.0);
        p = p.yzx * 2.17 + 5.3;
        size *= 0.5;
    }
    return smoothstep(0.0, 0.3, shape - position.y) * (1.0 - smoothstep(TOP - 0.2, TOP, position.y));
}

fn sky(direction: vec3f) -> vec3f {
    let facing = max(dot(direction, SUN), 0.0);
    let low = mix(vec3f(0.75, 0.42, 0.42), vec3f(1.5, 0.72, 0.3), pow(facing, 5.0));
    let glow = vec3f(1.6, 1.0, 0.45) * (0.5 * pow(facing, 60.0) + 4.0 * pow(facing, 1500.0));
    return mix(vec3f(0.07, 0.17, 0.46), low, exp(-7.0 * max(direction.y, 0.0))) + glow;
}

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let screen = xy * vec2f(resolution.x / resolution.y, -1.0);
    let eye = vec3f(0.3 * parameter, 1.25, 0.35 * parameter);
    let direction = normalize(vec3f(screen.x, screen.y - 0.42, 2.0));
    let haze = sky(direction);
    let sunlight = vec3f(2.3, 1.25, 0.62) * (0.7 + 0.9 * pow(max(dot(direction, SUN), 0.0), 6.0));

    var light = vec3f(0.0);
    var clear = 1.0;
    var distance = (eye.y - TOP) / max(-direction.y, 0.001);
    for (var i = 0; i < STEPS; i++) {
        let stride = 0.02 + 0.015 * distance;
        let p = eye + direction * distance;
        let cloud = density(p, 4);
        let shadow = 1.5 * density(p + 0.12 * SUN, 3) + 1.7 * density(p + 0.45 * SUN, 2);
        let ambient = mix(vec3f(0.03, 0.04, 0.11), vec3f(0.2, 0.22, 0.4), smoothstep(-0.9, 0.7, p.y));
        let lit = mix(haze, ambient + sunlight * 0.6 * exp(-shadow), exp(-0.004 * distance * distance));
        let opacity = 1.0 - exp(-9.0 * cloud * stride);
        light += clear * opacity * lit;
        clear *= 1.0 - opacity;
        distance += stride;
    }
    let beyond = mix(haze, vec3f(0.03, 0.04, 0.11), exp(-0.004 * distance * distance));
    return vec4f(1.0 - exp(-1.3 * (light + clear * beyond)), 1.0);
}
