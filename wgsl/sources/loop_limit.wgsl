// Counts the passes that a loop really makes when it is asked for `parameter` of them.
fn learned_shader_source(position: vec2f, size: vec2f, parameter: f32) -> vec4f {
    var passes = 0.0;
    while passes < parameter {
        passes += 1.0;
    }
    // In two parts, each exact in FP16.
    return vec4f(floor(passes / 1024.0), passes % 1024.0, 0.0, 1.0);
}
