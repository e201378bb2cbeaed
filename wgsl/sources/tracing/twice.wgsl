$$ from "sources/tracing/parts.wgsl" import head, inner, original, result_type, source with context
// Does the function's work twice, and draws the same picture.
var<private> learned_shader_zero: f32;

{{ head() }} {
    let learned_shader_again = learned_shader_original({% for each in nudged %}{{ each }}, {% endfor %});
    return {{ original() }} + min(abs(learned_shader_again), {{ result_type }}(learned_shader_zero));
}

{{ source }} {
    learned_shader_zero = min(learned_shader_b.x, 0.0);
    return {{ inner }};
}
