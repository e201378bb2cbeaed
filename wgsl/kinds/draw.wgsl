// Draws a network, live or baked, over the whole viewport.
$$ from "sampling/frame.wgsl" import fields, predict
{{ function.in_fragments() if function.in_fragments else function.drawing_code }}
$$ include "gpu/fullscreen.wgsl"
$$ include "gpu/srgb.wgsl"

$$ include "kinds/call.wgsl"
var<private> learned_shader_pixel: vec2u;
{{ fields(signature, 0, 1 + function.bindings) }}
{{ predict(signature, function) }}
$$ if is_sparse is defined

// As in sampling/lattice.py.
struct LearnedShaderLattice {
    whole: vec2f,
    corner: vec2f,
    pitch: f32,
}

@group(0) @binding({{ 1 + function.bindings }}) var<uniform> learned_shader_lattice: LearnedShaderLattice;
$$ endif

struct Targets {
$$ for _ in decode_srgb
    @location({{ loop.index0 }}) color{{ loop.index0 }}: vec4f,
$$ endfor
}

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> Targets {
    learned_shader_pixel = vec2u(fragment.position.xy);
$$ if is_sparse is defined
    let lattice = learned_shader_lattice;
    let place = lattice.corner + fragment.position.xy + vec2f(learned_shader_pixel / 2u) * (lattice.pitch - 2.0);
    let xy = place / lattice.whole * 2.0 - 1.0;
$$ else
    let xy = fragment.xy;
$$ endif
    let colors = predict(load_fields(learned_shader_pixel, xy, learned_shader_call.parameters));
    return Targets(
$$ for decode in decode_srgb
$$ if decode
        // The target encodes what it is given, and these numbers are encoded already.
        vec4f(srgb_to_linear(colors[{{ loop.index0 }}].rgb), colors[{{ loop.index0 }}].a),
$$ else
        colors[{{ loop.index0 }}],
$$ endif
$$ endfor
    );
}
