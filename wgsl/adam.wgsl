// Adds up the workgroups' partial gradients in a fixed order and takes one Adam step.
// A thread owns four parameters. One more thread does the step's bookkeeping.
$$ from "table.wgsl" import table
$$ include "state.wgsl"
$$ include "finite.wgsl"

struct Parameters {
    weights: vec4f,
    first_moment: vec4f,
    second_moment: vec4f,
    average: vec4f,
}

$$ set columns = model.size // 4
@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<storage, read_write> optimizer: array<Parameters>;
{{ table("partials", 2, "read", columns + 1, tuning.in_textures) }}
{{ table("weights", 3, "write", columns, tuning.in_textures) }}
{{ table("published", 4, "write", columns, tuning.in_textures) }}

const BETA1 = {{ recipe.betas[0] }};
const BETA2 = {{ recipe.betas[1] }};
const ERRORS_PER_BATCH = {{ batch_size * model.outputs }}.0;

// To the nearest FP16 value, ties to even. pack2x16float may round either way.
fn round_to_half(value: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(value);
    let normal = (bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u);
    let subnormal = round(value * 0x1p24f) * 0x1p-24f;
    return select(bitcast<vec4f>(normal), subnormal, abs(value) < vec4f(0x1p-14f));
}

// `count` is the number of this step, from 1.
fn learning_rate(count: f32) -> f32 {
    var rate = state.learning_rate;
$$ if schedule.warm_up
    rate *= min(count / {{ schedule.warm_up }}.0, 1.0);
$$ endif
$$ if schedule.decay_steps
    let progress = min((count - 1.0) / {{ schedule.decay_steps }}.0, 1.0);
    rate *= mix({{ schedule.final_share }}, 1.0, 0.5 + 0.5 * cos(3.14159265 * progress));
$$ endif
    return rate;
}

fn finish_step(count: f32, squared_error: vec4f) {
    state.steps = state.current_step + 1u;
    if is_finite(squared_error).x {
        let loss = squared_error.x / ERRORS_PER_BATCH;
        state.smoothed_loss = mix(state.smoothed_loss, loss, max(1.0 / count, 0.1));
    }
$$ if recipe.replay
    let bucket = state.bucket;
    if state.filled[bucket] == 0u {
        state.used[state.used_count] = bucket;
        state.used_count++;
    }
    state.filled[bucket] = min(state.filled[bucket] + {{ batch_size }}u, {{ bucket_size }}u);
    state.cursor[bucket] = (state.cursor[bucket] + {{ batch_size }}u) % {{ bucket_size }}u;
$$ endif
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x;
    if column > {{ columns }}u {
        return;
    }
    var sum = vec4f(0.0);
    for (var workgroup = 0u; workgroup < {{ plan.workgroups }}u; workgroup++) {
        sum += load_partials(column, workgroup);
    }
    let count = f32(state.current_step + 1u);
    if column == {{ columns }}u {
        finish_step(count, sum);
        return;
    }

    let finite_sum = select(vec4f(0.0), sum, is_finite(sum));
    let limit = vec4f({{ gradient_limit }});
    let gradient = clamp(finite_sum * (2.0 / ERRORS_PER_BATCH), -limit, limit);

    var own = optimizer[column];
    own.first_moment = BETA1 * own.first_moment + (1.0 - BETA1) * gradient;
    own.second_moment = BETA2 * own.second_moment + (1.0 - BETA2) * gradient * gradient;
    let mean = own.first_moment / (1.0 - pow(BETA1, count));
    let variance = own.second_moment / (1.0 - pow(BETA2, count));
    own.weights -= learning_rate(count) * mean / (sqrt(variance) + {{ epsilon }});
$$ if schedule.averaging
    // The window opens gradually, so that the average does not cling to the first weights.
    own.average = mix(own.weights, own.average, min({{ schedule.averaging }}, count / (count + 9.0)));
$$ else
    own.average = own.weights;
$$ endif
    optimizer[column] = own;

    store_weights(column, 0u, own.weights);
    store_published(column, 0u, round_to_half(own.average));
}
