{{ function }}
$$ for slider, control in sliders.items()
const float {{ slider }} = {{ literal(control.start) }}; // {{ comment_text(control.label) }}: {{ "%g" % control.low }} to {{ "%g" % control.high }}
$$ endfor
{% include "targets/picture.glsl" %}
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  // Crosses the range in {{ "%g" % seconds }} seconds.
  float parameter = {{ low }} + {{ speed }} * iTime;
$$ if looks_around
  // Drag to look around.
  vec2 turn = iMouse.x > 0.0 ? (iMouse.xy / iResolution.xy - 0.5) * vec2(6.283, 3.141) : vec2(0.0, 0.3);
  vec3 view = vec3(turn, iResolution.x / iResolution.y);
  fragColor = {{ name }}_picture(fragCoord / iResolution.xy, parameter, view);
$$ else
  fragColor = {{ name }}_picture(fragCoord / iResolution.xy, parameter);
$$ endif
}
