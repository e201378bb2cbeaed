// What one call draws. `ShaderFunction.call_data` has the same layout.
$$ from "sampling/frame.wgsl" import ts
struct LearnedShaderCall {
    parameters: {{ ts(signature) }},
$$ if function.per_call
    own: array<vec4f, {{ function.per_call.vec4s }}>,
$$ endif
}

@group(0) @binding(0) var<uniform> learned_shader_call: LearnedShaderCall;
