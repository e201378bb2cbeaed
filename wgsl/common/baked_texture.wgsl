// Stands in for a network: one filtered read of a plain texture over x, y and t.
@group(0) @binding(1) var baked: texture_{{ dimensions }}d<f32>;
@group(0) @binding(2) var baked_sampler: sampler;

fn learned_shader_network(x: f32, y: f32, t: f32) -> {{ type }} {
    let place = vec3f(x, y, t) * 0.5 + 0.5;
    let texel = textureSampleLevel(baked, baked_sampler, place.{{ "xyz"[:dimensions] }}, 0.0);
    return mix({{ type }}({{ low | join(", ") }}), {{ type }}({{ high | join(", ") }}), texel.{{ "xyzw"[:low | length] }});
}
