// The tile: one row per unit of the network and one column per sample_group, which is four samples.
$$ if tuning.in_textures
// It lies in this workgroup's own part of a texture, for the reason given in table.wgsl.
// r32float is the one float format that every device lets a kernel both read and write.
@group(0) @binding(4) var tile: texture_storage_2d<{{ tuning.tile_format }}, read_write>;
var<private> tile_corner: vec2u;

fn claim_tile(workgroup: u32) {
    let place = vec2u(workgroup / {{ plan.tiles_down }}u, workgroup % {{ plan.tiles_down }}u);
    tile_corner = place * vec2u({{ plan.sample_groups if tuning.wide_texels else plan.samples }}u, {{ plan.tile_rows }}u);
}

fn load_tile(row: u32, sample_group: u32) -> vec4f {
    let at = tile_corner + vec2u(sample_group, row);
$$ if tuning.wide_texels
    return textureLoad(tile, at);
$$ else
    return vec4f(
$$ for lane in range(4)
        textureLoad(tile, at + vec2u({{ lane * plan.sample_groups }}u, 0u)).x,
$$ endfor
    );
$$ endif
}

fn store_tile(row: u32, sample_group: u32, value: vec4f) {
    let at = tile_corner + vec2u(sample_group, row);
$$ if tuning.wide_texels
    textureStore(tile, at, value);
$$ else
$$ for lane in range(4)
    textureStore(tile, at + vec2u({{ lane * plan.sample_groups }}u, 0u), vec4f(value[{{ lane }}]));
$$ endfor
$$ endif
}

fn tile_barrier() {
    textureBarrier();
}
$$ else
var<workgroup> tile: array<vec4f, {{ plan.tile_rows * plan.sample_groups }}>;

fn claim_tile(workgroup: u32) {}

// Each block of four rows is rotated by one more sample_group, so that threads reading down a column use
// different memory banks, as threads reading along a row do.
fn tile_index(row: u32, sample_group: u32) -> u32 {
    return row * {{ plan.sample_groups }}u + (sample_group + row / 4u) % {{ plan.sample_groups }}u;
}

fn load_tile(row: u32, sample_group: u32) -> vec4f {
    return tile[tile_index(row, sample_group)];
}

fn store_tile(row: u32, sample_group: u32, value: vec4f) {
    tile[tile_index(row, sample_group)] = value;
}

fn tile_barrier() {
    workgroupBarrier();
}
$$ endif
