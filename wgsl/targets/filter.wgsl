{#- A filter as one fragment shader for each layer. This is the WGSL export, and what the library draws
    with: then it has one pass, which may convert sRGB, and whose weights may be live. -#}
$$ from "targets/filter_input.jinja" import filter_input
$$ from "conv/live.wgsl" import live_layer, live_weights
{% for line in header %}//{{ " " + line if line }}
{% endfor %}
@group(0) @binding(0) var {{ name }}_input: texture_2d<f32>;
$$ for number in range(features)
@group(0) @binding({{ 1 + number }}) var {{ name }}_features{{ number }}: texture_2d<f32>;
$$ endfor
$$ if live
{{ live_weights(1 + features, model, live.in_textures) }}
$$ endif
$$ if encodes or decodes
$$ include "common/srgb.wgsl"
$$ endif
{{ "" }}
@vertex
fn {{ name }}_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

{{ filter_input(language, name, model.scale, "true" if encodes else none) }}
$$ for pass in passes
struct {{ name }}_targets{{ pass.number }} {
$$ for number in range(pass.targets)
  @location({{ number }}) target{{ number }}: vec4f,
$$ endfor
}

@fragment
fn {{ name }}_pass{{ pass.number }}(@builtin(position) position: vec4f) -> {{ name }}_targets{{ pass.number }} {
  let at = vec2i(position.xy);
$$ if live
{{ live_layer(pass) }}
$$ else
$$ for statement in pass.statements
  {{ statement }};
$$ endfor
$$ endif
$$ if decodes
  // The target encodes what it is given, and these numbers are encoded already.
  let result = {{ pass.results[0] }};
  return {{ name }}_targets{{ pass.number }}(vec4f(srgb_to_linear(result.rgb), result.a));
$$ else
  return {{ name }}_targets{{ pass.number }}({{ pass.results | join(", ") }});
$$ endif
}
{{ "" if loop.last else "\n" }}
{%- endfor %}
