{#- Declares a two-dimensional array of vec4 with load_NAME(column, row) or store_NAME(column, row,
    value). It is a buffer on real GPUs. Mesa's software drivers read a buffer one lane at a time
    but a storage texture a whole SIMD vector at a time, so there it is a texture.

    access: "read", "write", "uniform" for reads at which all threads use the same address, or
    "sampled" for reads that must not count among a stage's four storage textures. -#}
$$ macro table(name, binding, access, columns, in_texture)
$$ if in_texture and access == "sampled"
@group(0) @binding({{ binding }}) var {{ name }}: texture_2d<f32>;
$$ elif in_texture
@group(0) @binding({{ binding }})
var {{ name }}: texture_storage_2d<rgba32float, {{ "write" if access == "write" else "read" }}>;
$$ elif access == "uniform" and columns <= 4096
@group(0) @binding({{ binding }}) var<uniform> {{ name }}: array<vec4f, {{ columns }}>;
$$ else
@group(0) @binding({{ binding }})
var<storage, {{ "read_write" if access == "write" else "read" }}> {{ name }}: array<vec4f>;
$$ endif

$$ if access == "write"
fn store_{{ name }}(column: u32, row: u32, value: vec4f) {
$$ if in_texture
    textureStore({{ name }}, vec2u(column, row), value);
$$ else
    {{ name }}[row * {{ columns }}u + column] = value;
$$ endif
}
$$ else
fn load_{{ name }}(column: u32, row: u32) -> vec4f {
$$ if in_texture
    return textureLoad({{ name }}, vec2u(column, row){{ ", 0" if access == "sampled" }});
$$ else
    return {{ name }}[row * {{ columns }}u + column];
$$ endif
}
$$ endif
$$ endmacro
