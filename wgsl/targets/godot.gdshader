shader_type {{ kind }};
$$ if kind == "spatial"
render_mode unshaded{{ ", cull_disabled, depth_draw_never" if shader.is_sky }};
$$ endif

$$ include "targets/godot_uniforms.gdshader"
$$ if shader.plays
// What each second adds to {{ shader.plays }}. At 0, that alone says where it is.
uniform float {{ speed }} = {{ literal(shader.speed) }};
$$ endif
$$ if shader.cycle
// The project's setting time_rollover_secs: when TIME starts again from 0.
uniform float time_rollover = 3600.0;
$$ endif
$$ if version == 4
// Leave this as it is. Godot darkens it wherever it wants colours to be linear.
uniform vec4 mid_grey : source_color = vec4(0.5, 0.5, 0.5, 1.0);
$$ endif

{{ code }}
vec3 {{ name }}_output(vec3 in_color, bool in_linear) {
  vec3 in_range = max(in_color, vec3(0.0));
$$ if signature.color_space == "linear"
  if (in_linear) {
    return in_range;
  }
  return mix(12.92 * in_range, 1.055 * pow(in_range, vec3(1.0 / 2.4)) - vec3(0.055), step(vec3(0.0031308), in_range));
$$ else
  if (in_linear) {
    return mix(in_range / 12.92, pow((in_range + vec3(0.055)) / 1.055, vec3(2.4)), step(vec3(0.04045), in_range));
  }
  return in_range;
$$ endif
}

$$ if shader.cycle
// The nearest speed that fits a whole number of cycles before the rollover, so that nothing jumps.
float {{ name }}_fitted(float in_speed, float in_seconds) {
  float in_cycles = floor(in_speed * in_seconds / {{ literal(shader.cycle) }} + 0.5);
  return in_cycles == 0.0 ? in_speed : in_cycles * {{ literal(shader.cycle) }} / in_seconds;
}

$$ endif
void {{ "sky" if kind == "sky" else "fragment" }}() {
  vec4 picture = {{ name }}_picture(
    {{ "EYEDIR" if kind == "sky" else "(CAMERA_MATRIX * vec4(VERTEX, 0.0)).xyz" if shader.is_sky else host.xy(host.uv) }}
{%- for uniform in shader.uniforms %},
$$ if uniform.type == "map"
    texture({{ uniform.name }}, {{ host.uv }}).{{ "xyzw"[:uniform.size] }}
{%- elif uniform.name == shader.plays and reads_time %}    {{ uniform.name }} + {{ "%s_fitted(%s, time_rollover)" % (name, speed) if shader.cycle else speed }} * {{ host.seconds }}
{%- else %}    {{ "float(%s)" % uniform.name if uniform.type in ("int", "bool") else uniform.name }}
{%- endif %}
{%- endfor %}
  );
$$ set color = "%s_output(picture.rgb, %s)" % (name, "mid_grey.r < 0.35" if version == 4 else "!OUTPUT_IS_SRGB" if kind == "spatial" else "false")
$$ if kind == "spatial"
  ALBEDO = {{ color }};
$$ if signature.alpha and not shader.is_sky
  ALPHA = clamp(picture.a, 0.0, 1.0);
$$ endif
$$ elif shader.is_sky
  COLOR = {{ color }};
$$ else
  COLOR = vec4({{ color }}, clamp(picture.a, 0.0, 1.0));
$$ endif
}
