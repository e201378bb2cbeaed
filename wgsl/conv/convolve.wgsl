// A convolution or a transposed one, forwards, or backwards to its input's gradient.
//
// A thread owns a run of {{ tile.run }} pixels in {{ tile.channels }} channels of four samples, and sums them in registers. It
// takes {{ tile.rows_at_once }} rows of one source channel at a time, so each pixel that it loads serves all its channels,
// and each weight all its pixels. The sums go by channel, row and column, whatever the tile.
$$ from "common/loops.wgsl" import each
$$ from "common/storage.wgsl" import row
$$ from "conv/tensor.wgsl" import activation, tensor
$$ set operation, layer = tile.operation, tile.layer

{{ row("weights", 0, "read", 0, in_textures) }}
{{ tensor("source", 1, "read", tile.source, in_textures) }}
{{ tensor("result", 2, "write", tile.result, in_textures) }}
{{ activation("input", before) }}
$$ if tile.backward and before.kind != "identity"
{{ tensor("input", 3, "read", tile.result, in_textures) }}
$$ endif

// A coordinate below zero has wrapped around, and so fails the same test as one that is too large.
fn fetch(sample_group: u32, channel: u32, y: u32, x: u32, has_row: bool) -> vec4f {
    let stored = source_at(sample_group, channel, y, x);
    let value = {{ "stored" if tile.backward else "activate_input(stored)" }};
$$ if tile.is_padded
    return select(vec4f(), value, has_row & (x < {{ tile.source.width }}u));
$$ else
    return value;
$$ endif
}

fn start(channel: u32) -> vec4f {
$$ if operation.has_bias and not tile.backward
    return vec4f(load_weights({{ layer.bias_start // 4 }}u + channel / 4u)[channel % 4u]);
$$ else
    return vec4f();
$$ endif
}

fn finish(sample_group: u32, channel: u32, y: u32, x: u32, sum: vec4f) {
$$ if tile.backward and before.kind != "identity"
    set_result(sample_group, channel, y, x, sum * slope_of_input(input_at(sample_group, channel, y, x)));
$$ else
    set_result(sample_group, channel, y, x, sum);
$$ endif
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= {{ tile.items }}u { return; }
    let run = id.x % {{ tile.runs }}u;
    let y = id.x / {{ tile.runs }}u % {{ tile.result.height }}u;
    let sample_group = id.x / {{ tile.runs * tile.result.height }}u;
    let group = id.y / {{ tile.blocks }}u;
    let first = id.y % {{ tile.blocks }}u * {{ tile.channels }}u;
    let first_channel = group * {{ tile.results }}u + first;

$$ for c in range(tile.channels)
    let start{{ c }} = start(first_channel + {{ c }}u);
$$ for x in range(tile.run)
    var sum{{ c }}_{{ x }} = start{{ c }};
$$ endfor
$$ endfor
$$ set rows = tile.rows_at_once
$$ call each("term", "0u", rows, tile.sources * tile.rows)
        let channel = term / {{ tile.rows }}u;
        let kernel = group * {{ tile.sources * tile.results }}u + first * {{ tile.kernel_steps[0] }}u + channel * {{ tile.kernel_steps[1] }}u;
$$ set row_step = operation.stride[0] if tile.spreads else 1
$$ if tile.spreads
        let reach = y + {{ operation.padding[0] }}u;
        let kernel_row = reach % {{ row_step }}u + term % {{ tile.rows }}u * {{ row_step }}u;
        let source_y = reach / {{ row_step }}u - term % {{ tile.rows }}u;
$$ else
        let kernel_row = term % {{ tile.rows }}u;
        let source_y = y * {{ operation.stride[0] }}u + kernel_row - {{ operation.padding[0] }}u;
$$ endif
$$ for r in range(rows)
        let y{{ r }} = source_y {{ "-" if tile.spreads else "+" }} {{ r }}u;
        let has_row{{ r }} = (kernel_row + {{ r * row_step }}u < {{ operation.kernel[0] }}u) & (y{{ r }} < {{ tile.source.height }}u);
$$ for offset in tile.offsets
        let value{{ r }}_{{ loop.index0 }} = fetch(sample_group, group * {{ tile.sources }}u + channel, y{{ r }}, run * {{ tile.advance }}u {{ "-" if offset < 0 else "+" }} {{ offset | abs }}u, has_row{{ r }});
$$ endfor
$$ endfor
        let at = {{ layer.weight_start // 4 }}u + (kernel * {{ operation.kernel[0] }}u + kernel_row) * {{ layer.vec4_count }}u;
$$ for c in range(tile.channels)
$$ for r in range(rows)
$$ for four in range(layer.vec4_count)
        let weights{{ c }}_{{ r }}_{{ four }} = load_weights(at + {{ (c * tile.kernel_steps[0] * operation.kernel[0] + r * row_step) * layer.vec4_count + four }}u);
$$ endfor
$$ for x, k, offset in tile.taps
        sum{{ c }}_{{ x }} = fma(value{{ r }}_{{ tile.offsets.index(offset) }}, vec4f(weights{{ c }}_{{ r }}_{{ k // 4 }}[{{ k % 4 }}]), sum{{ c }}_{{ x }});
$$ endfor
$$ endfor
$$ endfor
$$ endcall

$$ for c in range(tile.channels)
$$ for x in range(tile.run)
    if (first + {{ c }}u < {{ tile.results }}u) & (run * {{ tile.run }}u + {{ x }}u < {{ tile.result.width }}u) {
        finish(sample_group, first_channel + {{ c }}u, y, run * {{ tile.run }}u + {{ x }}u, sum{{ c }}_{{ x }});
    }
$$ endfor
$$ endfor
}
