// Hard edges, where a small network struggles: a ray-marched ring and ball in the sun.

const SUN = vec3f(-0.58, 0.7, -0.42);

// The distance to the nearest surface, and which surface that is.
fn nearest(p: vec3f, turn: f32) -> vec2f {
    let c = cos(turn);
    let s = sin(turn);
    let q = vec3f(c * p.x - s * p.z, p.y - 1.25, s * p.x + c * p.z);
    let ring = length(vec2f(length(q.xy) - 0.72, q.z)) - 0.17;
    let ball = length(q) - 0.36;
    let corner = abs(p - vec3f(0.0, 0.18, 0.0)) - vec3f(0.72, 0.16, 0.5);
    let plinth = length(max(corner, vec3f(0.0))) - 0.02;

    var hit = vec2f(p.y, 0.0);
    hit = select(hit, vec2f(plinth, 1.0), plinth < hit.x);
    hit = select(hit, vec2f(ring, 2.0), ring < hit.x);
    return select(hit, vec2f(ball, 3.0), ball < hit.x);
}

fn normal_at(p: vec3f, turn: f32) -> vec3f {
    let e = vec2f(0.002, 0.0);
    let ahead = vec3f(nearest(p + e.xyy, turn).x, nearest(p + e.yxy, turn).x, nearest(p + e.yyx, turn).x);
    return normalize(ahead - nearest(p, turn).x);
}

fn sunlight_at(p: vec3f, turn: f32) -> f32 {
    var open = 1.0;
    var travelled = 0.03;
    for (var i = 0; i < 40 && open > 0.0 && travelled < 4.0; i++) {
        let gap = nearest(p + SUN * travelled, turn).x;
        open = min(open, 18.0 * gap / travelled);
        travelled += clamp(gap, 0.02, 0.3);
    }
    return smoothstep(0.0, 1.0, open);
}

fn scene(xy: vec2f, parameter: f32) -> vec4f {
    let turn = 0.35 + 0.55 * parameter;
    let eye = vec3f(2.0, 1.9, -3.9);
    let forward = normalize(vec3f(0.2, 0.95, 0.0) - eye);
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), forward));
    let screen = xy * vec2f(resolution.x / resolution.y, 1.0);
    let direction = normalize(2.9 * forward + screen.x * right - screen.y * cross(forward, right));
    let sky = mix(vec3f(0.86, 0.62, 0.48), vec3f(0.16, 0.36, 0.68), smoothstep(-0.03, 0.2, direction.y));

    var travelled = 2.0;
    var hit = vec2f(1.0, 0.0);
    for (var i = 0; i < 128 && hit.x > 0.0005 * travelled && travelled < 30.0; i++) {
        hit = nearest(eye + direction * travelled, turn);
        travelled += hit.x;
    }
    if travelled >= 30.0 {
        return vec4f(sky, 1.0);
    }

    let p = eye + direction * travelled;
    let normal = normal_at(p, turn);
    var paints = array(vec3f(0.68, 0.42, 0.27), vec3f(0.8, 0.77, 0.72), vec3f(0.02, 0.33, 0.38), vec3f(0.85, 0.11, 0.04));
    let sun = sunlight_at(p + 0.004 * normal, turn) * max(dot(normal, SUN), 0.0);
    let openness = clamp(nearest(p + 0.25 * normal, turn).x / 0.25, 0.0, 1.0);
    let ambient = vec3f(0.2, 0.25, 0.38) * (0.75 + 0.25 * normal.y) * (0.4 + 0.6 * openness);
    let gloss = step(1.5, hit.y) * pow(max(dot(normal, normalize(SUN - direction)), 0.0), 48.0);
    let color = paints[u32(hit.y)] * (ambient + sun * vec3f(1.1, 0.98, 0.8)) + 0.6 * sun * gloss;
    return vec4f(min(mix(color, sky, smoothstep(6.0, 28.0, travelled)), vec3f(1.0)), 1.0);
}
