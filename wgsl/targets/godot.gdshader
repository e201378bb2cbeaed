shader_type {{ kind }};
$$ if modes
render_mode {{ modes | join(", ") }};
$$ elif kind == "spatial"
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
$$ set is_linear = "mid_grey.r < 0.35" if version == 4 else "!OUTPUT_IS_SRGB" if kind == "spatial" else "false"
$$ if shader.kept | selectattr("is_color") | list
// A colour's number as it was set, before Godot converted it.
float {{ name }}_as_set(float in_value, bool in_linear) {
  float in_curved = in_value < 0.0031308 ? 12.92 * in_value : 1.055 * pow(in_value, 1.0 / 2.4) - 0.055;
  return in_linear ? in_curved : in_value;
}

$$ endif
{#- After the functions, because Godot refuses a later variable with the name of a uniform. -#}
{% for line in declarations %}{{ line }}
{{ "\n" if loop.last }}{% endfor -%}
{% set picture = name + "_found" if original else "picture" -%}
void {{ "sky" if kind == "sky" else "fragment" }}() {
  vec4 {{ picture }} = {{ name }}_picture(
    {{ "EYEDIR" if kind == "sky" else "(CAMERA_MATRIX * vec4(VERTEX, 0.0)).xyz" if shader.is_sky else host.xy(host.uv) if not (original and original.is_on_screen) else host.xy("SCREEN_UV" if version == 4 else "vec2(SCREEN_UV.x, 1.0 - SCREEN_UV.y)") }}
{%- for uniform in shader.uniforms %},
$$ if uniform.type == "map"
    texture({{ uniform.name }}, {{ host.uv }}).{{ "xyzw"[:uniform.size] }}
{%- elif uniform == shader.light and version == 4 %}    LIGHT0_ENABLED ? LIGHT0_DIRECTION : vec3({{ uniform.start | map("round", 6) | map("float") | join(", ") }})
{%- elif uniform.kept %}
{%- set value = uniform.kept.name + uniform.axis %}    {{ "%s_as_set(%s, %s)" % (name, value, is_linear) if uniform.kept.is_color and uniform.axis != ".w" else value if uniform.kept.kind == "float" else "float(%s)" % value }}
{%- elif uniform.name == shader.plays and reads_time %}    {{ uniform.name }} + {{ "%s_fitted(%s, time_rollover)" % (name, speed) if shader.cycle else speed }} * {{ host.seconds }}
{%- else %}    {{ "float(%s)" % uniform.name if uniform.type in ("int", "bool") else uniform.name }}
{%- endif %}
{%- endfor %}
  );
$$ set color = "%s_output(%s.rgb, %s)" % (name, picture, is_linear)
$$ if kind == "spatial"
  ALBEDO = {{ color }};
$$ if signature.alpha and not shader.is_sky
  ALPHA = clamp({{ picture }}.a, 0.0, 1.0);
$$ if original and original.is_cut_out
  ALPHA_SCISSOR{{ "_THRESHOLD" if version == 4 }} = 0.5;
$$ endif
$$ endif
$$ elif shader.is_sky
  COLOR = {{ color }};
$$ else
  COLOR = vec4({{ color }}, clamp({{ picture }}.a, 0.0, 1.0));
$$ endif
}
