{% macro uniforms() %}{% for uniform in shader.uniforms %}, float{{ uniform.size if uniform.size > 1 }} in_{{ uniform.name }}{% endfor %}{% endmacro -%}
{% macro passed() %}{% for uniform in shader.uniforms %}, in_{{ uniform.name }}{% endfor %}{% endmacro -%}
#ifndef {{ name }}_included
#define {{ name }}_included

{{ code }}
float3 {{ name }}_light(float3 color) {
#ifdef UNITY_COLORSPACE_GAMMA
  return color;
#else
  return lerp(color / 12.92, pow(abs(color + 0.055) / 1.055, 2.4), step(0.04045, color));
#endif
}

// The maps at one of Unity's UVs. Colours are in the project's own colour space, and the normal is a
// vector in tangent space.
{{ name }}_result {{ name }}_surface(float2 uv{{ uniforms() }}{% for grid in grids %}, Texture2D {{ grid }}{% endfor %}, SamplerState in_sampler) {
  {{ name }}_result maps = {{ name }}_maps(float2(uv.x, 1.0 - uv.y){{ passed() }}, {{ grids | join(", ") }}, in_sampler);
$$ for role in ("color", "emission") if role in maps
  maps.{{ role }} = {{ name }}_light(maps.{{ role }});
$$ endfor
$$ if "normal" in maps
  maps.normal = normalize(2.0 * maps.normal - 1.0);
$$ endif
  return maps;
}

#ifndef {{ name }}_WITHOUT_GRAPH
// For a Custom Function node in Shader Graph: type File, name {{ name }}, precision Single,
// with these inputs and outputs in this order. Smoothness is 1 - roughness.
void {{ name }}_float(float2 uv{{ uniforms() }}{% for _ in grids %}, UnityTexture2D in_grid{{ loop.index0 }}{% endfor %}{% for role, size in maps.items() %}, out float{{ size if size > 1 }} {{ role }}{% endfor %}) {
  {{ name }}_result maps = {{ name }}_surface(uv{{ passed() }}{% for _ in grids %}, in_grid{{ loop.index0 }}.tex{% endfor %}, in_grid0.samplerstate);
$$ for role in maps
  {{ role }} = maps.{{ role }};
$$ endfor
}
#endif

#endif
