// What the training kernels tell each other. No field is written in a dispatch that reads it from
// another thread, except flags that are only ever set, so the order in which workgroups run cannot
// change a result.
// optim/optimizer.py has the same layout.
struct State {
    // Written by Adam.
    steps: u32,
    smoothed_loss: f32,
    // Written by the gradient kernel: `steps`, for Adam to read while it advances the original.
    current_step: u32,
    // Written by the sampler.
    first_sampled_step: u32,
    sampled_steps: u32,
    learning_rate: f32,
    bucket: u32,
    width: u32,
    height: u32,
    saw_valid_sample: atomic<u32>,
    // Written by find_valid.wgsl: the number of the last call whose frame had a valid pixel.
    valid_call: atomic<u32>,
    // Written by steer.wgsl. checkpoint/snapshot.py says what they are.
    penalty: f32,
    excess: f32,
    // Written by Adam: the replay buckets in use, in order of first use; how many records each
    // holds; and where its next record goes.
    used_count: u32,
    pool_size: u32,
    used: array<u32, {{ buckets }}>,
    filled: array<u32, {{ buckets }}>,
    cursor: array<u32, {{ buckets }}>,
    // Added to by the sampler, for each step that it runs ahead: how many of the batch's errors
    // belong to invalid samples. Adam clears the count of the step before its own.
    masked: array<atomic<u32>, STEPS_AHEAD>,
}

const STEPS_AHEAD = {{ STEPS_AHEAD }}u;
const NO_BUCKET = {{ buckets }}u; // as `bucket`: the frame has no valid pixel
