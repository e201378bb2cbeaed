// take_chunk, for any network on any device. It is at the end of this file, and calls the rest.
//
// The workgroup keeps every unit's activation for the chunk in the tile. In the backward pass, each
// layer's deltas (the loss's gradients at its pre-activations) overwrite its activations.
// A thread has two roles:
// - Going through a layer, it owns a few sample groups. On a CPU it holds all their inputs and
//   streams the weights past them. A GPU has too few registers for that. There a thread holds the
//   sums of a few units, and loads each input as it needs it.
// - For weight gradients, it owns a block of the matrix. The block's sums stay in registers while
//   it streams the tile's samples past them.
//
// Each layer has functions of its own. In them, `own` counts the thread's sample groups, and `vec`
// the vec4s in a row of weights.
$$ from "mlp/layers.wgsl" import layer_constants
$$ set layers, last = model.layers, model.hidden | length
$$ set own_groups = range(tuning.sample_groups_per_thread)
$$ set backward_layers = range(0 if model.trainable else 1, last + 1)
$$ include "mlp/tile.wgsl"
$$ include "mlp/encoding.wgsl"

{# A layer's place among the parameters, and the first rows of its inputs and outputs in the tile. -#}
$$ macro constants(layer)
    {{ layer_constants(layers[layer]) }}
    const INPUT_ROW = {{ plan.stages[layer].input_row }}u;
    const OUTPUT_ROW = {{ plan.stages[layer].output_row }}u;
$$ endmacro

{# Writes ((name_0 + name_1) + (name_2 + name_3)) and so on, which is how a subgroup adds. -#}
$$ macro pairwise_sum(name, numbers)
    $$ set half = 2 ** (numbers | length - 1).bit_length() // 2
    $$ if half
        ({{ pairwise_sum(name, numbers[:half]) | trim }} + {{ pairwise_sum(name, numbers[half:]) | trim }})
    $$ else
        {{ name }}_{{ numbers[0] }}
    $$ endif
$$ endmacro

// A column of the result is one unit of the group's four samples.
fn load_four_rows(row: u32, group: u32) -> mat4x4f {
    return mat4x4f(
        load_tile(row, group),
        load_tile(row + 1u, group),
        load_tile(row + 2u, group),
        load_tile(row + 3u, group),
    );
}

{# Loads some of a layer's inputs, or of its outputs' deltas, for each of the thread's sample groups. -#}
$$ macro load_inputs(vec4s, first="0u")
    $$ for own in own_groups
        $$ for vec in vec4s
            let in_{{ own }}_{{ vec }} = load_four_rows(INPUT_ROW + 4u * ({{ first }} + {{ vec }}u), group_{{ own }});
        $$ endfor
    $$ endfor
$$ endmacro

$$ macro load_deltas(units, first="0u")
    $$ for own in own_groups
        $$ for unit in units
            let delta_{{ own }}_{{ unit }} = load_tile(OUTPUT_ROW + {{ first }} + {{ unit }}u, group_{{ own }});
        $$ endfor
    $$ endfor
$$ endmacro

$$ macro own_group_numbers()
    $$ for own in own_groups
        let group_{{ own }} = first_group + {{ own }}u * GROUP_THREADS;
    $$ endfor
$$ endmacro

$$ for layer in range(last)
$$ set together, vec4s = range(plan.stages[layer].units_at_once), range(plan.stages[layer].vec4s_at_once)
fn forward_{{ layer }}(first_group: u32, first_unit: u32) {
    {{ constants(layer) }}
    {{ own_group_numbers() }}
    {{ load_inputs(vec4s) if tuning.holds_inputs }}

    $$ call each("first", "first_unit", plan.unit_threads * together | length, layers[layer].rows)
        // Start from the units' biases.
        $$ for next in together
            let unit_{{ next }} = min(first + {{ next * plan.unit_threads }}u, ROWS - 1u);
            let bias_{{ next }} = load_weights(BIASES + unit_{{ next }} / 4u)[unit_{{ next }} % 4u];
            $$ for own in own_groups
                var sum_{{ next }}_{{ own }} = vec4f(bias_{{ next }});
            $$ endfor
        $$ endfor

        // Multiply the inputs by their rows of weights.
        $$ call each("first_vec", "0u", vec4s | length, layers[layer].columns // 4)
            {{ load_inputs(vec4s, "first_vec") if not tuning.holds_inputs }}
            $$ for vec in vec4s
                $$ for next in together
                {
                    let four = load_weights(WEIGHTS + unit_{{ next }} * STRIDE + first_vec + {{ vec }}u);
                    $$ for own in own_groups
                        sum_{{ next }}_{{ own }} = add_products(sum_{{ next }}_{{ own }}, in_{{ own }}_{{ vec }}, four);
                    $$ endfor
                }
                $$ endfor
            $$ endfor
        $$ endcall

        // Activate and store.
        $$ for next in together
            {{ "if first + %du < ROWS " % (next * plan.unit_threads) if next }}{
                $$ for own in own_groups
                    store_tile(OUTPUT_ROW + unit_{{ next }}, group_{{ own }}, activate(sum_{{ next }}_{{ own }}));
                $$ endfor
            }
        $$ endfor
    $$ endcall
}
$$ endfor

// The output layer has no activation. It stores its deltas, which start the backward pass.
$$ set vec4s = range(plan.stages[last].vec4s_at_once)
fn forward_{{ last }}(first_group: u32, first_unit: u32) {
    {{ constants(last) }}
    {{ own_group_numbers() }}
    {{ load_inputs(vec4s) if tuning.holds_inputs }}
    $$ for own in own_groups
        let targets_{{ own }} = load_targets(group_{{ own }});
    $$ endfor

    $$ call each("unit", "first_unit", plan.unit_threads, layers[last].rows)
        let bias = load_weights(BIASES + unit / 4u)[unit % 4u];
        $$ for own in own_groups
            var sum_{{ own }} = vec4f();
        $$ endfor

        // Multiply, and add in pairs as resident.wgsl must, so that on a CPU both give the same bits.
        $$ call each("first_vec", "0u", vec4s | length, layers[last].columns // 4)
            {{ load_inputs(vec4s, "first_vec") if not tuning.holds_inputs }}
            $$ for vec in vec4s
                let weights_{{ vec }} = load_weights(WEIGHTS + unit * STRIDE + first_vec + {{ vec }}u);
            $$ endfor
            $$ for own in own_groups
            {
                $$ for vec in vec4s
                    let dot_{{ vec }} = add_products(vec4f(), in_{{ own }}_{{ vec }}, weights_{{ vec }});
                $$ endfor
                sum_{{ own }} += {{ pairwise_sum("dot", vec4s) | trim }};
            }
            $$ endfor
        $$ endcall

        $$ for own in own_groups
        {
            let output = sum_{{ own }} + bias;

            // Compare with the target. The L2 loss is the delta squared, and so is not stored.
            let targets = targets_{{ own }};
            let term = loss_term(output, targets.wanted[unit], targets.valid, vec4(unit));
            store_tile(OUTPUT_ROW + unit, group_{{ own }}, term.delta);
            $$ if plan.loss_row
                store_tile({{ plan.loss_row }}u + unit, group_{{ own }}, term.loss);
            $$ endif
        }
        $$ endfor
    $$ endcall
}

$$ for layer in range(last + 1)
$$ set stage = plan.stages[layer]
$$ set vec4s, padded_rows = range(stage.columns // 4), (stage.rows + 3) // 4 * 4
// Sums delta times input over the chunk, for one block of the matrix.
fn weight_gradients_{{ layer }}(block: u32) {
    {{ constants(layer) }}
    const BLOCKS_ACROSS = {{ stage.blocks_across }}u;
    let top = block / BLOCKS_ACROSS * {{ stage.rows }}u;
    let left = block % BLOCKS_ACROSS * {{ stage.columns }}u;
    var loss = vec4f();
    $$ for row in range(padded_rows)
        var bias_{{ row }} = 0.0;
        $$ for vec in vec4s
            var sum_{{ row }}_{{ vec }} = vec4f(0.0);
        $$ endfor
    $$ endfor

    $$ call each("group", "0u", 1, plan.sample_groups)
        // Load the block's inputs, transposed so that a column is four inputs of one sample.
        $$ for vec in vec4s
            let in_{{ vec }} = transpose(load_four_rows(INPUT_ROW + {{ 4 * vec }}u + left, group));
        $$ endfor

        // Load each row's deltas, and accumulate their products with the inputs.
        $$ for row in range(stage.rows)
        {
            let delta = load_tile(OUTPUT_ROW + {{ row }}u + top, group);
            bias_{{ row }} = add_each(bias_{{ row }}, delta);
            $$ for vec in vec4s
                sum_{{ row }}_{{ vec }} = add_products(sum_{{ row }}_{{ vec }}, in_{{ vec }}, delta);
            $$ endfor
            $$ if layer == last and plan.loss_row
                loss[{{ row % 4 }}] = add_each(loss[{{ row % 4 }}], load_tile({{ plan.loss_row + row }}u, group));
            $$ elif layer == last
                loss[{{ row % 4 }}] = add_each(loss[{{ row % 4 }}], delta * delta);
            $$ endif
        }
        $$ endfor
    $$ endcall

    // Store the sums. The blocks on the left edge store the biases' too, four rows to a vec4.
    let corner = (4u * WEIGHTS + top * (4u * STRIDE) + left) / 4u;
    $$ for row in range(stage.rows)
        $$ for vec in vec4s
            add_partials(corner + ({{ row }}u * STRIDE + {{ vec }}u), sum_{{ row }}_{{ vec }});
        $$ endfor
    $$ endfor
    if left == 0u {
        $$ for row in range(0, padded_rows, 4)
            let biases_{{ row }} = vec4f(bias_{{ row }}, bias_{{ row + 1 }}, bias_{{ row + 2 }}, bias_{{ row + 3 }});
            add_partials((4u * BIASES + {{ row }}u + top) / 4u, biases_{{ row }});
        $$ endfor
        $$ if layer == last
            // A block of the output layer spans all its rows, so it has seen the whole loss.
            add_partials(LOSS_COLUMN, loss);
        $$ endif
    }
}
$$ endfor

$$ for layer in backward_layers
$$ set units = range(plan.stages[layer].deltas_at_once)
$$ set inputs = layers[layer].columns if layer > 0 else model.trainable_features
// Replaces the layer's inputs with their deltas, four inputs at a time. Those need one vec4 from
// each unit's row of the matrix, so no transposed copy of it is needed.
fn backward_{{ layer }}(first_group: u32, first_column: u32) {
    {{ constants(layer) }}
    {{ own_group_numbers() }}
    {{ load_deltas(units) if tuning.holds_inputs }}

    $$ call each("column", "first_column", plan.unit_threads, (inputs + 3) // 4)
        $$ for own in own_groups
            $$ for input in range(4)
                var sum_{{ own }}_{{ input }} = vec4f(0.0);
            $$ endfor
        $$ endfor

        // Multiply the deltas by a column of vec4s of the matrix.
        $$ call each("first", "0u", units | length, layers[layer].rows)
            {{ load_deltas(units, "first") if not tuning.holds_inputs }}
            $$ for unit in units
            {
                let four = load_weights(WEIGHTS + (first + {{ unit }}u) * STRIDE + column);
                $$ for own in own_groups
                    sum_{{ own }}_0 = fma(delta_{{ own }}_{{ unit }}, vec4f(four.x), sum_{{ own }}_0);
                    sum_{{ own }}_1 = fma(delta_{{ own }}_{{ unit }}, vec4f(four.y), sum_{{ own }}_1);
                    sum_{{ own }}_2 = fma(delta_{{ own }}_{{ unit }}, vec4f(four.z), sum_{{ own }}_2);
                    sum_{{ own }}_3 = fma(delta_{{ own }}_{{ unit }}, vec4f(four.w), sum_{{ own }}_3);
                $$ endfor
            }
            $$ endfor
        $$ endcall

        // Go back through the previous layer's activation, if there is one, and store.
        $$ for input in range(4)
        {
            let row = INPUT_ROW + {{ input }}u + 4u * column;
            $$ for own in own_groups
                $$ set sum, group = "sum_%d_%d" % (own, input), "group_%d" % own
                $$ if layer > 0
                    store_tile(row, {{ group }}, activation_backward({{ sum }}, load_tile(row, {{ group }})));
                $$ else
                    store_tile(row, {{ group }}, {{ sum }});
                $$ endif
            $$ endfor
        }
        $$ endfor
    $$ endcall
}
$$ endfor

$$ set groups_at_once = tuning.sample_groups_per_thread * plan.group_threads
fn take_chunk(workgroup: u32, thread: u32) {
    claim_tile(workgroup);

    // Encode the samples.
    $$ for encoding in model.trainable.values()
        $$ call each("item", "thread", tuning.threads, encoding.parts * plan.sample_groups)
            {{ encoding.name }}_gather(item / SAMPLE_GROUPS, item % SAMPLE_GROUPS);
        $$ endcall
    $$ endfor
    $$ call each("group", "thread", tuning.threads, plan.sample_groups)
        encode(group);
    $$ endcall
    tile_barrier();

    // The forward pass.
    $$ for layer in range(last + 1)
        $$ call each("group", "thread % GROUP_THREADS", groups_at_once, plan.sample_groups)
            forward_{{ layer }}(group, thread / GROUP_THREADS);
        $$ endcall
        tile_barrier();
    $$ endfor

    // The backward pass. Weight gradients come first, while the tile still has the layer's inputs.
    $$ for layer in range(last + 1) | reverse
        $$ call each("block", "thread", tuning.threads, plan.stages[layer].blocks)
            weight_gradients_{{ layer }}(block);
        $$ endcall
        tile_barrier();
        $$ if layer in backward_layers
            $$ call each("group", "thread % GROUP_THREADS", groups_at_once, plan.sample_groups)
                backward_{{ layer }}(group, thread / GROUP_THREADS);
            $$ endcall
            tile_barrier();
        $$ endif
    $$ endfor
    $$ for encoding in model.trainable.values()
        $$ call each("item", "thread", tuning.threads, encoding.parts * plan.samples)
            {{ encoding.name }}_scatter(item / CHUNK_SIZE, item % CHUNK_SIZE);
        $$ endcall
        tile_barrier();
    $$ endfor
}
