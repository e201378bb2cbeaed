// The grids' two ends of gradient.wgsl: their features into the tile, and their deltas out of it.
$$ from "common/storage.wgsl" import numbers
$$ include "encodings/grid.wgsl"
$$ include "common/finite.wgsl"
{{ numbers("grids", 4 + tuning.in_textures, false, tuning.in_textures) }}
@group(0) @binding({{ 5 + tuning.in_textures }}) var<storage, read_write> grid_sums: array<atomic<i32>>;

// Both take two channels at a time, which share the work of finding the corners.
fn gather(level: Level, sample_group: u32) {
$$ for lane in range(4)
    let cell{{ lane }} = cell_at(level, load_point(sample_number(4u * sample_group + {{ lane }}u)));
$$ endfor
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let next = min(channel + 1u, level.channels - 1u);
        var first = vec4f();
        var second = vec4f();
        for (var corner = 0u; corner < corner_count(level); corner++) {
$$ for lane in range(4)
            let weight{{ lane }} = corner_weight(cell{{ lane }}, corner);
            let index{{ lane }} = corner_index(level, cell{{ lane }}, corner);
            first[{{ lane }}] += weight{{ lane }} * load_grids(index{{ lane }} + channel);
            second[{{ lane }}] += weight{{ lane }} * load_grids(index{{ lane }} + next);
$$ endfor
        }
        store_tile(level.first_feature + channel, sample_group, first);
        store_tile(level.first_feature + next, sample_group, second);
    }
}

// Limited, and scaled so that a whole batch of them on one texel just fits an i32.
fn load_delta(feature: u32, sample: u32) -> f32 {
    let deltas = load_tile(feature, sample / 4u);
    let limit = vec4f({{ grid_delta_limit }});
    return select(vec4f(), clamp(deltas, -limit, limit), is_finite(deltas))[sample % 4u] * {{ grid_scale }};
}

fn scatter(level: Level, sample: u32) {
    let cell = cell_at(level, load_point(sample_number(sample)));
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let feature = level.first_feature + channel;
        let deltas = vec2f(load_delta(feature, sample), load_delta(feature + 1u, sample));
        for (var corner = 0u; corner < corner_count(level); corner++) {
            let index = corner_index(level, cell, corner) + channel;
            let amounts = vec2i(round(deltas * corner_weight(cell, corner)));
            atomicAdd(&grid_sums[index], amounts.x);
            if level.channels > 1u {
                atomicAdd(&grid_sums[index + 1u], amounts.y);
            }
        }
    }
}
