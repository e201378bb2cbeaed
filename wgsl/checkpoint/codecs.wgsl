// What a model's codecs do in training. `codec` is 0 for FP16, and else counts its quantizers.

// The values as they would be stored.
fn rounded(values: vec4f, codec: u32) -> vec4f {
    var stored = values;
$$ for each in model.quantizers
    stored = select(stored, {{ each.rounded_wgsl("values") }}, codec == {{ loop.index }}u);
$$ endfor
    return stored;
}

// What is kept of unrounded values after a step.
fn bounded(values: vec4f, codec: u32) -> vec4f {
    var kept = values;
$$ for each in model.quantizers
    kept = select(kept, {{ each.bounded_wgsl("values") }}, codec == {{ loop.index }}u);
$$ endfor
    return kept;
}
