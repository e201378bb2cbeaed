{#- Declares a two-dimensional array of vec4 with load_NAME(column, row) or store_NAME(column, row,
    value). It is a buffer on real GPUs. Mesa's software drivers read a buffer one lane at a time
    but a storage texture a whole SIMD vector at a time, so there it is a texture. It must not be one
    on Direct3D, where wgpu would put no barrier between a store and a later load.

    access: "read", "write" or, with an optional feature, "read_write";
    "uniform" for reads at which all threads use the same address; or
    "sampled", which is slower to read but does not count among a stage's four storage textures. -#}
$$ macro table(name, binding, access, columns, in_texture, has_rows=true)
$$ set place = "column: u32, row: u32" if has_rows else "column: u32"
$$ set texel = "vec2u(column, row)" if has_rows else "column"
$$ set index = "row * %du + column" % columns if has_rows else "column"
$$ if in_texture and access == "sampled"
@group(0) @binding({{ binding }}) var {{ name }}: texture_2d<f32>;
$$ elif in_texture
@group(0) @binding({{ binding }})
var {{ name }}: texture_storage_{{ 1 + has_rows }}d<rgba32float, {{ "read" if access == "uniform" else access }}>;
$$ elif access == "uniform" and columns <= 4096
@group(0) @binding({{ binding }}) var<uniform> {{ name }}: array<vec4f, {{ columns }}>;
$$ else
@group(0) @binding({{ binding }})
var<storage, {{ "read_write" if "write" in access else "read" }}> {{ name }}: array<vec4f>;
$$ endif

$$ if "write" in access
fn store_{{ name }}({{ place }}, value: vec4f) {
$$ if in_texture
    textureStore({{ name }}, {{ texel }}, value);
$$ else
    {{ name }}[{{ index }}] = value;
$$ endif
}
$$ endif
$$ if access != "write"
fn load_{{ name }}({{ place }}) -> vec4f {
$$ if in_texture
    return textureLoad({{ name }}, {{ texel }}{{ ", 0" if access == "sampled" }});
$$ else
    return {{ name }}[{{ index }}];
$$ endif
}
$$ endif
$$ endmacro

{#- The same with one dimension, from which those drivers load faster still. -#}
$$ macro row(name, binding, access, columns, in_texture)
{{ table(name, binding, access, columns, in_texture, false) }}
$$ endmacro

{#- The same for single numbers, with load_NAME(index) and store_NAME(index, value). `access` is "read"
    or "read_write". -#}
$$ macro numbers(name, binding, access, in_texture)
$$ set place = "vec2u(index %% %du, index / %du)" % (NUMBER_COLUMNS, NUMBER_COLUMNS)
@group(0) @binding({{ binding }})
$$ if not in_texture
var<storage, {{ access }}> {{ name }}: array<f32>;
$$ else
var {{ name }}: texture_storage_2d<r32float, {{ access }}>;
$$ endif

fn load_{{ name }}(index: u32) -> f32 {
$$ if in_texture
    return textureLoad({{ name }}, {{ place }}).x;
$$ else
    return {{ name }}[index];
$$ endif
}
$$ if access == "read_write"
fn store_{{ name }}(index: u32, value: f32) {
$$ if in_texture
    textureStore({{ name }}, {{ place }}, vec4f(value));
$$ else
    {{ name }}[index] = value;
$$ endif
}
$$ endif
$$ endmacro

{#- A long array of vec4, with load_NAME(index) and store_NAME(index, value). `access` is "read" or
    "read_write".

    load_NAME_from(number) counts single numbers. It gives that one as x, the next as y if the number
    is even, and the next two as z and w if it is a multiple of four. -#}
$$ macro vectors(name, binding, access, tuning)
$$ set is_narrow = tuning.in_textures and not tuning.wide_texels
$$ set inner, across = name + "_table", NUMBER_COLUMNS // 4
$$ if is_narrow
{{ numbers(inner, binding, access, true) }}
$$ else
{{ table(inner, binding, access, across, tuning.in_textures, tuning.in_textures) }}
$$ endif
$$ set place = "index %% %du, index / %du" % (across, across) if tuning.in_textures else "index"

fn load_{{ name }}(index: u32) -> vec4f {
$$ if is_narrow
    return load_{{ name }}_from(4u * index);
$$ else
    return load_{{ inner }}({{ place }});
$$ endif
}

fn load_{{ name }}_from(number: u32) -> vec4f {
$$ if is_narrow
    return vec4f({% for next in range(4) %}load_{{ inner }}(number | {{ next }}u), {% endfor %});
$$ else
    let four = load_{{ name }}(number / 4u);
    let pair = select(four.xy, four.zw, (number & 2u) != 0u);
    return vec4f(select(pair.x, pair.y, (number & 1u) != 0u), pair.y, four.zw);
$$ endif
}
$$ if access == "read_write"

fn store_{{ name }}(index: u32, value: vec4f) {
$$ if is_narrow
    $$ for next in range(4)
    store_{{ inner }}(4u * index + {{ next }}u, value[{{ next }}]);
    $$ endfor
$$ else
    store_{{ inner }}({{ place }}, value);
$$ endif
}
$$ endif
$$ endmacro
