override glow: f32 = 1.0;

struct Maps { color: vec3f, roughness: f32, emission: vec3f }

fn material(uv: vec2f) -> Maps {
    let wave = sin(6.2831853 * uv * vec2f(2.0, 1.0)) * 0.4 + 0.5;
    return Maps(vec3f(wave, 0.3), wave.x * wave.y, vec3f(2.0, 1.0, 0.0) * glow * wave.y);
}
