// Reads the table that sample.wgsl fills. A sample's numbers are in the order of its `record`.
fn load_part(sample: u32, part: u32) -> vec4f {
    let at = {{ parts }}u * sample + part;
    return load_samples(at % {{ sample_columns }}u, at / {{ sample_columns }}u);
}
