{#- A program's passes as fragment shaders, of which a macro picks one. -#}
$$ from "codegen/filter_input.jinja" import filter_input
{% for line in header %}//{{ " " + line if line }}
{% endfor %}
#ifndef {{ name }}_PASS
#error Define {{ name }}_PASS as a number from 0 to {{ passes[-1].number }}.
#endif

precision highp float;
precision highp int;

uniform highp sampler2D {{ name }}_input;
$$ for number in range(features)
uniform highp sampler2D {{ name }}_features{{ number }};
$$ endfor
{{ "" }}
{{ filter_input(language, name, base) }}
$$ for pass in passes
#if {{ name }}_PASS == {{ pass.number }}
$$ for number in range(pass.results | length)
layout(location = {{ number }}) out vec4 {{ name }}_target{{ number }};
$$ endfor

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
$$ if loop.last
#ifdef {{ name }}_BOTTOM_UP
  at.y = {{ scale }} * textureSize({{ name }}_input, 0).y - 1 - at.y;
#endif
$$ endif
$$ for line in language.lines(pass.body, name)
{{ line }}
$$ endfor
$$ for result in pass.results
  {{ name }}_target{{ loop.index0 }} = {{ result }};
$$ endfor
$$ if loop.last
#ifdef {{ name }}_RESULT
  {{ name }}_target0 = {{ name }}_RESULT({{ name }}_target0);
#endif
$$ endif
}
#endif
{{ "" if loop.last else "\n" }}
{%- endfor %}
