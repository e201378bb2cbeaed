{#- Column n has the four bytes of the nth of `names`, which even a frame of FP16 holds exactly. -#}
{{ scene }}

fn learned_shader_source(learned_shader_place: vec2f, learned_shader_size: vec2f, learned_shader_parameter: f32) -> vec4f {
$$ for statement in statements
    {{ statement }}
$$ endfor
    var learned_shader_values: array<f32, {{ names | length }}>;
$$ for name in names
    learned_shader_values[{{ loop.index0 }}] = f32({{ name }});
$$ endfor
    let learned_shader_bits = bitcast<u32>(learned_shader_values[u32(learned_shader_place.x)]);
    return vec4f((vec4u(learned_shader_bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
}
$$ if not has_resolution

var<private> resolution: vec2f;
$$ endif
