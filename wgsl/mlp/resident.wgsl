// take_chunk, for a network that fits in the registers of one subgroup of eight threads.
//
// A thread owns four units of each hidden layer: the weights into them, the weights out of them,
// and the gradients. Those stay in registers while the chunk's samples stream past, one at a time.
// Activations and deltas go from thread to thread by shuffles, so nothing is loaded or stored on
// the way.
//
// Capital letters are the indices of unrolled loops, as common/unrolled.wgsl explains: L is a
// layer, P and N the previous and the next layer, V a vec4 in a row of weights, and J a unit of
// layer N.
$$ from "common/unrolled.wgsl" import comma_list, each_layer, unroll
$$ include "mlp/layers.wgsl"
$$ set last = model.hidden | length
$$ set hidden = range(last)

const OUTPUTS = {{ model.outputs }}u;

// In a layer of under 32 units, some threads own nothing but zeros.
fn own_weights(at: u32, owned: bool) -> vec4f {
    return select(vec4f(), load_weights(select(0u, at, owned)), owned);
}

fn take_chunk(workgroup: u32, thread: u32) {
    // Load the thread's part of each hidden layer.
    $$ call(n, layer) each_layer(model.layers, hidden)
        let owns_L = thread < {{ layer.rows // 4 }}u;
        let corner_L = WEIGHTS_L + thread * (4u * STRIDE_L);
        let bias_L = own_weights(BIASES_L + thread, owns_L);
        var bias_gradient_L = vec4f();
        $$ call unroll(V=layer.columns // 4)
            let incoming_L_V = transpose(mat4x4f(
                own_weights(corner_L + (0u * STRIDE_L + V), owns_L),
                own_weights(corner_L + (1u * STRIDE_L + V), owns_L),
                own_weights(corner_L + (2u * STRIDE_L + V), owns_L),
                own_weights(corner_L + (3u * STRIDE_L + V), owns_L),
            ));
            var gradient_L_V = mat4x4f();
        $$ endcall
        $$ call unroll(J=model.layers[n + 1].outputs)
            let outgoing_L_J = own_weights(WEIGHTS_N + J * STRIDE_N + thread, owns_L);
        $$ endcall
    $$ endcall

    // The output layer's weights are the last hidden layer's outgoing ones, padded to four outputs.
    $$ call(n, layer) each_layer(model.layers, [last])
        let output_weights = transpose(mat4x4f({{ comma_list("outgoing_P_J", J=layer.outputs) }}{{ ", vec4f()" * (4 - layer.outputs) }}));
        let output_bias = load_weights(BIASES_L);
    $$ endcall
    var output_gradient = mat4x4f();
    var output_bias_gradient = vec4f();
    var loss = vec4f();

    $$ call each("first_sample", "0u", 8, plan.samples)
        // Each thread loads and encodes one of the next eight samples.
        $$ for part in range(parts)
            let part{{ part }} = load_part(sample_number(first_sample + thread), {{ part }}u);
        $$ endfor
        {{ unpack_sample() }}
        $$ for four in features | batch(4)
            let features_{{ loop.index0 }} = vec4f({{ four | join(", ") }});
        $$ endfor
        let targets = vec4f({{ record[-model.outputs:] | join(", ") }}{{ ", 0.0" * (4 - model.outputs) }});
        let counts = select(0.0, valid, chunk * CHUNK_SIZE + first_sample + thread < BATCH_SIZE);

        // Then all the threads take each of those samples through the network together.
        $$ call each("turn", "0u", 1, 8)
            // The forward pass: fetch the inputs from their threads, multiply, and activate.
            $$ call(n, layer) each_layer(model.layers, hidden)
                var sum_L = bias_L;
                $$ call unroll(V=layer.columns // 4)
                    $$ if n == 0
                        let in_L_V = subgroupShuffle(features_V, turn);
                    $$ else
                        let in_L_V = subgroupShuffle(activations_P, V);
                    $$ endif
                    sum_L = add_products(sum_L, incoming_L_V, in_L_V);
                $$ endcall
                let activations_L = activate(sum_L);
            $$ endcall

            // The output layer. A butterfly sum leaves the outputs in every thread.
            let last_activations = activations_{{ last - 1 }};
            var output = add_products(vec4f(), output_weights, last_activations);
            output += subgroupShuffleXor(output, 1u);
            output += subgroupShuffleXor(output, 2u);
            output += subgroupShuffleXor(output, 4u);

            // The loss, and the output layer's gradients.
            let is_output = vec4u(0u, 1u, 2u, 3u) < vec4u(OUTPUTS);
            let is_valid = is_output & vec4(subgroupShuffle(counts, turn) > 0.0);
            let term = loss_term(output + output_bias, subgroupShuffle(targets, turn), is_valid);
            loss += term.loss;
            output_bias_gradient += term.delta;
            $$ call unroll(J=model.outputs)
                output_gradient[J] += term.delta[J] * last_activations;
            $$ endcall

            // The backward pass: weigh the next layer's deltas, go back through the activation, and
            // add to the gradients. The delta of hidden unit J is component I in thread T.
            $$ call(n, layer) each_layer(model.layers, hidden | reverse)
                var upstream_L = vec4f();
                $$ call unroll(J_T_I=range(model.layers[n + 1].outputs) | split_by(4))
                    $$ if n + 1 == last
                        upstream_L += term.delta[J] * outgoing_L_J;
                    $$ else
                        upstream_L += subgroupShuffle(delta_N[I], T) * outgoing_L_J;
                    $$ endif
                $$ endcall
                let delta_L = activation_backward(upstream_L, activations_L);
                bias_gradient_L += delta_L;
                $$ call unroll(V=layer.columns // 4)
                    gradient_L_V += mat4x4f(delta_L[0] * in_L_V, delta_L[1] * in_L_V, delta_L[2] * in_L_V, delta_L[3] * in_L_V);
                $$ endcall
            $$ endcall
        $$ endcall
    $$ endcall

    // Store the chunk's gradients and its loss.
    $$ call(n, layer) each_layer(model.layers, hidden)
        if owns_L {
            add_partials(BIASES_L + thread, bias_gradient_L);
            $$ call unroll(I=4, V=layer.columns // 4)
                add_partials(corner_L + (I * STRIDE_L + V), gradient_L_V[I]);
            $$ endcall
            $$ if n + 1 == last
                $$ call unroll(J=model.outputs)
                    add_partials(WEIGHTS_N + J * STRIDE_N + thread, output_gradient[J]);
                $$ endcall
            $$ endif
        }
    $$ endcall
    if thread == 0u {
        add_partials(BIASES_{{ last }}, output_bias_gradient);
        add_partials(LOSS_COLUMN, loss);
    }
}
