// The network, reading weights that training keeps changing.
//
// Each pass of a loop computes four units and shifts them into the layer's registers from the end.
// That needs no indexed array, which would live in slow memory, and keeps the code small enough for
// a software driver to compile quickly. GPU compilers unroll the loop and the shifts disappear.
$$ from "common/loops.wgsl" import each
$$ from "common/storage.wgsl" import numbers, row
{{ row("weights", 1, "uniform", model.network_size // 4, in_textures) }}
$$ if model.grids
{{ numbers("grids", 2, false, in_textures) }}
$$ include "common/half.wgsl"
$$ include "encodings/grid.wgsl"

// Past the level's last channel, the result means nothing.
fn look_up(level: Level, point: vec3f) -> vec4f {
    let cell = cell_at(level, point);
    var value = vec4f();
    for (var corner = 0u; corner < corner_count(level); corner++) {
        let at = corner_index(level, cell, corner) + min(vec4u(0u, 1u, 2u, 3u), vec4u(level.channels - 1u));
        let texel = vec4f(load_grids(at.x), load_grids(at.y), load_grids(at.z), load_grids(at.w));
        value += corner_weight(cell, corner) * round_to_half(texel);
    }
    return value;
}
$$ endif
{{ result.declaration }}

$$ macro unit_sum(layer, index, start)
{% for k in range(layer.columns // 4) %}{{ " + " if k }}dot(h{{ index }}_{{ k }}, load_weights({{ start }} + {{ k }}u)){% endfor %}
{%- endmacro %}
fn learned_shader_network({{ model.axes | join(": f32, ") }}: f32) -> {{ result.type }} {
$$ for _ in model.grids
    let grid{{ loop.index0 }} = look_up(level_number({{ loop.index0 }}u), vec3f({{ point | join(", ") }}));
$$ endfor
$$ for name, expression in encoding.definitions
    let {{ name }} = {{ expression }};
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
$$ for statement in result.statements
    {{ statement }};
$$ endfor
}
