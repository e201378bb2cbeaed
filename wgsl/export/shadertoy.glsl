{{ function }}
{% include "export/picture.glsl" %}
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  // Crosses the range in {{ "%g" % seconds }} seconds.
  float parameter = {{ low }} + {{ speed }} * iTime;
  fragColor = {{ name }}_picture(fragCoord / iResolution.xy, parameter);
}
