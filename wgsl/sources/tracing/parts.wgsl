{#- What every wrapper of a function needs. The shader's own two are now learned_shader_original and
    learned_shader_inner. -#}
{% set result_type = "f32" if outputs == 1 else "vec%df" % outputs -%}
{% macro head() %}fn {{ site.code }}({% for name, type in site.parameters %}{{ name }}: {{ type }}, {% endfor %}) -> {{ result_type }}{% endmacro -%}
{% macro original() %}learned_shader_original({% for name, _ in site.parameters %}{{ name }}, {% endfor %}){% endmacro -%}
{% set source = "fn learned_shader_source(learned_shader_a: vec2f, learned_shader_b: vec2f, learned_shader_c: f32) -> vec4f" -%}
{% set inner = "learned_shader_inner(learned_shader_a, learned_shader_b, learned_shader_c)" -%}
