// A thread owns one vec4. It activates a chain's last tensor, which no later layer will; or it
// spreads a mean's gradient back over the pixels.
$$ from "conv/tensor.wgsl" import activation, tensor

{{ tensor("result", 0, "write", shape, in_textures) }}
{{ tensor("source", 1, "read", shape._replace(height=1, width=1) if unpools else shape, in_textures) }}
{{ activation("input", before) }}
$$ if unpools and before.kind != "identity"
{{ tensor("input", 2, "read", shape, in_textures) }}
$$ endif

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= {{ items }}u { return; }
    let x = id.x % {{ shape.width }}u;
    let y = id.x / {{ shape.width }}u % {{ shape.height }}u;
    let sample_group = id.x / {{ shape.width * shape.height }}u;
$$ if unpools
    var value = source_at(sample_group, id.y, 0u, 0u) / {{ shape.height * shape.width }}.0;
$$ if before.kind != "identity"
    value *= slope_of_input(input_at(sample_group, id.y, y, x));
$$ endif
$$ else
    let value = activate_input(source_at(sample_group, id.y, y, x));
$$ endif
    set_result(sample_group, id.y, y, x, value);
}
