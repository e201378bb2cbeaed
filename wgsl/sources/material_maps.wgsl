// A material's own maps, in the place of a network that has learned them.
$$ for target in range(signature.targets)
@group(0) @binding({{ 1 + target }}) var map_texture{{ target }}: texture_2d<f32>;
$$ endfor
@group(0) @binding({{ 1 + signature.targets }}) var map_sampler: sampler;
{{ declarations | join }}

fn learned_shader_network({{ signature.coordinates | join(": f32, ") }}: f32) -> {{ result_type }} {
$$ for target in range(signature.targets)
  let maps{{ target }} = textureSample(map_texture{{ target }}, map_sampler, vec2f(x, y) * 0.5 + 0.5);
$$ endfor
$$ for line in ending
{{ line }}
$$ endfor
}
