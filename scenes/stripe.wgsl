// The benchmark: 96 faint waves and one hard-edged band.

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let x = xy.x;
    let y = xy.y;
    let t = parameter;
    let phase = vec3f(0.0, 2.0, 4.0);

    var color = 0.5 + 0.22 * cos(vec3f(2.0 * x + t, 2.0 * y - 0.7 * t, x + y + 0.5 * t) + phase);
    // This loop is the cost that a learned shader has to beat, so it stays as it is.
    for (var k = 1; k <= 96; k++) {
        let angle = 0.61803399 * f32(k);
        color += 0.028 / f32(k) * sin(3.0 * (x * cos(angle) + y * sin(angle)) + t + phase + angle);
    }
    if x >= -0.12 && x < 0.12 {
        color = vec3f(0.95, 0.04, 0.8);
    }
    return vec4f(color, 1.0);
}
