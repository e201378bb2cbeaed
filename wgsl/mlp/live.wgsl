// The network, reading weights that training keeps changing.
//
// Each pass of a loop computes four units and shifts them into the layer's registers from the end.
// That needs no indexed array, which would live in slow memory, and keeps the code small enough for
// a software driver to compile quickly. GPU compilers unroll the loop and the shifts disappear.
$$ from "common/loops.wgsl" import each
$$ from "common/storage.wgsl" import numbers, row
{{ row("weights", 1, "uniform", model.network_size // 4, in_textures) }}
$$ if model.trainable
{{ numbers("table", 2, "read", in_textures) }}
$$ include "common/half.wgsl"
$$ include "encodings/packed.wgsl"

fn as_read(values: vec4f, bits: u32) -> vec4f {
    return round_to_half({{ "rounded(values, bits)" if model.packed else "values" }});
}
$$ endif
$$ for slot, encoding in model.trainable.items()
$$ from "encodings/%s.wgsl" % encoding.name import live with context
{{ live(slot) }}
$$ endfor
{{ language.result_declarations(result) | join }}

$$ macro unit_sum(layer, index, start)
{% for k in range(layer.columns // 4) %}{{ " + " if k }}dot(h{{ index }}_{{ k }}, load_weights({{ start }} + {{ k }}u)){% endfor %}
{%- endmacro %}
fn learned_shader_network({{ model.domain.axes | join(": f32, ") }}: f32) -> {{ language.result_type(result) }} {
$$ for slot, encoding in model.trainable.items()
$$ from "encodings/%s.wgsl" % encoding.name import live_features with context
{{ live_features(slot) }}
$$ endfor
$$ for definition in fixed.statements
    let {{ definition.name }} = {{ definition.value }};
$$ endfor
$$ for four in features | batch(4, "0.0")
    let h0_{{ loop.index0 }} = vec4f({{ four | join(", ") }});
$$ endfor
$$ for layer in model.layers
$$ set n = loop.index0
$$ set stride = layer.columns // 4

$$ if layer.activation
$$ set blocks = layer.rows // 4
$$ for k in range(blocks)
    var h{{ n + 1 }}_{{ k }} = vec4f(0.0);
$$ endfor
$$ call each("block", "0u", 1, blocks)
        let first = {{ layer.weight_start // 4 }}u + block * {{ 4 * stride }}u;
        let sums = load_weights({{ layer.bias_start // 4 }}u + block) + vec4f(
$$ for j in range(4)
            {{ unit_sum(layer, n, "first + %du" % (j * stride)) }},
$$ endfor
        );
$$ for k in range(blocks - 1)
        h{{ n + 1 }}_{{ k }} = h{{ n + 1 }}_{{ k + 1 }};
$$ endfor
        h{{ n + 1 }}_{{ blocks - 1 }} = {{ sine("sums") if layer.activation == "sine" else "max(sums, vec4f(0.0))" }};
$$ endcall
$$ else
$$ for j in range(layer.outputs)
    let out{{ j }} = load_weights({{ layer.bias_start // 4 + j // 4 }}u)[{{ j % 4 }}] + ({{ unit_sum(layer, n, "%du" % (layer.weight_start // 4 + j * stride)) }});
$$ endfor
$$ endif
$$ endfor
$$ for line in ending
  {{ line }}
$$ endfor
}
