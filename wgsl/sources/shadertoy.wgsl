{#- A translated Shadertoy shader, with its inputs set as the site sets them. -#}
diagnostic(off, derivative_uniformity);
{{ translation.code }}

$$ include "sources/glsl.wgsl"

fn learned_shader_source(position: vec2f, size: vec2f, parameter: f32) -> vec4f {
$$ if not for_fxc
    glsl_zero = min(size.x, 0.0);
$$ endif
    uniform_gl_FragCoord = vec4f(position, 0.5, 1.0);
    uniform_iResolution = vec3f(size, 1.0);
    uniform_iTime = parameter;
    // A time that is a whole number of frames must not be rounded down to the frame before.
    uniform_iFrame = i32(floor(parameter * 60.0 + 0.01));
$$ for number, (width, height) in channels.items()
    uniform_iChannelResolution[{{ number }}] = vec3f({{ width }}, {{ height }}, 1);
$$ endfor
$$ for name, value in settings.items()
    uniform_{{ name }} = {{ value }};
$$ endfor
    // As constants these would be folded, and Mesa folds a division by zero to garbage.
$$ for name, type in translation.uniforms.items() if name in translation.reads and name not in varying and type.kind == "float" and not type.is_matrix
    uniform_{{ name }} += glsl_zero;
$$ endfor
    glsl_globals(false);
    var color = vec4f();
    {{ translation.entry }}(&color, uniform_gl_FragCoord.xy, false);
    // The site's canvas is opaque, clamps, and shows NaN as black.
    return vec4f(select(saturate(color), vec4f(), glsl_isnan4(color)).rgb, 1.0);
}
