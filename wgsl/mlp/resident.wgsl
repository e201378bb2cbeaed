// take_chunk, for a network that fits in the registers of one subgroup.
//
// A thread owns up to four units of each hidden layer, in the components of a vec4: the weights into
// them, the weights out of them, and the gradients of the latter. Those stay in registers while the
// chunk's samples stream past, one at a time. Activations and deltas go from thread to thread by
// shuffles, so nothing is loaded or stored on the way.
//
// A variable's first number is its layer's. `own` counts the thread's units, and `vec` the vec4s in
// a row of weights.
$$ from "mlp/layers.wgsl" import layer_constants
$$ set layers, last = model.layers, model.hidden | length
$$ set features, owned = layers[0].columns, plan.units_per_thread

const OWN = {{ owned }}u;
$$ for layer in layers
    {{ layer_constants(layer, "_%d" % loop.index0) }}
$$ endfor

{# Writes the fetch of one unit's number from the thread that has it in the vec4 `name`. -#}
$$ macro from_owner(name, unit)
subgroupShuffle({{ name }}[{{ unit % owned }}], {{ unit // owned }}u)
{%- endmacro %}

// Here a sample group is the thread's one sample, and the tile has only that sample's features.
var<private> tile: array<f32, {{ features }}>;

fn load_tile(row: u32, group: u32) -> vec4f {
    return vec4f(tile[row]);
}

fn store_tile(row: u32, group: u32, value: vec4f) {
    tile[row] = value.x;
}

$$ include "mlp/encoding.wgsl"

// In a narrow layer, some threads own nothing but zeros.
fn owns(thread: u32, length: u32) -> bool {
    return (length >= OWN * {{ plan.lanes }}u) | (OWN * thread < length);
}

fn load_if(owned: bool, at: u32) -> vec4f {
    return select(vec4f(), load_weights(select(0u, at, owned)), owned);
}

// The thread's part of a row of `length` numbers.
fn load_own(row: u32, length: u32, thread: u32) -> vec4f {
    let four = load_if(owns(thread, length), row + OWN * thread / 4u);
    $$ if owned == 4
        return four;
    $$ elif owned == 2
        return vec4f(four[OWN * thread % 4u], four[OWN * thread % 4u + 1u], 0.0, 0.0);
    $$ else
        return vec4f(four[OWN * thread % 4u], 0.0, 0.0, 0.0);
    $$ endif
}

// The first of the threads that share a vec4 collects it.
fn add_own(row: u32, length: u32, thread: u32, value: vec4f) {
    $$ if owned == 4
        let four = value;
    $$ else
        let four = vec4f(
            subgroupShuffleXor(value[0u % OWN], 0u / OWN),
            subgroupShuffleXor(value[1u % OWN], 1u / OWN),
            subgroupShuffleXor(value[2u % OWN], 2u / OWN),
            subgroupShuffleXor(value[3u % OWN], 3u / OWN),
        );
    $$ endif
    if owns(thread, length) & (OWN * thread % 4u == 0u) {
        add_partials(row + OWN * thread / 4u, four);
    }
}

fn take_chunk(workgroup: u32, thread: u32) {
    // Load the thread's part of each hidden layer.
    $$ for layer in range(last)
        $$ set next = layer + 1
        let owns_{{ layer }} = owns(thread, ROWS_{{ layer }});
        let corner_{{ layer }} = WEIGHTS_{{ layer }} + thread * (OWN * STRIDE_{{ layer }});
        let bias_{{ layer }} = load_own(BIASES_{{ layer }}, ROWS_{{ layer }}, thread);
        var bias_gradient_{{ layer }} = vec4f();
        $$ for vec in range(layers[layer].columns // 4)
            let incoming_{{ layer }}_{{ vec }} = transpose(mat4x4f(
                $$ for own in range(owned)
                    load_if(owns_{{ layer }}, corner_{{ layer }} + ({{ own }}u * STRIDE_{{ layer }} + {{ vec }}u)),
                $$ endfor
                {{ "vec4f(), " * (4 - owned) }}
            ));
        $$ endfor
        $$ for unit in range(layers[next].rows)
            let outgoing_{{ layer }}_{{ unit }} =
                load_own(WEIGHTS_{{ next }} + {{ unit }}u * STRIDE_{{ next }}, ROWS_{{ layer }}, thread);
            var gradient_{{ layer }}_{{ unit }} = vec4f();
        $$ endfor
    $$ endfor

    // No unit comes before the first layer, so there a thread has the gradients of its own rows.
    $$ for own in range(owned)
        $$ for vec in range(features // 4)
            var row_{{ own }}_gradient_{{ vec }} = vec4f();
        $$ endfor
    $$ endfor
    $$ for unit in range(layers[0].rows) if model.trainable
        let features_to_{{ unit }} = load_own(WEIGHTS_0 + {{ unit }}u * STRIDE_0, 4u * STRIDE_0, thread);
    $$ endfor

    // The output layer's weights are the last hidden layer's outgoing ones, padded to four outputs.
    let output_weights = transpose(mat4x4f(
        $$ for unit in range(model.outputs)
            outgoing_{{ last - 1 }}_{{ unit }},
        $$ endfor
        {{ "vec4f(), " * (4 - model.outputs) }}
    ));
    let output_bias = load_weights(BIASES_{{ last }});
    var output_bias_gradient = vec4f();
    var loss = vec4f();

    $$ call each("first_sample", "0u", plan.group_threads, plan.samples)
        // Each thread loads and encodes one of the next samples.
        own_sample = first_sample + thread % GROUP_THREADS;
        $$ for encoding in model.trainable.values()
            $$ call each("part", "0u", 1, encoding.parts)
                {{ encoding.name }}_gather(part, 0u);
            $$ endcall
        $$ endfor
        encode(0u);
        $$ for feature in range(features)
            let feature_{{ feature }} = tile[{{ feature }}];
        $$ endfor
        $$ for feature in range(model.trainable_features)
            var feature_delta_{{ feature }} = 0.0;
        $$ endfor
        let targets = load_targets(0u);
        let wanted = vec4f(
            $$ for unit in range(model.outputs)
                targets.wanted[{{ unit }}].x,
            $$ endfor
            {{ "0.0, " * (4 - model.outputs) }}
        );

        // Then all the threads take each of those samples through the network together.
        $$ call each("turn", "0u", 1, plan.group_threads)
            // The forward pass: fetch the inputs from their threads, multiply, and activate.
            $$ for layer in range(last)
                var sum_{{ layer }} = bias_{{ layer }};
                $$ for input in range(layers[layer].columns)
                    $$ if layer == 0
                        let in_0_{{ input }} = subgroupShuffle(feature_{{ input }}, turn);
                    $$ else
                        let in_{{ layer }}_{{ input }} = {{ from_owner("units_%d" % (layer - 1), input) }};
                    $$ endif
                    $$ set weights = "incoming_%d_%d[%d]" % (layer, input // 4, input % 4)
                    sum_{{ layer }} = fma({{ weights }}, vec4f(in_{{ layer }}_{{ input }}), sum_{{ layer }});
                $$ endfor
                let units_{{ layer }} = activate(sum_{{ layer }});
            $$ endfor

            // The output layer. A butterfly sum leaves the outputs in every thread.
            var output = vec4f();
            $$ for own in range(owned)
                output = fma(output_weights[{{ own }}], vec4f(units_{{ last - 1 }}[{{ own }}]), output);
            $$ endfor
            $$ for distance in plan.butterfly
                output += subgroupShuffleXor(output, {{ distance }}u);
            $$ endfor
            let is_output = vec4(0, 1, 2, 3) < vec4({{ model.outputs }});
            let weight = select(vec4f(), vec4(subgroupShuffle(targets.valid.x, turn)), is_output);
            let term = loss_term(output + output_bias, subgroupShuffle(wanted, turn), weight, vec4u(0, 1, 2, 3));
            loss += term.loss;
            output_bias_gradient += term.delta;

            // The backward pass. The next layer's deltas give both this layer's and the gradients
            // of the weights between the two.
            $$ for layer in range(last) | reverse
                $$ set next = layer + 1
                var upstream_{{ layer }} = vec4f();
                $$ for unit in range(layers[next].rows)
                    $$ set delta = "term.delta[%d]" % unit if next == last else from_owner("delta_%d" % next, unit)
                    let delta_{{ next }}_{{ unit }} = vec4f({{ delta }});
                    upstream_{{ layer }} =
                        fma(delta_{{ next }}_{{ unit }}, outgoing_{{ layer }}_{{ unit }}, upstream_{{ layer }});
                $$ endfor
                $$ for unit in range(layers[next].rows)
                    gradient_{{ layer }}_{{ unit }} =
                        fma(delta_{{ next }}_{{ unit }}, units_{{ layer }}, gradient_{{ layer }}_{{ unit }});
                $$ endfor
                let delta_{{ layer }} = activation_backward(upstream_{{ layer }}, units_{{ layer }});
                bias_gradient_{{ layer }} += delta_{{ layer }};
            $$ endfor
            $$ for feature in range(features)
                $$ for own in range(owned)
                    $$ set gradient = "row_%d_gradient_%d[%d]" % (own, feature // 4, feature % 4)
                    {{ gradient }} = fma(delta_0[{{ own }}], in_0_{{ feature }}, {{ gradient }});
                $$ endfor
            $$ endfor

            $$ if model.trainable
                // The features' deltas go back to the sample's thread.
                var back = vec4f();
                $$ for unit in range(layers[0].rows)
                    let delta_0_{{ unit }} = vec4f({{ from_owner("delta_0", unit) }});
                    back = fma(delta_0_{{ unit }}, features_to_{{ unit }}, back);
                $$ endfor
                $$ for feature in range(model.trainable_features)
                    feature_delta_{{ feature }} =
                        select(feature_delta_{{ feature }}, {{ from_owner("back", feature) }}, thread == turn);
                $$ endfor
            $$ endif
        $$ endcall

        // The encodings find those in place of the features.
        $$ for feature in range(model.trainable_features)
            tile[{{ feature }}] = feature_delta_{{ feature }};
        $$ endfor
        $$ for encoding in model.trainable.values()
            $$ call each("part", "0u", 1, encoding.parts)
                if thread < GROUP_THREADS {
                    {{ encoding.name }}_scatter(part, 0u);
                }
            $$ endcall
        $$ endfor
    $$ endcall

    // Store the chunk's gradients and its loss.
    $$ for layer in range(last)
        $$ set next = layer + 1
        add_own(BIASES_{{ layer }}, ROWS_{{ layer }}, thread, bias_gradient_{{ layer }});
        $$ for unit in range(layers[next].rows)
            add_own(WEIGHTS_{{ next }} + {{ unit }}u * STRIDE_{{ next }}, ROWS_{{ layer }}, thread,
                gradient_{{ layer }}_{{ unit }});
        $$ endfor
    $$ endfor
    if owns_0 {
        $$ for own in range(owned)
            $$ for vec in range(features // 4)
                add_partials(corner_0 + ({{ own }}u * STRIDE_0 + {{ vec }}u), row_{{ own }}_gradient_{{ vec }});
            $$ endfor
        $$ endfor
    }
    if thread == 0u {
        add_partials(BIASES_{{ last }}, output_bias_gradient);
        add_partials(LOSS_COLUMN, loss);
    }
}
