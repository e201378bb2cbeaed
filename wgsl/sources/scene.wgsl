{#- The user's text comes first, so that the compiler's line numbers are the file's. -#}
{{ scene }}

fn learned_shader_source(position: vec2f, size: vec2f, parameter: f32) -> vec4f {
    resolution = size;
    return scene(position / size * 2.0 - 1.0, parameter);
}

// After the function, which cannot be taken for the rest of a scene that was left open.
var<private> resolution: vec2f;
