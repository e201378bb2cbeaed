// Forward pass, backward pass and weight gradients of one batch, fused.
//
// A workgroup takes {{ tuning.samples }} samples at a time and keeps every unit's value for them in the tile, as
// vec4s over samples. Going backwards, each layer's deltas overwrite its activations.
//
// Loads cost far more than multiply-adds, so a thread has two roles, each arranged for reuse:
// - Through a layer it owns {{ 4 * tuning.quads_per_thread }} samples. It holds all their inputs in registers and streams
//   weights past them, so that one weight serves every sample.
// - For weight gradients it owns a block of each matrix, whose sums stay in registers until the
//   workgroup has seen all its samples.
//
// Each workgroup writes its sums to its own row of `partials`, and Adam adds the rows in order.
// That, and not an atomic add, is what makes runs repeat to the bit. Sums are of the plain error:
// Adam applies the loss's constant factor.
$$ from "table.wgsl" import table
$$ include "state.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ table("samples", 1, "read", sample_columns, tuning.in_textures) }}
{{ table("weights", 2, "read", model.size // 4, tuning.in_textures) }}
{{ table("partials", 3, "write", model.size // 4 + 1, tuning.in_textures) }}
$$ include "tile.wgsl"

$$ set owned = range(tuning.quads_per_thread)
const BATCH_SIZE = {{ batch_size }}u;
const QUAD_THREADS = {{ plan.quad_threads }}u;
const UNIT_THREADS = {{ plan.unit_threads }}u;

// Part 0 is (x, y, t, valid) and part 1 the target. The result has one vec4 per field.
fn load_quad(batch_start: u32, first: u32, part: u32) -> mat4x4f {
$$ for lane in range(4)
    let at{{ lane }} = 2u * (batch_start + min(first + {{ lane }}u, BATCH_SIZE - 1u)) + part;
    let sample{{ lane }} = load_samples(at{{ lane }} % {{ sample_columns }}u, at{{ lane }} / {{ sample_columns }}u);
$$ endfor
    return transpose(mat4x4f(sample0, sample1, sample2, sample3));
}

fn encode(quad: u32, x: vec4f, y: vec4f, t: vec4f) {
$$ for name, expression in encoding.definitions
    let {{ name }} = {{ expression }};
$$ endfor
$$ for expression in encoding.features
    store_tile({{ loop.index0 }}u, quad, vec4f({{ expression }}));
$$ endfor
}

$$ for stage in plan.stages
$$ set layer = stage.layer
$$ set stride = layer.inputs // 4
fn forward{{ loop.index0 }}(quad: u32, unit_thread: u32{{ "" if layer.relu else ", batch_start: u32, chunk_start: u32" }}) {
$$ for q in owned
    let quad{{ q }} = quad + {{ q }}u * QUAD_THREADS;
$$ for i in range(layer.inputs)
    let in{{ q }}_{{ i }} = load_tile({{ stage.input_row + i }}u, quad{{ q }});
$$ endfor
$$ if not layer.relu
    let first{{ q }} = chunk_start + 4u * quad{{ q }};
    let targets{{ q }} = load_quad(batch_start, first{{ q }}, 1u);
    let in_batch{{ q }} = first{{ q }} + vec4u(0u, 1u, 2u, 3u) < vec4u(BATCH_SIZE);
    let valid{{ q }} = select(vec4f(0.0), load_quad(batch_start, first{{ q }}, 0u)[3], in_batch{{ q }});
$$ endif
$$ endfor
    for (var unit = unit_thread; unit < {{ layer.outputs }}u; unit += UNIT_THREADS) {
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
$$ if layer.relu
        store_tile({{ stage.output_row }}u + unit, quad{{ q }}, max(sum{{ q }}, vec4f(0.0)));
$$ else
        let error{{ q }} = select(vec4f(0.0), sum{{ q }} - targets{{ q }}[unit], valid{{ q }} > vec4f(0.0));
        store_tile({{ stage.output_row }}u + unit, quad{{ q }}, error{{ q }});
$$ endif
$$ endfor
    }
}

$$ if not loop.first
// Turns the layer's inputs into their deltas, four units at a time: that is one vec4 from each row
// of the matrix, so no transposed copy of it is needed.
fn backward{{ loop.index0 }}(quad: u32, unit_thread: u32) {
$$ for q in owned
    let quad{{ q }} = quad + {{ q }}u * QUAD_THREADS;
$$ for j in range(layer.outputs)
    let delta{{ q }}_{{ j }} = load_tile({{ stage.output_row + j }}u, quad{{ q }});
$$ endfor
$$ endfor
    for (var block = unit_thread; block < {{ stride }}u; block += UNIT_THREADS) {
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
        store_tile(row{{ i }}, quad{{ q }}, select(vec4f(0.0), sum{{ q }}_{{ i }}, load_tile(row{{ i }}, quad{{ q }}) > vec4f(0.0)));
$$ endfor
$$ endfor
    }
}

$$ endif
$$ endfor
@compute @workgroup_size({{ tuning.threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    claim_tile(workgroup.x);
    let batch_start = (state.steps - state.first_sampled_step) * BATCH_SIZE;
    if workgroup.x == 0u && thread == 0u {
        state.current_step = state.steps;
    }
    let own_quad = thread % QUAD_THREADS;
    let unit_thread = thread / QUAD_THREADS;

    var squared_error = 0.0;
$$ for stage in plan.stages
$$ set n = loop.index0
    // Layer {{ n }}: {{ stage.threads }} threads own {{ stage.rows }} x {{ stage.columns }} weights each.
    let top{{ n }} = thread / {{ stage.blocks_across }}u * {{ stage.rows }}u;
    let left{{ n }} = thread % {{ stage.blocks_across }}u * {{ stage.columns }}u;
$$ for r in range(stage.rows)
    var bias{{ n }}_{{ r }} = 0.0;
$$ for c in range(stage.columns // 4)
    var sum{{ n }}_{{ r }}_{{ c }} = vec4f(0.0);
$$ endfor
$$ endfor
$$ endfor

    for (var chunk = workgroup.x; chunk < {{ plan.chunks }}u; chunk += {{ plan.workgroups }}u) {
        let chunk_start = chunk * {{ tuning.samples }}u;
        for (var quad = thread; quad < {{ plan.quads }}u; quad += {{ tuning.threads }}u) {
            let inputs = load_quad(batch_start, chunk_start + 4u * quad, 0u);
            encode(quad, inputs[0], inputs[1], inputs[2]);
        }
        tile_barrier();
$$ for stage in plan.stages
        forward{{ loop.index0 }}(own_quad, unit_thread{{ "" if stage.layer.relu else ", batch_start, chunk_start" }});
        tile_barrier();
$$ endfor
$$ for stage in plan.stages | reverse
$$ set n = loop.revindex0

        if thread < {{ stage.threads }}u {
            for (var quad = 0u; quad < {{ plan.quads }}u; quad++) {
$$ for c in range(stage.columns // 4)
                let in{{ c }} = mat4x4f(
$$ for i in range(4 * c, 4 * c + 4)
                    load_tile({{ stage.input_row + i }}u + left{{ n }}, quad),
$$ endfor
                );
$$ endfor
$$ for r in range(stage.rows)
                let delta{{ r }} = load_tile({{ stage.output_row + r }}u + top{{ n }}, quad);
                bias{{ n }}_{{ r }} += dot(delta{{ r }}, vec4f(1.0));
$$ for c in range(stage.columns // 4)
                sum{{ n }}_{{ r }}_{{ c }} += delta{{ r }} * in{{ c }};
$$ endfor
$$ if not stage.layer.relu
                squared_error += dot(delta{{ r }}, delta{{ r }});
$$ endif
$$ endfor
            }
        }
        tile_barrier();
$$ if n > 0
        backward{{ n }}(own_quad, unit_thread);
        tile_barrier();
$$ endif
$$ endfor
    }

$$ for stage in plan.stages
$$ set n = loop.index0
$$ set layer = stage.layer
    if thread < {{ stage.threads }}u {
        let corner = ({{ layer.weight_start }}u + top{{ n }} * {{ layer.inputs }}u + left{{ n }}) / 4u;
$$ for r in range(stage.rows)
$$ for c in range(stage.columns // 4)
        store_partials(corner + {{ r * layer.inputs // 4 + c }}u, workgroup.x, sum{{ n }}_{{ r }}_{{ c }});
$$ endfor
$$ endfor
        if left{{ n }} == 0u {
$$ for r in range(0, stage.rows, 4)
            let biases{{ r }} = vec4f({% for k in range(r, r + 4) %}{{ "bias%d_%d" % (n, k) if k < stage.rows else "0.0" }}{{ ", " if not loop.last }}{% endfor %});
            store_partials(({{ layer.bias_start + r }}u + top{{ n }}) / 4u, workgroup.x, biases{{ r }});
$$ endfor
        }
    }
$$ endfor
    // A block of the output layer spans all its rows, so any one owner has seen the whole error.
    if thread == 0u {
        store_partials({{ model.size // 4 }}u, workgroup.x, vec4f(squared_error, 0.0, 0.0, 0.0));
    }
}
