{#- A tensor is a table of vec4s, each with one number of four samples: a sample_group. Its rows go by sample_group
    and y, and its columns by channel and x.

    What is stored is the pre-activation. Whoever reads it applies the activation, or its slope,
    which saves storing the tensor twice. -#}
$$ from "common/storage.wgsl" import table

$$ macro tensor(name, binding, access, shape, in_texture)
{{ table(name, binding, access, shape.channels * shape.width, in_texture) }}
$$ set place = "channel * %du + x, sample_group * %du + y" % (shape.width, shape.height)
$$ if access == "write"
fn set_{{ name }}(sample_group: u32, channel: u32, y: u32, x: u32, value: vec4f) {
    store_{{ name }}({{ place }}, value);
}
$$ else
fn {{ name }}_at(sample_group: u32, channel: u32, y: u32, x: u32) -> vec4f {
    return load_{{ name }}({{ place }});
}
$$ endif
$$ endmacro

{#- Declares activate_NAME(z) and slope_of_NAME(z). -#}
$$ macro activation(name, of)
fn activate_{{ name }}(z: vec4f) -> vec4f {
$$ if of.kind == "sigmoid"
    // The exponent is never positive, so nothing overflows, and small results keep their digits.
    let small = exp(-abs(z));
    return select(small, vec4f(1.0), z >= vec4f()) / (1.0 + small);
$$ elif of.kind == "relu"
    return max(z, vec4f());
$$ elif of.kind == "leaky-relu"
    return max(z, {{ of.negative_slope }} * z);
$$ else
    return z;
$$ endif
}

fn slope_of_{{ name }}(z: vec4f) -> vec4f {
$$ if of.kind == "sigmoid"
    let small = exp(-abs(z));
    return small / ((1.0 + small) * (1.0 + small));
$$ elif of.kind == "identity"
    return vec4f(1.0);
$$ else
    return select(vec4f({{ of.negative_slope }}), vec4f(1.0), z > vec4f());
$$ endif
}
$$ endmacro
