// Takes an Adam step for those of an encoding's values that the batch gave a gradient.
$$ from "gpu/storage.wgsl" import numbers, table
$$ from "encodings/%s.wgsl" % slot.encoding.name import adam with context
$$ include "optim/state.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ numbers("table", 1, "read_write", tuning.in_textures) }}
@group(0) @binding(2) var<storage, read_write> gradients: array<atomic<i32>>; // in fixed point
$$ if slot.encoding.update(batch_size, threads).reads_samples
{{ table("samples", 3, "read", sample_columns, tuning.in_textures) }}
$$ include "mlp/samples.wgsl"
$$ endif
$$ include "optim/schedule.wgsl"
$$ include "checkpoint/codecs.wgsl"
$$ include "encodings/cells.wgsl"

struct Step {
    first_sample: u32,
    rate: f32, // this and the next have Adam's corrections for the first steps
    variance_scale: f32,
    plain_rate: f32,
    penalty: f32, // on the bits of compressed values
}

$$ set variable = slot.encoding.codecs.values() | selectattr("is_variable") | unique | list
$$ set has_fixed = slot.encoding.codecs.values() | rejectattr("is_variable") | list
$$ if variable
// A value's cost in bits is taken to be log(1 + |value| / its codec's step). The penalty on that can
// bring it to zero, but not past it. Updates are far apart, so momentum would only be stale.
fn penalized_step(index: u32, codec: u32, gradient: f32, step: Step) {
    var unit = 0.0;
    $$ for each in variable
        unit = select(unit, {{ each.step }}, codec == {{ model.codec_number(each) }}u);
    $$ endfor
    let value = load_table(index);
    let pull = step.penalty / (unit + abs(value));
    let square = gradient * gradient + pull * pull;
    let second_at = index + {{ 2 * model.encoding_size }}u;
    let before = load_table(second_at);
    let second_moment = select(mix(square, before, 0.95), 4.0 * square, before == 0.0);
    let rate = step.plain_rate * {{ steps_per_rate }} * unit / (sqrt(second_moment) + {{ encoding_epsilon }});
    let moved = value - rate * gradient;
    store_table(index, bounded(sign(moved) * max(abs(moved) - rate * pull, 0.0), codec));
    store_table(second_at, second_moment);
}

$$ endif
fn plain_step(index: u32, codec: u32, gradient: f32, step: Step) {
    let first_at = index + {{ model.encoding_size }}u;
    let second_at = first_at + {{ model.encoding_size }}u;
    let first_moment = BETA1 * load_table(first_at) + (1.0 - BETA1) * gradient;
    let second_moment = BETA2 * load_table(second_at) + (1.0 - BETA2) * gradient * gradient;
    let change = step.rate * first_moment / (sqrt(second_moment * step.variance_scale) + {{ encoding_epsilon }});
    store_table(index, bounded(load_table(index) - change, codec));
    store_table(first_at, first_moment);
    store_table(second_at, second_moment);
}

// Whichever thread first takes a value's sum updates that value. Which one cannot change the result.
fn adam_step(index: u32, codec: u32, step: Step) {
    let sum = atomicExchange(&gradients[index], 0);
    if sum != 0 {
        let gradient = f32(sum) * (2.0 / ({{ fixed_point_scale }} * ERRORS_PER_BATCH));
$$ if variable and has_fixed
        if {% for each in variable %}(codec == {{ model.codec_number(each) }}u) | {% endfor %}false {
            penalized_step(index, codec, gradient, step);
        } else {
            plain_step(index, codec, gradient, step);
        }
$$ else
        {{ "penalized" if variable else "plain" }}_step(index, codec, gradient, step);
$$ endif
    }
}

{{ adam(slot) }}
@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let number = state.current_step;
    let count = f32(number + 1u);
    let step = Step(
        (number - state.first_sampled_step) * {{ batch_size }}u,
        learning_rate(count) / (1.0 - pow(BETA1, count)),
        1.0 / (1.0 - pow(BETA2, count)),
        learning_rate(count),
        {{ first_penalty if variable else 0.0 }} * exp(state.penalty),
    );
    {{ slot.encoding.name }}_update(workgroup.x, thread, step);
}
