$$ from "sources/tracing/parts.wgsl" import head, inner, original, result_type, source with context
// Records one call in each pixel, and nudges its result. A pixel's first point has the call's number,
// the nudge, and whether to give its own colour. The second has that colour, and the third says which
// four of the recorded numbers to give.
var<private> learned_shader_calls: f32;
var<private> learned_shader_seen: array<f32, {{ 1 + numbers | length + outputs }}>;

{{ head() }} {
    var learned_shader_result = {{ original() }};
    if learned_shader_calls == learned_shader_point[0].x {
$$ for code in numbers
        learned_shader_seen[{{ loop.index }}] = f32({{ code }});
$$ endfor
$$ for at in range(outputs)
        learned_shader_seen[{{ 1 + numbers | length + at }}] = learned_shader_result{{ "[%d]" % at if outputs > 1 }};
$$ endfor
        learned_shader_result += learned_shader_point[0].y;
    }
    learned_shader_calls += 1.0;
    return learned_shader_result;
}

{{ source }} {
    let drawn = {{ inner }};
    // Roughly as a screen shows it.
    let light = max(drawn.rgb, vec3f());
    var shown = {{ "sqrt(light / (1.0 + light))" if is_light else "saturate(light)" }};
$$ if has_alpha
    shown = mix(vec3f(0.25, 0.5, 0.75), shown, saturate(drawn.a));
$$ endif
    learned_shader_seen[0] = distance(shown, learned_shader_point[1].rgb);
    let at = vec4u(learned_shader_point[2]);
    let seen = vec4f(learned_shader_seen[at.x], learned_shader_seen[at.y], learned_shader_seen[at.z], learned_shader_seen[at.w]);
    return select(seen, vec4f(shown, learned_shader_calls), learned_shader_point[0].z > 0.0);
}
