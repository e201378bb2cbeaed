// take_chunk, for a network that fits in the registers of one subgroup of eight threads.
//
// A thread owns four units of each hidden layer: the weights into them, the weights out of them, and
// the gradients. Those stay put while the chunk's samples stream past, one at a time. Activations
// and deltas go from thread to thread by shuffles, so that nothing is loaded or stored on the way.
$$ set hidden, last = model.layers[:-1], model.layers[-1]
$$ set top = hidden | length
$$ set outputs = range(model.outputs)

// In a layer of under 32 units, some threads own nothing but zeros.
fn own_weights(at: u32, owned: bool) -> vec4f {
    return select(vec4f(), load_weights(select(0u, at, owned)), owned);
}

fn take_chunk(workgroup: u32, thread: u32) {
$$ for layer in hidden
$$ set n, stride = loop.index0, layer.columns // 4
$$ set above = model.layers[n + 1]
    let owns{{ n }} = thread < {{ layer.rows // 4 }}u;
    let corner{{ n }} = {{ layer.weight_start // 4 }}u + thread * {{ layer.columns }}u;
    let bias{{ n }} = own_weights({{ layer.bias_start // 4 }}u + thread, owns{{ n }});
    var bias_gradient{{ n }} = vec4f();
$$ for k in range(stride)
    let into{{ n }}_{{ k }} = transpose(mat4x4f({% for r in range(4) %}own_weights(corner{{ n }} + {{ r * stride + k }}u, owns{{ n }}), {% endfor %}));
    var gradient{{ n }}_{{ k }} = mat4x4f();
$$ endfor
$$ for j in range(above.outputs)
    let out_of{{ n }}_{{ j }} = own_weights({{ (above.weight_start + j * above.columns) // 4 }}u + thread, owns{{ n }});
$$ endfor

$$ endfor
    let into_outputs = transpose(mat4x4f({% for j in range(4) %}{{ "out_of%d_%d" % (top - 1, j) if j in outputs else "vec4f()" }}, {% endfor %}));
    let output_bias = load_weights({{ last.bias_start // 4 }}u);
    var output_gradient = mat4x4f();
    var output_bias_gradient = vec4f();
    var loss = vec4f();

$$ call each("round", "0u", 8, plan.samples)
    // Each thread prepares one of the next eight samples.
$$ for part in range(parts)
    let part{{ part }} = load_part(sample_number(round + thread), {{ part }}u);
$$ endfor
{{ unpack_sample() }}
$$ for four in features | batch(4)
    let features{{ loop.index0 }} = vec4f({{ four | join(", ") }});
$$ endfor
    let wanted = vec4f({% for j in range(4) %}{{ "wanted%d" % j if j in outputs else "0.0" }}, {% endfor %});
    let counts = select(0.0, valid, chunk * {{ plan.samples }}u + round + thread < BATCH_SIZE);

$$ call each("turn", "0u", 1, 8)
$$ for layer in hidden
$$ set n = loop.index0
    var sum{{ n }} = bias{{ n }};
$$ for k in range(layer.columns // 4)
    let in{{ n }}_{{ k }} = subgroupShuffle({{ "units%d, %du" % (n - 1, k) if n else "features%d, turn" % k }});
    sum{{ n }} = add_products(sum{{ n }}, into{{ n }}_{{ k }}, in{{ n }}_{{ k }});
$$ endfor
    let units{{ n }} = activate(sum{{ n }});

$$ endfor
    // Every thread ends up with the outputs, and so with their deltas.
    var output = add_products(vec4f(), into_outputs, units{{ top - 1 }});
$$ for distance in (1, 2, 4)
    output += subgroupShuffleXor(output, {{ distance }}u);
$$ endfor
    let is_output = vec4u(0u, 1u, 2u, 3u) < vec4u({{ model.outputs }}u);
    let is_valid = is_output & vec4(subgroupShuffle(counts, turn) > 0.0);
    let miss = loss_term(output + output_bias, subgroupShuffle(wanted, turn), is_valid);
    loss += miss.loss;
    output_bias_gradient += miss.delta;
$$ for j in outputs
    output_gradient[{{ j }}] += miss.delta[{{ j }}] * units{{ top - 1 }};
$$ endfor

$$ for layer in hidden | reverse
$$ set n = loop.revindex0
    var slope{{ n }} = vec4f();
$$ for j in range(model.layers[n + 1].outputs)
$$ set delta = "miss.delta[%d]" % j if n + 1 == top else "subgroupShuffle(delta%d[%d], %du)" % (n + 1, j % 4, j // 4)
    slope{{ n }} += {{ delta }} * out_of{{ n }}_{{ j }};
$$ endfor
    let delta{{ n }} = activation_backward(slope{{ n }}, units{{ n }});
    bias_gradient{{ n }} += delta{{ n }};
$$ for k in range(layer.columns // 4)
    gradient{{ n }}_{{ k }} += mat4x4f({% for r in range(4) %}delta{{ n }}[{{ r }}] * in{{ n }}_{{ k }}, {% endfor %});
$$ endfor

$$ endfor
$$ endcall
$$ endcall

$$ for layer in hidden
$$ set n, stride = loop.index0, layer.columns // 4
    if owns{{ n }} {
        add_partials({{ layer.bias_start // 4 }}u + thread, bias_gradient{{ n }});
$$ for r in range(4)
$$ for k in range(stride)
        add_partials(corner{{ n }} + {{ r * stride + k }}u, gradient{{ n }}_{{ k }}[{{ r }}]);
$$ endfor
$$ endfor
$$ for j in outputs if n + 1 == top
        add_partials({{ (last.weight_start + j * last.columns) // 4 }}u + thread, output_gradient[{{ j }}]);
$$ endfor
    }
$$ endfor
    if thread == 0u {
        add_partials({{ last.bias_start // 4 }}u, output_bias_gradient);
        add_partials({{ columns }}u, loss);
    }
}
