// Forward pass, backward pass and gradients of one batch, fused.
//
// A workgroup takes {{ plan.samples }} samples at a time and keeps every unit's value for them in the tile, as
// vec4s over samples. Going backwards, each layer's deltas overwrite its activations.
//
// Loads cost far more than multiply-adds, so a thread has two roles, each arranged for reuse:
// - Through a layer it owns {{ 4 * tuning.quads_per_thread }} samples. It holds all their inputs in registers and streams
//   weights past them, so that one weight serves every sample.
// - For weight gradients it owns a block of the matrix, whose sums stay in registers while it
//   streams the tile's samples past them.
//
// No two workgroups write to one row of `partials`, and Adam adds the rows in order. Grids get
// atomic adds, but of integers. That is what makes runs repeat to the bit. Deltas are half the
// loss's slope, summed over the batch: Adam applies the constant factor.
$$ from "table.wgsl" import table
$$ include "state.wgsl"

$$ set columns = model.network_size // 4
@group(0) @binding(0) var<storage, read_write> state: State;
{{ table("samples", 1, "read", sample_columns, tuning.in_textures) }}
{{ table("weights", 2, "read", columns, tuning.in_textures) }}
{{ table("partials", 3, "write", columns + 1, tuning.in_textures) }}
$$ include "tile.wgsl"
$$ include "samples.wgsl"

$$ set owned = range(tuning.quads_per_thread)
const BATCH_SIZE = {{ batch_size }}u;
const THREADS = {{ tuning.threads }}u;
const QUADS = {{ plan.quads }}u;
const QUAD_THREADS = {{ plan.quad_threads }}u;
const UNIT_THREADS = {{ plan.unit_threads }}u;

var<private> batch_start: u32; // in the table of samples
var<private> chunk: u32; // which of the batch's tiles this is

// Past the end of the batch, the last sample stands in. It is given no error there.
fn sample_number(in_tile: u32) -> u32 {
    return batch_start + min(chunk * {{ plan.samples }}u + in_tile, BATCH_SIZE - 1u);
}

// One vec4 over the quad's samples for each of the part's four numbers.
fn load_quad(quad: u32, part: u32) -> mat4x4f {
    return transpose(mat4x4f(
$$ for lane in range(4)
        load_part(sample_number(4u * quad + {{ lane }}u), part),
$$ endfor
    ));
}

fn add_partials(column: u32, value: vec4f) {
$$ if plan.partial_rows == plan.chunks
    store_partials(column, chunk, value);
$$ else
    let at = chunk % {{ plan.workgroups }}u * {{ columns + 1 }}u + column;
    partials[at] = select(partials[at] + value, value, chunk < {{ plan.workgroups }}u);
$$ endif
}

