// HDR, with values up to 12: the sun going down over calm water.

fn sky(p: vec2f, sun: vec2f) -> vec3f {
    let height = max(p.y, 0.0);
    let low = 1.0 - smoothstep(0.0, 0.55, sun.y);
    let zenith = mix(vec3f(0.04, 0.12, 0.36), vec3f(0.015, 0.025, 0.13), low);
    let horizon = mix(vec3f(0.8, 0.42, 0.2), vec3f(0.7, 0.12, 0.07), low);
    var color = mix(zenith, horizon, exp(-3.2 * height - 0.14 * (p.x - sun.x) * (p.x - sun.x)));

    let from_sun = distance(p, sun);
    let tint = mix(vec3f(1.0, 0.7, 0.36), vec3f(1.0, 0.34, 0.07), low);
    color += tint * (9.0 * (1.0 - smoothstep(0.07, 0.14, from_sun)) + 2.2 * exp(-4.5 * from_sun));

    // Long banks of cloud, which take their colour from the sun when it is near.
    let bank = sin(8.0 * p.y + 0.9 * sin(1.3 * p.x + 0.5) + 0.5 * p.x + 2.6);
    let cover = 0.55 * smoothstep(0.2, 1.0, bank) * smoothstep(0.15, 0.6, height);
    return mix(color, vec3f(0.13, 0.06, 0.14) + 1.3 * tint * exp(-2.0 * from_sun), cover);
}

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let p = vec2f(xy.x * resolution.x / resolution.y, 0.3 - xy.y);
    let sun = vec2f(0.35 + 0.12 * parameter, 0.3 - 0.2 * parameter);
    if p.y >= 0.0 {
        return vec4f(sky(p, sun), 1.0);
    }
    // Swell stretches the reflection towards the viewer, and water reflects less close by.
    let depth = -p.y;
    let swell = sin(9.0 * log(depth + 0.12) + 0.8 * sin(1.5 * p.x) + parameter);
    let mirrored = vec2f(p.x + 0.1 * depth * swell, 0.62 * depth * (1.0 + 0.14 * swell));
    let reflectance = 0.12 + 0.5 * exp(-3.5 * depth);
    return vec4f(vec3f(0.004, 0.014, 0.035) + reflectance * sky(mirrored, sun), 1.0);
}
