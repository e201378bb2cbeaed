// What a call of `train` says beside its textures. mlp/kernels.py has the same layout.
struct Call {
    t: vec4f,
    jitter: vec2f,
    learning_rate: f32,
    bucket: u32,
    encode_srgb: u32,
    number: u32,
}

@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<uniform> call: Call;
