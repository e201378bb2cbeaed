// Smooth and cheap: folds of shot silk that drift with the parameter.

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    var p = xy * vec2f(resolution.x / resolution.y, 1.0);
    for (var fold = 1.0; fold <= 3.0; fold += 1.0) {
        p += 0.5 / fold * sin(fold * 1.05 * p.yx + vec2f(0.7, -0.5) * parameter + fold * vec2f(1.9, 4.1));
    }
    let along = 0.9 * p.x + 1.3 * p.y;
    let crest = 0.5 + 0.5 * sin(3.6 * along);

    let warp = mix(vec3f(0.015, 0.03, 0.22), vec3f(0.0, 0.36, 0.42), 0.5 + 0.5 * sin(1.2 * p.x - 0.6));
    let weft = mix(vec3f(0.72, 0.07, 0.24), vec3f(0.88, 0.4, 0.08), 0.5 + 0.5 * sin(1.4 * p.y + 0.8));
    let cloth = mix(warp, weft, smoothstep(-1.0, 1.0, sin(1.1 * along + 0.2)));
    let sheen = vec3f(0.12, 0.2, 0.22) * pow(crest, 5.0);
    return vec4f(cloth * (0.3 + 0.7 * crest) + sheen, 1.0);
}
