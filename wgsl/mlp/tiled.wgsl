// take_chunk, for any network on any device.
//
// The workgroup keeps every unit's value for the chunk in the tile, as vec4s over samples. Going
// backwards, each layer's deltas overwrite its activations. A thread has two roles:
// - Through a layer it owns {{ 4 * tuning.sample_groups_per_thread }} samples. It holds all their inputs in registers and streams
//   weights past them, so that one weight serves every sample.
// - For weight gradients it owns a block of the matrix, whose sums stay in registers while it
//   streams the tile's samples past them.
$$ include "mlp/tile.wgsl"

$$ set owned = range(tuning.sample_groups_per_thread)
const QUADS = {{ plan.sample_groups }}u;
const QUAD_THREADS = {{ plan.group_threads }}u;

// One vec4 over the sample_group's samples for each of the part's four numbers.
fn load_quad(sample_group: u32, part: u32) -> mat4x4f {
    return transpose(mat4x4f(
$$ for lane in range(4)
        load_part(sample_number(4u * sample_group + {{ lane }}u), part),
$$ endfor
    ));
}

fn encode(sample_group: u32) {
$$ for part in range(parts)
    let part{{ part }} = load_quad(sample_group, {{ part }}u);
$$ endfor
{{ unpack_sample() }}
$$ for expression in features
    store_tile({{ model.grid_channels + loop.index0 }}u, sample_group, vec4f({{ expression }}));
$$ endfor
}

