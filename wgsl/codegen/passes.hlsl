{#- A program's passes, with an entry point for each. -#}
$$ from "codegen/filter_input.jinja" import filter_input
{% for line in header %}//{{ " " + line if line }}
{% endfor %}
Texture2D<float4> {{ name }}_input : register(t0);
$$ for number in range(features)
Texture2D<float4> {{ name }}_features{{ number }} : register(t{{ 1 + number }});
$$ endfor

int2 {{ name }}_input_size() {
  uint width, height;
  {{ name }}_input.GetDimensions(width, height);
  return int2(width, height);
}

float4 {{ name }}_vertex(uint index : SV_VertexID) : SV_Position {
  return float4(float(index & 1u) * 4.0 - 1.0, 1.0 - float(index >> 1u) * 4.0, 0.0, 1.0);
}

{{ filter_input(language, name, base) }}
$$ for pass in passes
struct {{ name }}_targets{{ pass.number }} {
$$ for _ in pass.results
  float4 target{{ loop.index0 }} : SV_Target{{ loop.index0 }};
$$ endfor
};

{{ name }}_targets{{ pass.number }} {{ name }}_pass{{ pass.number }}(float4 position : SV_Position) {
  int2 at = int2(position.xy);
$$ for line in language.lines(pass.body, name)
{{ line }}
$$ endfor
  {{ name }}_targets{{ pass.number }} targets;
$$ for result in pass.results
  targets.target{{ loop.index0 }} = {{ language.expression(result) }};
$$ endfor
  return targets;
}
{{ "" if loop.last else "\n" }}
{%- endfor %}
