// Nothing but multiply-adds: 4,096 passes of 48, in twelve independent chains that fit in registers.
@group(0) @binding(0) var<storage, read_write> results: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let factor = vec4f(0.5 + 1e-9 * f32(id.x));
    var a = vec4f(1.0, 2.0, 3.0, 4.0);
    var b = a + 4.0;
    var c = b + 4.0;
    for (var done = 0u; done < 4096u; done++) {
        a = fma(fma(fma(fma(a, factor, factor), factor, factor), factor, factor), factor, factor);
        b = fma(fma(fma(fma(b, factor, factor), factor, factor), factor, factor), factor, factor);
        c = fma(fma(fma(fma(c, factor, factor), factor, factor), factor, factor), factor, factor);
    }
    results[id.x % 64u] = a + b + c;
}