$$ if model.grids
$$ include "encodings/grid_gradient.wgsl"
$$ endif
{#- The k-th four terms of a unit's sum. #}
$$ macro products(q, k)
{% for i in range(4) %}{{ " + " if i }}in{{ q }}_{{ 4 * k + i }} * w{{ k }}[{{ i }}]{% endfor %}
{%- endmacro %}
{#- `count` of those, added in pairs as a subgroup adds them. #}
$$ macro in_pairs(q, first, count, end)
{% if count == 1 %}({{ products(q, first) }})
{%- elif first + count // 2 >= end %}{{ in_pairs(q, first, count // 2, end) }}
{%- else %}({{ in_pairs(q, first, count // 2, end) }} + {{ in_pairs(q, first + count // 2, count // 2, end) }}){% endif %}
{%- endmacro %}
$$ for stage in plan.stages
$$ set n = loop.index0
$$ set layer = stage.layer
$$ set stride = layer.columns // 4
fn forward{{ n }}(sample_group: u32, unit_thread: u32) {
$$ for q in owned
    let sample_group{{ q }} = sample_group + {{ q }}u * QUAD_THREADS;
$$ for i in range(layer.columns)
    let in{{ q }}_{{ i }} = load_tile({{ stage.input_row + i }}u, sample_group{{ q }});
$$ endfor
$$ if not layer.activation
$$ set flag = record.index("valid")
$$ for part in range(flag // 4, parts)
    let part{{ q }}_{{ part }} = load_quad(sample_group{{ q }}, {{ part }}u);
$$ endfor
    let wanted{{ q }} = array({% for at in range(flag + 1, record | length) %}part{{ q }}_{{ at // 4 }}[{{ at % 4 }}], {% endfor %});
    let in_batch{{ q }} = chunk * {{ plan.samples }}u + 4u * sample_group{{ q }} + vec4u(0u, 1u, 2u, 3u) < vec4u(BATCH_SIZE);
    let valid{{ q }} = in_batch{{ q }} & (part{{ q }}_{{ flag // 4 }}[{{ flag % 4 }}] > vec4f(0.0));
$$ endif
$$ endfor
$$ call each("unit", "unit_thread", plan.unit_threads, layer.rows)
        let bias = load_weights({{ layer.bias_start // 4 }}u + unit / 4u)[unit % 4u];
        let row = {{ layer.weight_start // 4 }}u + unit * {{ stride }}u;
$$ if layer.activation
$$ for q in owned
        var sum{{ q }} = vec4f(bias);
$$ endfor
$$ for k in range(stride)
        let w{{ k }} = load_weights(row + {{ k }}u);
$$ for q in owned
        sum{{ q }} = sum{{ q }} + {{ products(q, k) }};
$$ endfor
$$ endfor
$$ for q in owned
        store_tile({{ stage.output_row }}u + unit, sample_group{{ q }}, activate(sum{{ q }}));
$$ endfor
$$ else
$$ for k in range(stride)
        let w{{ k }} = load_weights(row + {{ k }}u);
$$ endfor
$$ for q in owned
        let miss{{ q }} = loss_term({{ in_pairs(q, 0, 16, stride) }} + bias, wanted{{ q }}[unit], valid{{ q }});
        store_tile({{ stage.output_row }}u + unit, sample_group{{ q }}, miss{{ q }}.delta);
$$ if plan.loss_row
        store_tile({{ plan.loss_row }}u + unit, sample_group{{ q }}, miss{{ q }}.loss);
$$ endif
$$ endfor
$$ endif
$$ endcall
}

// One of {{ stage.blocks }} blocks of {{ stage.rows }} x {{ stage.columns }} weights.
fn weight_gradients{{ n }}(block: u32) {
    let top = block / {{ stage.blocks_across }}u * {{ stage.rows }}u;
    let left = block % {{ stage.blocks_across }}u * {{ stage.columns }}u;
    var loss = vec4f();
$$ for r in range(stage.rows)
    var bias{{ r }} = 0.0;
$$ for c in range(stage.columns // 4)
    var sum{{ r }}_{{ c }} = vec4f(0.0);
$$ endfor
$$ endfor
$$ call each("sample_group", "0u", 1, plan.sample_groups)
$$ for c in range(stage.columns // 4)
        let in{{ c }} = transpose(mat4x4f(
$$ for i in range(4 * c, 4 * c + 4)
            load_tile({{ stage.input_row + i }}u + left, sample_group),
$$ endfor
        ));
$$ endfor
$$ for r in range(stage.rows)
        let delta{{ r }} = load_tile({{ stage.output_row + r }}u + top, sample_group);
        bias{{ r }} = add_each(bias{{ r }}, delta{{ r }});
$$ for c in range(stage.columns // 4)
        sum{{ r }}_{{ c }} = add_products(sum{{ r }}_{{ c }}, in{{ c }}, delta{{ r }});
$$ endfor
$$ if not layer.activation
$$ set losses = "load_tile(%du, sample_group)" % (plan.loss_row + r) if plan.loss_row else "delta%d * delta%d" % (r, r)
        loss[{{ r % 4 }}] = add_each(loss[{{ r % 4 }}], {{ losses }});
$$ endif
$$ endfor
$$ endcall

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
        add_partials({{ columns }}u, loss);
$$ endif
    }
}

$$ if n or model.grids
// Turns the layer's inputs into their deltas, four units at a time: that is one vec4 from each row
// of the matrix, so no transposed copy of it is needed.
fn backward{{ n }}(sample_group: u32, unit_thread: u32) {
$$ for q in owned
    let sample_group{{ q }} = sample_group + {{ q }}u * QUAD_THREADS;
$$ for j in range(layer.outputs)
    let delta{{ q }}_{{ j }} = load_tile({{ stage.output_row + j }}u, sample_group{{ q }});
$$ endfor
$$ endfor
$$ call each("block", "unit_thread", plan.unit_threads, stride if n else (model.grid_channels + 3) // 4)
$$ for q in owned
$$ for i in range(4)
        var sum{{ q }}_{{ i }} = vec4f(0.0);
$$ endfor
$$ endfor
$$ for j in range(layer.outputs)
        let w{{ j }} = load_weights({{ layer.weight_start // 4 + j * stride }}u + block);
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
        store_tile(row{{ i }}, sample_group{{ q }}, activation_backward(sum{{ q }}_{{ i }}, load_tile(row{{ i }}, sample_group{{ q }})));
$$ else
        store_tile(row{{ i }}, sample_group{{ q }}, sum{{ q }}_{{ i }});
$$ endif
$$ endfor
$$ endfor
$$ endcall
}

$$ endif
$$ endfor
$$ macro phase(name, first, step, end, statement)
$$ call each(name, first, step, end)
        {{ statement }};
$$ endcall
    tile_barrier();
$$ endmacro
$$ macro by_quads(function)
{{ phase("sample_group", "thread % QUAD_THREADS", tuning.sample_groups_per_thread * plan.group_threads, plan.sample_groups, function ~ "(sample_group, thread / QUAD_THREADS)") }}
$$ endmacro
fn take_chunk(workgroup: u32, thread: u32) {
    claim_tile(workgroup);
$$ if model.grids
$$ call each("item", "thread", tuning.threads, model.grids | length * plan.sample_groups)
        gather(level_number(item / QUADS), item % QUADS);
$$ endcall
$$ endif
{{ phase("sample_group", "thread", tuning.threads, plan.sample_groups, "encode(sample_group)") }}
$$ for stage in plan.stages
{{ by_quads("forward%d" % loop.index0) }}
$$ endfor
$$ for stage in plan.stages | reverse
$$ set n = loop.revindex0
{{ phase("block", "thread", tuning.threads, stage.blocks, "weight_gradients%d(block)" % n) }}
$$ if n or model.grids
{{ by_quads("backward%d" % n) }}
$$ endif
$$ endfor
$$ if model.grids
{{ phase("item", "thread", tuning.threads, model.grids | length * plan.samples, "scatter(level_number(item / %du), item %% %du)" % (plan.samples, plan.samples)) }}
$$ endif
}
