$$ from "sources/tracing/parts.wgsl" import head, inner, original, result_type, source with context
// Calls the function once in each pixel. The shader itself only sets its uniforms and globals.
{{ head() }} {
    return {{ original() }};
}

{{ source }} {
    _ = {{ inner }};
$$ for name, value in variables.items()
    {{ name }} = {{ value }};
$$ endfor
    return vec4f({{ call }});
}
