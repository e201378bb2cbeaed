{#- The colour for a pixel of a y-up canvas that shows its numbers as they are. -#}
vec4 {{ name }}_picture(vec2 uv, float parameter) {
  vec3 color = clamp({{ name }}(vec2(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y), parameter), 0.0, 1.0);
$$ if color_space == "linear"
  // The model's numbers are linear, and the screen's are sRGB.
  color = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
$$ endif
  return vec4(color, 1.0);
}