fn encode(quad: u32) {
$$ for four in model.fields | batch(4)
    let part{{ loop.index0 }} = load_quad(quad, {{ loop.index0 }}u);
$$ endfor
$$ for name in model.fields
    let {{ name }} = part{{ loop.index0 // 4 }}[{{ loop.index0 % 4 }}];
$$ endfor
$$ for name, expression in encoding.axes + encoding.definitions
    let {{ name }} = {{ expression }};
$$ endfor
$$ for expression in encoding.features + ("0.0",) * (model.layers[0].columns - model.shape[0])
    store_tile({{ model.grid_channels + loop.index0 }}u, quad, vec4f({{ expression }}));
$$ endfor
}

$$ if model.grids
$$ include "grid_gradient.wgsl"
$$ endif
$$ if model.activation == "sine"
// The last bit of the sine holds the sign of the cosine, which is all that its slope still needs.
fn activate(sum: vec4f) -> vec4f {
    let is_falling = abs(fract(sum * 0.15915494) - 0.5) < vec4f(0.25);
    return bitcast<vec4f>((bitcast<vec4u>(sin(sum)) & vec4u(~1u)) | vec4u(is_falling));
}

fn through_activation(delta: vec4f, value: vec4f) -> vec4f {
    let slope = sqrt(max(1.0 - value * value, vec4f(0.0)));
    return delta * select(slope, -slope, (bitcast<vec4u>(value) & vec4u(1u)) != vec4u(0u));
}
$$ else
fn activate(sum: vec4f) -> vec4f {
    return max(sum, vec4f(0.0));
}

fn through_activation(delta: vec4f, value: vec4f) -> vec4f {
    return select(vec4f(0.0), delta, value > vec4f(0.0));
}
$$ endif

fn store_error(unit: u32, quad: u32, output: vec4f, wanted: vec4f, valid: vec4<bool>) {
    let error = select(vec4f(0.0), output - wanted, valid);
$$ if loss == "l2"
    let delta = error;
$$ elif loss == "l1"
    let delta = 0.5 * sign(error);
    store_tile({{ plan.loss_row }}u + unit, quad, abs(error));
$$ else
    let delta = error / (output * output + {{ relative_floor }});
    store_tile({{ plan.loss_row }}u + unit, quad, error * delta);
$$ endif
    store_tile({{ plan.stages[-1].output_row }}u + unit, quad, delta);
}

$$ for stage in plan.stages
$$ set n = loop.index0
$$ set layer = stage.layer
$$ set stride = layer.columns // 4
fn forward{{ n }}(quad: u32, unit_thread: u32) {
$$ for q in owned
    let quad{{ q }} = quad + {{ q }}u * QUAD_THREADS;
$$ for i in range(layer.columns)
    let in{{ q }}_{{ i }} = load_tile({{ stage.input_row + i }}u, quad{{ q }});
$$ endfor
$$ if not layer.activation
$$ set flag = record.index("valid")
$$ for part in range(flag // 4, parts)
    let part{{ q }}_{{ part }} = load_quad(quad{{ q }}, {{ part }}u);
$$ endfor
    let wanted{{ q }} = array({% for at in range(flag + 1, record | length) %}part{{ q }}_{{ at // 4 }}[{{ at % 4 }}], {% endfor %});
    let in_batch{{ q }} = chunk * {{ plan.samples }}u + 4u * quad{{ q }} + vec4u(0u, 1u, 2u, 3u) < vec4u(BATCH_SIZE);
    let valid{{ q }} = in_batch{{ q }} & (part{{ q }}_{{ flag // 4 }}[{{ flag % 4 }}] > vec4f(0.0));
$$ endif
$$ endfor
    for (var unit = unit_thread; unit < {{ layer.rows }}u; unit += UNIT_THREADS) {
        let bias = load_weights({{ layer.bias_start // 4 }}u + unit / 4u, 0u)[unit % 4u];
        let row = {{ layer.weight_start // 4 }}u + unit * {{ stride }}u;
$$ for q in owned
        var sum{{ q }} = vec4f(bias);
$$ endfor
$$ for k in range(stride)
        let w{{ k }} = load_weights(row + {{ k }}u, 0u);
$$ for q in owned
        sum{{ q }} += mat4x4f({% for i in range(4 * k, 4 * k + 4) %}in{{ q }}_{{ i }}{{ ", " if not loop.last }}{% endfor %}) * w{{ k }};
$$ endfor
$$ endfor
$$ for q in owned
$$ if layer.activation
        store_tile({{ stage.output_row }}u + unit, quad{{ q }}, activate(sum{{ q }}));
$$ else
        store_error(unit, quad{{ q }}, sum{{ q }}, wanted{{ q }}[unit], valid{{ q }});
$$ endif
$$ endfor
    }
}

// One of {{ stage.blocks }} blocks of {{ stage.rows }} x {{ stage.columns }} weights.
fn weight_gradients{{ n }}(block: u32) {
    let top = block / {{ stage.blocks_across }}u * {{ stage.rows }}u;
    let left = block % {{ stage.blocks_across }}u * {{ stage.columns }}u;
    var loss = 0.0;
$$ for r in range(stage.rows)
    var bias{{ r }} = 0.0;
$$ for c in range(stage.columns // 4)
    var sum{{ r }}_{{ c }} = vec4f(0.0);
$$ endfor
$$ endfor
    for (var quad = 0u; quad < QUADS; quad++) {
$$ for c in range(stage.columns // 4)
        let in{{ c }} = mat4x4f(
$$ for i in range(4 * c, 4 * c + 4)
            load_tile({{ stage.input_row + i }}u + left, quad),
$$ endfor
        );
$$ endfor
$$ for r in range(stage.rows)
        let delta{{ r }} = load_tile({{ stage.output_row + r }}u + top, quad);
        bias{{ r }} += dot(delta{{ r }}, vec4f(1.0));
$$ for c in range(stage.columns // 4)
        sum{{ r }}_{{ c }} += delta{{ r }} * in{{ c }};
$$ endfor
$$ if not layer.activation and plan.loss_row
        loss += dot(load_tile({{ plan.loss_row + r }}u, quad), vec4f(1.0));
$$ elif not layer.activation
        loss += dot(delta{{ r }}, delta{{ r }});
$$ endif
$$ endfor
    }

    let corner = ({{ layer.weight_start }}u + top * {{ layer.columns }}u + left) / 4u;
$$ for r in range(stage.rows)
$$ for c in range(stage.columns // 4)
    add_partials(corner + {{ r * stride + c }}u, sum{{ r }}_{{ c }});
$$ endfor
$$ endfor
    if left == 0u {
$$ for r in range(0, stage.rows, 4)
        let biases{{ r }} = vec4f({% for k in range(r, r + 4) %}{{ "bias%d" % k if k < stage.rows else "0.0" }}{{ ", " if not loop.last }}{% endfor %});
        add_partials(({{ layer.bias_start + r }}u + top) / 4u, biases{{ r }});
$$ endfor
$$ if not layer.activation
        // A block of the output layer spans all its rows, so it has seen the whole loss.
        add_partials({{ columns }}u, vec4f(loss, 0.0, 0.0, 0.0));
$$ endif
    }
}

$$ if n or model.grids
// Turns the layer's inputs into their deltas, four units at a time: that is one vec4 from each row
// of the matrix, so no transposed copy of it is needed.
fn backward{{ n }}(quad: u32, unit_thread: u32) {
$$ for q in owned
    let quad{{ q }} = quad + {{ q }}u * QUAD_THREADS;
$$ for j in range(layer.outputs)
    let delta{{ q }}_{{ j }} = load_tile({{ stage.output_row + j }}u, quad{{ q }});
$$ endfor
$$ endfor
    for (var block = unit_thread; block < {{ stride if n else (model.grid_channels + 3) // 4 }}u; block += UNIT_THREADS) {
$$ for q in owned
$$ for i in range(4)
        var sum{{ q }}_{{ i }} = vec4f(0.0);
$$ endfor
$$ endfor
$$ for j in range(layer.outputs)
        let w{{ j }} = load_weights({{ layer.weight_start // 4 + j * stride }}u + block, 0u);
$$ for q in owned
$$ for i in range(4)
        sum{{ q }}_{{ i }} += delta{{ q }}_{{ j }} * w{{ j }}[{{ i }}];
$$ endfor
$$ endfor
$$ endfor
$$ for i in range(4)
        let row{{ i }} = {{ stage.input_row + i }}u + 4u * block;
$$ for q in owned
$$ if n
        store_tile(row{{ i }}, quad{{ q }}, through_activation(sum{{ q }}_{{ i }}, load_tile(row{{ i }}, quad{{ q }})));
$$ else
        store_tile(row{{ i }}, quad{{ q }}, sum{{ q }}_{{ i }});
$$ endif
$$ endfor
$$ endfor
    }
}

$$ endif
$$ endfor
$$ macro by_quads(function)
        for (var quad = thread % QUAD_THREADS; quad < QUADS; quad += {{ tuning.quads_per_thread }}u * QUAD_THREADS) {
            {{ function }}(quad, thread / QUAD_THREADS);
        }
        tile_barrier();
{%- endmacro %}
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    claim_tile(workgroup.x);
    batch_start = (state.steps - state.first_sampled_step) * BATCH_SIZE;
    if workgroup.x == 0u && thread == 0u {
        state.current_step = state.steps;
    }

    for (var own_chunk = workgroup.x; own_chunk < {{ plan.chunks }}u; own_chunk += {{ plan.workgroups }}u) {
        chunk = own_chunk;
        for (var quad = thread; quad < QUADS; quad += THREADS) {
            encode(quad);
        }
$$ if model.grids
        for (var item = thread; item < {{ model.grids | length }}u * QUADS; item += THREADS) {
            gather(level_number(item / QUADS), item % QUADS);
        }
$$ endif
        tile_barrier();
$$ for stage in plan.stages
{{ by_quads("forward%d" % loop.index0) }}
$$ endfor
$$ for stage in plan.stages | reverse
$$ set n = loop.revindex0
        for (var block = thread; block < {{ stage.blocks }}u; block += THREADS) {
            weight_gradients{{ n }}(block);
        }
        tile_barrier();
$$ if n or model.grids
{{ by_quads("backward%d" % n) }}
$$ endif
$$ endfor
$$ if model.grids
        for (var item = thread; item < {{ model.grids | length * plan.samples }}u; item += THREADS) {
            scatter(level_number(item / {{ plan.samples }}u), item % {{ plan.samples }}u);
        }
        tile_barrier();
$$ endif
    }
}
