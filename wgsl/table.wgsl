{#- Declares a two-dimensional array of vec4 with load_NAME(column, row) or store_NAME(column, row,
    value). It is a buffer on real GPUs. Mesa's software drivers read a buffer one lane at a time
    but a storage texture a whole SIMD vector at a time, so there it is a texture.

    access: "read", "write", or "uniform" for reads at which all threads use the same address. -#}
$$ macro table(name, binding, access, columns, in_texture)
$$ if in_texture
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
    return textureLoad({{ name }}, vec2u(column, row));
$$ else
    return {{ name }}[row * {{ columns }}u + column];
$$ endif
}
$$ endif
$$ endmacro

{#- The same for single numbers, with load_NAME(index) and store_NAME(index, value). As a texture that
    is only read, it does not count among a stage's four storage textures. -#}
$$ macro numbers(name, binding, writable, columns, in_texture)
$$ set place = "vec2u(index %% %du, index / %du)" % (columns, columns)
@group(0) @binding({{ binding }})
$$ if not in_texture
var<storage, {{ "read_write" if writable else "read" }}> {{ name }}: array<f32>;
$$ elif writable
var {{ name }}: texture_storage_2d<r32float, read_write>;
$$ else
var {{ name }}: texture_2d<f32>;
$$ endif

fn load_{{ name }}(index: u32) -> f32 {
$$ if in_texture
    return textureLoad({{ name }}, {{ place }}{{ ", 0" if not writable }}).x;
$$ else
    return {{ name }}[index];
$$ endif
}
$$ if writable
fn store_{{ name }}(index: u32, value: f32) {
$$ if in_texture
    textureStore({{ name }}, {{ place }}, vec4f(value));
$$ else
    {{ name }}[index] = value;
$$ endif
}
$$ endif
$$ endmacro
