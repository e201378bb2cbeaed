// The network, reading weights that training keeps changing.
//
// Each pass of a loop computes four units and shifts them into the layer's registers from the end.
// That needs no indexed array, which would live in slow memory, and keeps the code small enough for
// a software driver to compile quickly. GPU compilers unroll the loop and the shifts disappear.
$$ from "table.wgsl" import table
{{ table("weights", 1, "uniform", model.size // 4, in_textures) }}

$$ macro row(layer, index, start)
{% for k in range(layer.inputs // 4) %}{{ " + " if k }}dot(h{{ index }}_{{ k }}, load_weights({{ start }} + {{ k }}u, 0u)){% endfor %}
{%- endmacro %}
fn learned_shader_network(x: f32, y: f32, t: f32) -> vec3f {
$$ for name, expression in encoding.definitions
    let {{ name }} = {{ expression }};
$$ endfor
$$ for four in encoding.features | batch(4)
    let h0_{{ loop.index0 }} = vec4f({{ four | join(", ") }});
$$ endfor
$$ for layer in model.layers
$$ set n = loop.index0
$$ set stride = layer.inputs // 4

$$ if layer.relu
$$ set blocks = layer.outputs // 4
$$ for k in range(blocks)
    var h{{ n + 1 }}_{{ k }} = vec4f(0.0);
$$ endfor
    for (var block = 0u; block < {{ blocks }}u; block++) {
        let first = {{ layer.weight_start // 4 }}u + block * {{ 4 * stride }}u;
        let sums = load_weights({{ layer.bias_start // 4 }}u + block, 0u) + vec4f(
$$ for j in range(4)
            {{ row(layer, n, "first + %du" % (j * stride)) }},
$$ endfor
        );
$$ for k in range(blocks - 1)
        h{{ n + 1 }}_{{ k }} = h{{ n + 1 }}_{{ k + 1 }};
$$ endfor
        h{{ n + 1 }}_{{ blocks - 1 }} = max(sums, vec4f(0.0));
    }
$$ else
    return load_weights({{ layer.bias_start // 4 }}u, 0u).rgb + vec3f(
$$ for j in range(layer.outputs)
        {{ row(layer, n, "%du" % (layer.weight_start // 4 + j * stride)) }},
$$ endfor
    );
$$ endif
$$ endfor
}
