shader_type spatial;
render_mode diffuse_burley, specular_schlick_ggx{{ ", depth_prepass_alpha" if "opacity" in maps }};

$$ include "targets/godot_uniforms.gdshader"
uniform vec2 uv_scale = vec2(1.0, 1.0);
uniform vec2 uv_offset = vec2(0.0, 0.0);
// Leave this as it is. Godot darkens it wherever it wants colours to be linear.
uniform vec4 mid_grey : source_color = vec4(0.5, 0.5, 0.5, 1.0);

{{ code }}
vec3 {{ name }}_output(vec3 in_color) {
  vec3 in_linear = mix(in_color / 12.92, pow((in_color + 0.055) / 1.055, vec3(2.4)), step(0.04045, in_color));
  return mid_grey.r < 0.35 ? in_linear : in_color;
}

void fragment() {
$$ for role, size in maps.items()
  {{ "vec3" if size == 3 else "float" }} {{ role }};
$$ endfor
  {{ name }}_maps(UV * uv_scale + uv_offset
{%- for uniform in shader.uniforms %}, {{ "float(%s)" % uniform.name if uniform.type in ("int", "bool") else uniform.name }}{% endfor -%}
  , {{ maps | join(", ") }});
$$ set built_ins = {"color": "ALBEDO", "opacity": "ALPHA", "normal": "NORMAL_MAP", "roughness": "ROUGHNESS", "metalness": "METALLIC", "occlusion": "AO", "emission": "EMISSION"}
$$ for role in maps if role in built_ins
  {{ built_ins[role] }} = {{ "%s_output(%s)" % (name, role) if role in ("color", "emission") else role }};
$$ endfor
}
