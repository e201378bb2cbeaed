// Does what draw.wgsl does, from a compute pass.
$$ from "sampling/frame.wgsl" import fields, predict
$$ from "gpu/storing.wgsl" import storing
{{ function.drawing_code }}

$$ include "kinds/call.wgsl"
{{ fields(signature, 0, 1 + function.bindings) }}
{{ predict(signature, function) }}
$$ call storing(formats, side)
    let xy = (vec2f(texel) + 0.5) / vec2f(size) * 2.0 - 1.0;
    let colors = predict(load_fields(texel, xy, learned_shader_call.parameters));
$$ for _ in formats
    let color{{ loop.index0 }} = colors[{{ loop.index0 }}];
$$ endfor
$$ endcall
