$$ from "sources/tracing/parts.wgsl" import head, inner, original, result_type, source with context
// The learned function in the original's place, as wgsl/targets/in_place.jinja has it.
{{ learned }}
var<private> learned_shader_is_exact: bool;
var<private> learned_shader_has_left: bool;

{{ head() }} {
$$ if redraws
    if learned_shader_is_exact { return {{ original() }}; }
    learned_shader_has_left |= !({{ inside }});
$$ else
    if !({{ inside }}) { return {{ original() }}; }
$$ endif
    return {{ call }};
}

{{ source }} {
$$ if redraws
    learned_shader_is_exact = false;
    let color = {{ inner }};
    if !learned_shader_has_left { return color; }
    learned_shader_is_exact = true;
$$ endif
    return {{ inner }};
}
