{#- The user's text comes first, so that the compiler's line numbers are the file's. A function has
    a `call`, in the place of the scene's. -#}
$$ set declares = not (call and has_resolution)
{{ scene }}

fn learned_shader_source(learned_shader_place: vec2f, learned_shader_size: vec2f, learned_shader_parameter: f32) -> vec4f {
$$ if declares
    resolution = learned_shader_size;
$$ endif
$$ for statement in statements
    {{ statement }}
$$ endfor
$$ if call
    return vec4f({{ call }});
$$ else
    return scene(learned_shader_place / learned_shader_size * 2.0 - 1.0, learned_shader_parameter);
$$ endif
}
$$ if declares

// After the function, which cannot be taken for the rest of a scene that was left open.
var<private> resolution: vec2f;
$$ endif
