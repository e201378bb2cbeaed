// Two small kernels, in which a thread owns one vec4. One is the backward pass of mean pooling,
// which spreads each mean's gradient over the pixels. The other applies the last layer's
// activation, since no later layer is there to do it.
$$ from "conv/tensor.wgsl" import activation, tensor

{{ tensor("result", 0, "write", shape, in_textures) }}
{{ tensor("source", 1, "read", shape._replace(height=1, width=1) if unpools else shape, in_textures) }}
{{ activation("input", before) }}
$$ if unpools and before.kind != "identity"
{{ tensor("input", 2, "read", shape, in_textures) }}
$$ endif

const PIXELS = RESULT_WIDTH * RESULT_HEIGHT;

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= {{ items }}u { return; }
    let x = id.x % RESULT_WIDTH;
    let y = id.x / RESULT_WIDTH % RESULT_HEIGHT;
    let sample_group = id.x / PIXELS;
    let channel = id.y;
    $$ if unpools
        var value = source_at(sample_group, channel, 0u, 0u) / f32(PIXELS);
        $$ if before.kind != "identity"
            value *= slope_of_input(input_at(sample_group, channel, y, x));
        $$ endif
    $$ else
        let value = activate_input(source_at(sample_group, channel, y, x));
    $$ endif
    set_result(sample_group, channel, y, x, value);
}
