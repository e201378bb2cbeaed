// Reads the table that sample.wgsl fills. A sample's numbers are in the order of its `record`.
fn load_part(sample: u32, part: u32) -> vec4f {
    let at = {{ parts }}u * sample + part;
    return load_samples(at % {{ sample_columns }}u, at / {{ sample_columns }}u);
}

$$ if model.grids
// Where the sample lies in the grids.
fn load_point(sample: u32) -> vec3f {
$$ set t = record.index("t")
    return vec3f(load_part(sample, 0u).xy, load_part(sample, {{ t // 4 }}u)[{{ t % 4 }}]);
}
$$ endif
