shader_type {{ kind }};
$$ if kind == "spatial"
render_mode unshaded{{ ", cull_disabled, depth_draw_never" if hosted.is_sky }};
$$ endif

$$ for knob in hosted.knobs
$$ if knob.type == "map"
uniform sampler2D {{ knob.name }};
$$ elif knob.type == "direction"
uniform vec3 {{ knob.name }} = vec3({{ knob.start | map("round", 6) | map("float") | join(", ") }});
$$ elif knob.type == "bool"
uniform bool {{ knob.name }} = {{ "true" if knob.start[0] else "false" }};
$$ elif knob.type == "int"
uniform int {{ knob.name }} : hint_range({{ knob.low | int }}, {{ knob.high | int }}) = {{ knob.start[0] | int }};
$$ else
uniform float {{ knob.name }} : hint_range({{ literal(knob.low) }}, {{ literal(knob.high) }}, {{ literal((knob.high - knob.low) / 1000) }}) = {{ literal(knob.start[0]) }};
$$ endif
$$ endfor
$$ if hosted.plays
// What each second adds to {{ hosted.plays }}. At 0, that alone says where it is.
uniform float {{ speed }} = {{ literal(hosted.speed) }};
$$ endif
$$ if hosted.cycle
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

$$ if hosted.cycle
// The nearest speed that fits a whole number of cycles before the rollover, so that nothing jumps.
float {{ name }}_fitted(float in_speed, float in_seconds) {
  float in_cycles = floor(in_speed * in_seconds / {{ literal(hosted.cycle) }} + 0.5);
  return in_cycles == 0.0 ? in_speed : in_cycles * {{ literal(hosted.cycle) }} / in_seconds;
}

$$ endif
void {{ "sky" if kind == "sky" else "fragment" }}() {
  vec4 picture = {{ name }}_picture(
    {{ "EYEDIR" if kind == "sky" else "(CAMERA_MATRIX * vec4(VERTEX, 0.0)).xyz" if hosted.is_sky else "2.0 * UV - vec2(1.0)" }}
{%- for knob in hosted.knobs %},
$$ if knob.type == "map"
    texture({{ knob.name }}, UV).{{ "xyzw"[:knob.size] }}
{%- elif knob.name == hosted.plays and reads_time %}    {{ knob.name }} + {{ "%s_fitted(%s, time_rollover)" % (name, speed) if hosted.cycle else speed }} * TIME
{%- else %}    {{ "float(%s)" % knob.name if knob.type in ("int", "bool") else knob.name }}
{%- endif %}
{%- endfor %}
  );
$$ set color = "%s_output(picture.rgb, %s)" % (name, "mid_grey.r < 0.35" if version == 4 else "!OUTPUT_IS_SRGB" if kind == "spatial" else "false")
$$ if kind == "spatial"
  ALBEDO = {{ color }};
$$ if signature.alpha and not hosted.is_sky
  ALPHA = clamp(picture.a, 0.0, 1.0);
$$ endif
$$ elif hosted.is_sky
  COLOR = {{ color }};
$$ else
  COLOR = vec4({{ color }}, clamp(picture.a, 0.0, 1.0));
$$ endif
}
