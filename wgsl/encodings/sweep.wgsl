// Updates the next slice of each of the encodings' tensors, as encodings/sweeps.py has it.
// A thread owns four values, or a block if the codec rounds those together. A value moves only if it
// has gathered a gradient since its last turn.
$$ from "gpu/loops.wgsl" import each
$$ from "gpu/storage.wgsl" import vectors
$$ include "optim/state.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ vectors("table", 1, "read_write", tuning) }}
@group(0) @binding(2) var<storage, read_write> gradients: array<vec4i>; // in fixed point
{{ vectors("second_moments", 3, "read_write", tuning) }}
{{ vectors("first_moments", 4, "read_write", tuning) }}
$$ include "optim/schedule.wgsl"
$$ include "checkpoint/codecs.wgsl"
$$ set codec = model.block_codec
$$ if codec
{{ vectors("rounded_copy", 5, "read_write", tuning) }}
$$ include codec.block[1]
$$ endif

struct Sweep {
    first_workgroup: u32,
    first_vec4: u32,
    items: u32,
    period: u32,
    length: u32,
    codec: u32,
    unit: f32, // the codec's step, if it is compressed
    stands_for: f32, // a value pays its penalty only when it moves, and then for this many steps
    gain: f32,
}

$$ if model.is_compressed
// A value's cost in bits is taken to be log(1 + |value| / its codec's step). The penalty on that can
// bring it to zero, but not past it. Updates are far apart, so momentum would only be stale.
fn penalized_step(sweep: Sweep, index: u32, gradient: vec4f, rate: f32, penalty: f32) {
    let moves = gradient != vec4f();
    let value = load_table(index);
    let pull = penalty * sweep.stands_for / (sweep.unit + abs(value));
    let square = gradient * gradient + pull * pull;
    let before = load_second_moments(index);
    let second_moment = select(mix(square, before, 0.95), 4.0 * square, before == vec4f());
    let scale = rate * {{ steps_per_rate }} * sweep.unit / (sqrt(second_moment) + {{ encoding_epsilon }});
    let moved = value - scale * gradient;
    let shrunk = sign(moved) * max(abs(moved) - scale * pull, vec4f());
    store_table(index, select(value, bounded(shrunk, sweep.codec), moves));
    store_second_moments(index, select(before, second_moment, moves));
}

$$ endif
struct Stepped {
    value: vec4f,
    is_used: vec4<bool>, // It has had a gradient at some time.
}

fn plain_step(sweep: Sweep, index: u32, gradient: vec4f, rate: f32, turns: f32) -> Stepped {
    let moves = gradient != vec4f();
    let value = load_table(index);
    let first_before = load_first_moments(index);
    let second_before = load_second_moments(index);
    let first_moment = BETA1 * first_before + (1.0 - BETA1) * gradient;
    let second_moment = BETA2 * second_before + (1.0 - BETA2) * gradient * gradient;
    let corrections = 1.0 / (1.0 - pow(vec2f(BETA1, BETA2), vec2f(turns)));
    let change = rate * corrections.x * first_moment / (sqrt(second_moment * corrections.y) + {{ encoding_epsilon }});
    let moved = select(value, bounded(value - change, sweep.codec), moves);
    store_table(index, moved);
    store_first_moments(index, select(first_before, first_moment, moves));
    store_second_moments(index, select(second_before, second_moment, moves));
    return Stepped(moved, moves | (second_before > vec4f()));
}

fn take_gradient(index: u32) -> vec4f {
    var sums = gradients[index];
    gradients[index] = vec4i();
$$ if tuning.long_atomics
    sums += vec4i(0, i32(sums.x < 0), 0, i32(sums.z < 0)); // what table.wgsl borrowed
$$ endif
    return vec4f(sums) * {{ gradient_unit }};
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    var sweep: Sweep;
$$ for own, first_workgroup in sweeps
    if workgroup.x >= {{ first_workgroup }}u {
        sweep = Sweep(
            {{ first_workgroup }}u, {{ own.first_vec4 }}u, {{ own.items }}u, {{ own.period }}u, {{ own.length }}u,
            {{ model.codec_number(own.codec) }}u, {{ own.codec.step if own.codec.is_variable else 0.0 }},
            {{ own.period / own.reached }}, {{ own.gain }},
        );
    }
$$ endfor

    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let number = state.current_step;
    let rate = learning_rate(f32(number + 1u));
    let penalty = {{ first_penalty if model.is_compressed else 0.0 }} * exp(state.penalty);
    let rounds = number / sweep.period;

    let item = (workgroup.x - sweep.first_workgroup) * {{ threads }}u + thread;
    let place = (number - rounds * sweep.period) * sweep.length + item;
    if (item >= sweep.length) | (place >= sweep.items) {
        return;
    }
$$ if codec
$$ set vec4s = range(codec.block[0])
    let index = sweep.first_vec4 + {{ vec4s | length }}u * place;
    $$ for at in vec4s
    let stepped_{{ at }} = plain_step(sweep, index + {{ at }}u, take_gradient(index + {{ at }}u), rate * sweep.gain, f32(rounds + 1u));
    $$ endfor
    let block = rounded_block(
        array({% for at in vec4s %}stepped_{{ at }}.value, {% endfor %}),
        array({% for at in vec4s %}stepped_{{ at }}.is_used, {% endfor %}),
    );
    $$ for at in vec4s
    store_rounded_copy(index + {{ at }}u, block[{{ at }}]);
    $$ endfor
$$ else
    let index = sweep.first_vec4 + place;
    let gradient = take_gradient(index);
$$ set kinds = sweeps | map(attribute="0.codec.is_variable") | unique | list
$$ for is_variable in kinds
    {{ "if sweep.unit %s 0.0 " % (">" if is_variable else "==") if kinds[1:] }}{
    $$ if is_variable
        penalized_step(sweep, index, gradient, rate, penalty);
    $$ else
        plain_step(sweep, index, gradient, rate * sweep.gain, f32(rounds + 1u));
    $$ endif
    }
$$ endfor
$$ endif
}
