// The grids' two ends of gradient.wgsl: their features into the tile, and their deltas out of it.
$$ from "table.wgsl" import numbers
$$ include "grid.wgsl"
$$ include "finite.wgsl"
{{ numbers("grids", 4 + tuning.in_textures, false, grid_columns, tuning.in_textures) }}
@group(0) @binding({{ 5 + tuning.in_textures }}) var<storage, read_write> grid_sums: array<atomic<i32>>;

fn gather(level: Level, quad: u32) {
$$ for lane in range(4)
    let cell{{ lane }} = cell_at(level, load_point(sample_number(4u * quad + {{ lane }}u)));
$$ endfor
    for (var channel = 0u; channel < level.channels; channel++) {
        var values = vec4f();
        for (var corner = 0u; corner < corner_count(level); corner++) {
$$ for lane in range(4)
            values[{{ lane }}] += corner_weight(cell{{ lane }}, corner) * load_grids(corner_index(level, cell{{ lane }}, corner) + channel);
$$ endfor
        }
        store_tile(level.first_feature + channel, quad, values);
    }
}

// Deltas are limited, and scaled so that a whole batch of them on one texel just fits an i32.
fn scatter(level: Level, sample: u32) {
    let cell = cell_at(level, load_point(sample_number(sample)));
    for (var channel = 0u; channel < level.channels; channel++) {
        let deltas = load_tile(level.first_feature + channel, sample / 4u);
        let limit = vec4f({{ grid_delta_limit }});
        let limited = select(vec4f(), clamp(deltas, -limit, limit), is_finite(deltas));
        let delta = limited[sample % 4u] * {{ grid_scale }};
        for (var slab = 0u; slab < corner_count(level); slab += 4u) {
$$ for k in range(4)
            let amount{{ k }} = i32(round(delta * corner_weight(cell, slab + {{ k }}u)));
            atomicAdd(&grid_sums[corner_index(level, cell, slab + {{ k }}u) + channel], amount{{ k }});
$$ endfor
        }
    }
}
