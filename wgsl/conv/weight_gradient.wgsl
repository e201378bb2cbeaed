// The gradients of a convolution's weights and biases, or of a transposed one's.
//
// The pixels are dealt into slices, and each slice has its own row of partial gradients for Adam to
// add in order. For one slice, a thread owns {{ tile.rows }} rows of the kernels between one fine channel and {{ tile.channels }}
// coarse ones, in registers. Each pixel that it loads of one tensor serves all it holds of the other.
$$ from "common/loops.wgsl" import each
$$ from "common/storage.wgsl" import table
$$ from "conv/tensor.wgsl" import activation, tensor
$$ set operation, layer = tile.operation, tile.layer
$$ set height, width = operation.kernel
$$ set output = tile.fine if operation.transposed else tile.coarse

{{ tensor("input", 0, "read", tile.coarse if operation.transposed else tile.fine, in_textures) }}
{{ tensor("delta", 1, "read", output, in_textures) }}
{{ table("partials", 2, "write", partial_columns, in_textures) }}
{{ activation("input", before) }}

const SHARES = {{ slices.shares }}u;
var<private> slice: u32;

// With gradients per sample, a slice keeps to one sample, and so to one lane of one sample_group.
fn quad_of(row: u32, height: u32) -> u32 {
    return {{ "slice / SHARES / 4u" if slices.per_sample else "row / height" }};
}

fn own(value: vec4f) -> vec4f {
    return {{ "vec4f(value[slice / SHARES % 4u], vec3f())" if slices.per_sample else "value" }};
}

$$ for name in ("coarse", "fine")
fn {{ name }}(sample_group: u32, channel: u32, y: u32, x: u32) -> vec4f {
$$ if (name == "coarse") == operation.transposed
    let value = own(activate_input(input_at(sample_group, channel, y, x)));
$$ else
    let value = own(delta_at(sample_group, channel, y, x));
$$ endif
$$ if name == "fine" and (operation.padding + operation.output_padding) | max
    // A coordinate below zero has wrapped around.
    return select(vec4f(), value, (y < {{ tile.fine.height }}u) & (x < {{ tile.fine.width }}u));
$$ else
    return value;
$$ endif
}

$$ endfor
fn add_products(sum: f32, a: vec4f, b: vec4f) -> f32 {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

fn sum_weights(thread: u32) {
    let top = thread % {{ height // tile.rows }}u;
    let first = thread / {{ height // tile.rows }}u % {{ tile.blocks }}u * {{ tile.channels }}u;
    let fine_channel = thread / {{ height // tile.rows * tile.blocks }}u;
    let first_coarse = fine_channel / {{ tile.fine_channels }}u * {{ tile.coarse_channels }}u + first;
$$ for c in range(tile.channels)
$$ for r in range(tile.rows)
    {% for k in range(width) %}var sum{{ c }}_{{ r }}_{{ k }} = 0.0; {% endfor %}
$$ endfor
$$ endfor

$$ set runs = tile.coarse.width // tile.run
$$ call each("item", "slice % SHARES", slices.shares, slices.sample_groups * tile.coarse.height * runs)
        let x = item % {{ runs }}u * {{ tile.run }}u;
        let y = item / {{ runs }}u % {{ tile.coarse.height }}u;
        let sample_group = quad_of(item / {{ runs }}u, {{ tile.coarse.height }}u);
        let corner = vec2u(y * {{ operation.stride[0] }}u + top, x * {{ operation.stride[1] }}u) - vec2u{{ operation.padding }};
$$ for r in range(tile.rows)
$$ for offset in tile.offsets
        let fine{{ r }}_{{ offset }} = fine(sample_group, fine_channel, corner[0] + {{ r }}u, corner[1] + {{ offset }}u);
$$ endfor
$$ endfor
$$ for c in range(tile.channels)
$$ for x in range(tile.run)
        let coarse{{ c }}_{{ x }} = coarse(sample_group, first_coarse + {{ c }}u, y, x + {{ x }}u);
$$ endfor
$$ for r in range(tile.rows)
$$ for k in range(width)
$$ for x in range(tile.run)
        sum{{ c }}_{{ r }}_{{ k }} = add_products(sum{{ c }}_{{ r }}_{{ k }}, coarse{{ c }}_{{ x }}, fine{{ r }}_{{ x * operation.stride[1] + k }});
$$ endfor
$$ endfor
$$ endfor
$$ endfor
$$ endcall

$$ for c in range(tile.channels)
    if first + {{ c }}u < {{ tile.coarse_channels }}u {
        let kernel = (first_coarse + {{ c }}u) * {{ tile.fine_channels }}u + fine_channel % {{ tile.fine_channels }}u;
        let at = {{ layer.weight_start // 4 }}u + (kernel * {{ height }}u + top) * {{ layer.vec4_count }}u;
$$ for r in range(tile.rows)
$$ for four in range(layer.vec4_count)
        store_partials(at + {{ r * layer.vec4_count + four }}u, slice, vec4f({% for k in range(4 * four, 4 * four + 4) %}{{ "sum%d_%d_%d" % (c, r, k) if k < width else "0.0" }}, {% endfor %}));
$$ endfor
$$ endfor
    }
$$ endfor
}

fn sum_biases(four: u32) {
    var sums = mat4x4f();
$$ call each("item", "slice % SHARES", slices.shares, slices.sample_groups * output.height * output.width)
        let row = item / {{ output.width }}u;
$$ for k in range([output.channels, 4] | min)
        sums[{{ k }}] += own(delta_at(quad_of(row, {{ output.height }}u), 4u * four + {{ k }}u, row % {{ output.height }}u, item % {{ output.width }}u));
$$ endfor
$$ endcall
    let lanes = transpose(sums);
    let exists = 4u * four + vec4u(0u, 1u, 2u, 3u) < vec4u({{ output.channels }}u);
    store_partials({{ layer.bias_start // 4 }}u + four, slice, select(vec4f(), lanes[0] + lanes[1] + lanes[2] + lanes[3], exists));
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    slice = id.x;
    if slice >= {{ slices.count }}u { return; }
    let thread = id.z * {{ down }}u + id.y;
    if thread >= {{ tile.threads }}u { return; }
    sum_weights(thread);
$$ if operation.has_bias
$$ call each("four", "thread", tile.threads, (output.channels + 3) // 4)
        sum_biases(four);
$$ endcall
$$ endif
}
