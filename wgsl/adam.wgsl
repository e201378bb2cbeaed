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

$$ set columns = model.network_size // 4
@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<storage, read_write> optimizer: array<Parameters>;
{{ table("partials", 2, "read", columns + 1, tuning.in_textures) }}
{{ table("weights", 3, "write", columns, tuning.in_textures) }}
{{ table("published", 4, "write", columns, tuning.in_textures) }}

$$ include "half.wgsl"
$$ include "schedule.wgsl"

fn finish_step(count: f32, loss_sum: vec4f) {
    state.steps = state.current_step + 1u;
    if is_finite(loss_sum).x {
        let loss = loss_sum.x / ERRORS_PER_BATCH;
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
    for (var row = 0u; row < {{ plan.partial_rows }}u; row++) {
        sum += load_partials(column, row);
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
