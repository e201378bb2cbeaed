// The network, reading weights that training keeps changing.
//
// Each pass of a layer's loop computes four units, and shifts them into its registers from the end.
// That needs no indexed array, which would live in slow memory, and keeps the code small enough for
// a software driver to compile quickly. GPU compilers unroll the loop and the shifts disappear.
$$ from "gpu/storage.wgsl" import row, vectors
{{ row("weights", 1, "uniform", model.network_size // 4, tuning.in_textures) }}
$$ if model.trainable
{{ vectors("table", 2, "read", tuning) }}
$$ include "gpu/half.wgsl"
$$ include "checkpoint/codecs.wgsl"
$$ include "encodings/cells.wgsl"

fn as_read(values: vec4f, codec: u32) -> vec4f {
    return round_to_half(rounded(values, codec));
}
$$ endif
$$ for slot, encoding in model.trainable.items()
$$ from "encodings/%s.wgsl" % encoding.name import live with context
{{ live(slot) }}
$$ endfor
{{ language.result_declarations(result) | join }}

$$ from "mlp/%s.wgsl" % ("live_quads" if in_quads else "live_alone") import helpers, layers with context
{{ helpers() }}
fn learned_shader_network(
    {{ model.signature.coordinates | join(": f32, ") }}: f32
) -> {{ language.result_type(result) }} {
$$ for slot, encoding in model.trainable.items()
$$ from "encodings/%s.wgsl" % encoding.name import live_features with context
{{ live_features(slot) }}
$$ endfor
$$ for definition in fixed.statements
    let {{ definition.name }} = {{ definition.value }};
$$ endfor
$$ for four in features | batch(4, "0.0")
    let features_{{ loop.index0 }} = vec4f({{ four | join(", ") }});
$$ endfor
{{ layers() }}
$$ for line in ending
  {{ line }}
$$ endfor
}
