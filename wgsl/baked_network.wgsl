// The network with its weights as literals, so that drawing it loads nothing.
fn learned_shader_network(x: f32, y: f32, t: f32) -> vec3f {
$$ for name, expression in encoding.definitions
    let {{ name }} = {{ expression }};
$$ endfor
$$ for block in blocks

    var {{ block.name }} = vec{{ block.bias | length }}f({{ block.bias | join(", ") }});
$$ for input, weights in block.terms
    {{ block.name }} += {{ input }} * vec{{ weights | length }}f({{ weights | join(", ") }});
$$ endfor
$$ if block.relu
    {{ block.name }} = max({{ block.name }}, vec4f(0.0));
$$ endif
$$ endfor
    return {{ blocks[-1].name }};
}
