// The network with its weights as literals, so that drawing it loads nothing.
fn learned_shader_network(x: f32, y: f32, t: f32) -> vec3f {
$$ for name, expression in encoding.definitions
    let {{ name }} = {{ expression }};
$$ endfor
$$ for block in blocks
$$ set vec = "vec%df" % (block.bias | length)

    var {{ block.name }} = {{ vec }}({{ block.bias | join(", ") }});
$$ for input, weights in block.terms
    {{ block.name }} = fma({{ vec }}({{ input }}), {{ vec }}({{ weights | join(", ") }}), {{ block.name }});
$$ endfor
$$ if block.relu
    {{ block.name }} = max({{ block.name }}, vec4f(0.0));
$$ endif
$$ endfor
    return {{ blocks[-1].name }};
}
