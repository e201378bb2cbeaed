// take_batch: the forward pass, the backward pass and the gradients of one batch, fused.
//
// The batch is cut into chunks of {{ plan.samples }} samples. A workgroup takes a chunk through the network and
// back, and leaves its gradient in a row of `partials`. No two workgroups write to one row, and Adam
// adds the rows in order. Encodings get atomic adds, but of integers. That is what makes runs repeat to
// the bit. Deltas are half the loss's slope, summed over the batch: Adam applies the constant factor.
//
// Loads cost far more than multiply-adds, so something must stay in registers while the rest streams
// past. In tiled.wgsl that is a few samples. In resident.wgsl it is the whole network, where it
// fits. Both do the same arithmetic in the same order, so the choice changes no result.
$$ from "gpu/loops.wgsl" import each
$$ include "mlp/samples.wgsl"

const BATCH_SIZE = {{ batch_size }}u;
const LOSS_COLUMN = {{ model.network_size // 4 }}u; // in `partials`, after the last gradient
const CHUNK_SIZE = {{ plan.samples }}u;
// This many threads share out the sample groups. Any further threads share out a layer's units.
const GROUP_THREADS = {{ plan.group_threads }}u;

var<private> batch_start: u32; // in the table of samples
var<private> chunk: u32;
$$ if plan.resident
var<private> own_sample: u32; // in the chunk; it fills every slot
$$ endif

// A zero that no compiler can know. It stops a GPU's from unrolling a loop, or from working out every
// address ahead of one, where the registers would not hold them.
fn hidden_zero() -> u32 {
    return (batch_start + chunk) >> 31u;
}

// A slot is a component of one of the chunk's sample groups.
fn place_in_batch(slot: u32) -> u32 {
    return chunk * CHUNK_SIZE + {{ "own_sample" if plan.resident else "slot" }};
}

// Past the end of the batch, the last sample stands in. It is given no error there.
fn sample_number(slot: u32) -> u32 {
    return batch_start + min(place_in_batch(slot), BATCH_SIZE - 1u);
}

// The loss has the column after the parameters'.
fn add_partials(column: u32, value: vec4f) {
$$ if plan.partial_rows == plan.chunks
    store_partials(column, chunk, value);
$$ else
    let at = chunk % {{ plan.workgroups }}u * (LOSS_COLUMN + 1u) + column;
    partials[at] = select(partials[at] + value, value, chunk < {{ plan.workgroups }}u);
$$ endif
}

// These two are written out because `dot` and a matrix's `*` may add in any order.
fn add_each(sum: f32, terms: vec4f) -> f32 {
    return sum + terms.x + terms.y + terms.z + terms.w;
}

fn add_products(sum: vec4f, vectors: mat4x4f, factors: vec4f) -> vec4f {
    let partway = fma(vectors[1], factors.yyyy, fma(vectors[0], factors.xxxx, sum));
    return fma(vectors[3], factors.wwww, fma(vectors[2], factors.zzzz, partway));
}

$$ if model.activation == "sine"
// The last bit of the sine holds the sign of the cosine, which is all that its slope still needs.
fn activate(sum: vec4f) -> vec4f {
    let is_falling = abs(fract(sum * 0.15915494) - 0.5) < vec4f(0.25);
    return bitcast<vec4f>((bitcast<vec4u>({{ sine("sum") }}) & vec4u(~1u)) | vec4u(is_falling));
}

fn activation_backward(delta: vec4f, value: vec4f) -> vec4f {
    let slope = sqrt(max(1.0 - value * value, vec4f(0.0)));
    return delta * select(slope, -slope, (bitcast<vec4u>(value) & vec4u(1u)) != vec4u(0u));
}
$$ else
fn activate(sum: vec4f) -> vec4f {
    return max(sum, vec4f(0.0));
}

fn activation_backward(delta: vec4f, value: vec4f) -> vec4f {
    return select(vec4f(0.0), delta, value > vec4f(0.0));
}
$$ endif

struct LossTerm {
    delta: vec4f,
    loss: vec4f,
}

$$ for file in loss.includes
$$ include file

$$ endfor
fn plain_loss_term(output: vec4f, wanted: vec4f, valid: vec4<bool>, units: vec4u) -> LossTerm {
    let error = select(vec4f(0.0), output - wanted, valid);
    let is_color = valid & (units < vec4({{ model.signature.colors }}u));
    {{ loss.wgsl }}
}

// `units` says which of the network's outputs each of the four is. An invalid one has no weight.
fn loss_term(output: vec4f, wanted: vec4f, weight: vec4f, units: vec4u) -> LossTerm {
    let term = plain_loss_term(output, wanted, weight > vec4f(), units);
    return {{ "LossTerm(weight * term.delta, weight * term.loss)" if candidates > 1 else "term" }};
}

$$ include "mlp/resident.wgsl" if plan.resident else "mlp/tiled.wgsl"

fn take_batch(workgroup: u32, thread: u32) {
    batch_start = (state.steps - state.first_sampled_step) * BATCH_SIZE;
    if workgroup == 0u && thread == 0u {
        state.current_step = state.steps;
    }
$$ call each("own_chunk", "workgroup", plan.workgroups, plan.chunks)
        chunk = own_chunk;
    $$ if plan.chunks > plan.workgroups and not tuning.holds_inputs
        take_chunk(workgroup, thread + hidden_zero());
    $$ else
        take_chunk(workgroup, thread);
    $$ endif
$$ endcall
}
