// What a step of Adam is, however it is shared among threads. A batch with no valid sample changes nothing.
$$ include "gpu/finite.wgsl"
$$ include "gpu/half.wgsl"
$$ include "optim/schedule.wgsl"
$$ include "optim/blocks.wgsl"

const NO_LOSS = {{ no_loss }}f;
const LOSSES = {{ model.network_size // 4 }}u; // their column in `partials`
const STEP_LIMIT = {{ preconditioner.STEP_LIMIT }};

var<private> step_count: f32; // with this one
var<private> valid_errors: u32;
var<private> is_idle: bool; // the batch has no valid sample
var<private> rate: f32;
var<private> corrections: vec2f; // Adam's bias corrections, for the first and the second moment

// Call it before any branch, where a software driver can load these once for a whole vector of threads.
fn begin_step() {
    step_count = f32(state.current_step + 1u);
    valid_errors = {{ errors_per_batch }}u - atomicLoad(&state.masked[state.current_step % STEPS_AHEAD]);
    is_idle = valid_errors == 0u;
    rate = learning_rate(step_count);
    corrections = 1.0 / (1.0 - pow(vec2f(BETA1, BETA2), vec2f(step_count)));
}

// The mean gradient, clipped. A sum that has overflowed counts as zero.
fn gradient_from(sum: vec4f) -> vec4f {
    let limit = vec4f({{ gradient_limit }});
    return clamp(select(vec4f(), sum, is_finite(sum)) * (2.0 / ERRORS_PER_BATCH), -limit, limit);
}

fn next_second_moment(before: f32, gradient: f32) -> f32 {
    return BETA2 * before + (1.0 - BETA2) * gradient * gradient;
}

// Before it is multiplied by the learning rate.
fn adam_step(first_moment: f32, second_moment: f32) -> f32 {
    return first_moment * corrections.x / (sqrt(second_moment * corrections.y) + {{ epsilon }});
}
$$ if schedule.averaging

// The window opens gradually, so that the average does not cling to the first weights.
fn next_average(before: vec4f, weights: vec4f) -> vec4f {
    let decay = min({{ schedule.averaging }}, step_count / (step_count + 9.0));
    return select(mix(weights, before, decay), before, is_idle);
}
$$ endif

// Updates the moving average of the loss. A batch from a frame with no valid pixel is left out: it
// comes from the replay pool alone, which would make the fit look better than it is.
fn smooth_loss(losses: vec4f) {
    let before = select(state.smoothed_loss, NO_LOSS, step_count == 1.0);
    let loss = (losses.x + losses.y + losses.z + losses.w) / max(f32(valid_errors), 1.0);
    let smoothed = select(mix(before, loss, max(1.0 / step_count, 0.1)), loss, before == NO_LOSS);
    let known = select(NO_LOSS, smoothed, is_finite(vec4f(loss)).x & (loss < NO_LOSS));
    state.smoothed_loss = select(known, before, is_idle | (state.bucket == NO_BUCKET));
}

// Counts the step, and the samples that it added to the replay pool.
fn finish_step() {
    state.steps = state.current_step + 1u;
    atomicStore(&state.masked[(state.current_step - 1u) % STEPS_AHEAD], 0u);
    $$ if recipe.replay
        let bucket = state.bucket;
        if bucket != NO_BUCKET {
            let filled = state.filled[bucket];
            if filled == 0u {
                state.used[state.used_count] = bucket;
                state.used_count++;
            }
            let added = min({{ kept }}u, {{ bucket_size }}u - filled);
            state.filled[bucket] += added;
            state.pool_size += added;
            state.cursor[bucket] = (state.cursor[bucket] + {{ kept }}u) % {{ bucket_size }}u;
        }
    $$ endif
}
