#version 300 es
precision highp float;

{{ function }}
{% include "export/picture.glsl" %}
uniform float {{ name }}_parameter;
in vec2 uv;
out vec4 fragColor;

void main() {
  fragColor = {{ name }}_picture(uv, {{ name }}_parameter);
}
