{#- The user's text comes first, so that the compiler's line numbers are the file's. -#}
{{ scene }}

var<private> resolution: vec2f;

fn learned_shader_source(position: vec2f, size: vec2f, parameter: f32) -> vec4f {
    resolution = size;
    return scene(position / size * 2.0 - 1.0, parameter);
}
