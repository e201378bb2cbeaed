// Costly and soft, where learning pays: glowing gas, ray-marched with self-shadowing.

const STEPS = 24;
const STAR = vec3f(0.3, -0.1, 0.15);

// Folding space with sines at rising frequencies gives billows with no lattice to show through.
fn billow(position: vec3f, drift: f32) -> vec3f {
    var p = position;
    var frequency = 1.5;
    for (var octave = 0; octave < 4; octave++) {
        p += 0.95 / frequency * sin(frequency * p.yzx + drift + 1.7 * f32(octave));
        frequency *= 1.9;
    }
    return p;
}

// A warped shell of gas, blown hollow by the star.
fn density(position: vec3f, drift: f32) -> f32 {
    let p = billow(position, drift) * vec3f(0.68, 1.15, 1.0);
    let from_shell = length(p) - 0.95;
    return 2.6 * exp(-14.0 * from_shell * from_shell) * smoothstep(-0.7, 0.5, p.z + 0.35 * p.y);
}

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let screen = xy * vec2f(resolution.x / resolution.y, 1.0);
    let eye = vec3f(0.12 * parameter, 0.0, -3.4);
    let direction = normalize(vec3f(screen, 3.1));
    let drift = 0.9 + 0.12 * parameter;
    let stride = 3.2 / f32(STEPS);

    var light = vec3f(0.0);
    var clear = vec3f(1.0);
    for (var i = 0; i < STEPS; i++) {
        let p = eye + direction * (2.0 + stride * (f32(i) + 0.5));
        let gas = density(p, drift);
        let to_star = STAR - p;
        let reach = length(to_star);
        let shadow = exp(-1.3 * density(p + 0.3 * to_star / reach, drift));

        // Oxygen glows teal near the star, hydrogen red further out.
        let glow = mix(vec3f(0.1, 1.0, 1.25), vec3f(1.9, 0.2, 0.3), smoothstep(0.45, 1.2, reach));
        let lit = glow * shadow * 2.6 / (0.5 + reach * reach) + vec3f(0.03, 0.012, 0.13);
        let halo = vec3f(1.0, 0.85, 0.7) * 0.06 / (0.03 + reach * reach * reach * 6.0);
        light += clear * (gas * lit + halo) * stride;
        clear *= exp(-gas * stride * vec3f(1.5, 2.0, 2.4));
    }
    light += clear * vec3f(0.002, 0.003, 0.012);
    return vec4f(1.0 - exp(-light), 1.0);
}
