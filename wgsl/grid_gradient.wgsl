// The grids' two ends of gradient.wgsl: their features into the tile, and their deltas out of it.
$$ set texel_value = "vec4f"
$$ include "grid.wgsl"
$$ include "finite.wgsl"
{{ table("grids", 4 + tuning.in_textures, "sampled", grid_columns, tuning.in_textures) }}
@group(0) @binding({{ 5 + tuning.in_textures }}) var<storage, read_write> grid_sums: array<atomic<i32>>;

fn gather(level: Level, quad: u32) {
    var by_sample = mat4x4f();
    for (var lane = 0u; lane < 4u; lane++) {
        let value = look_up(level, load_point(sample_number(4u * quad + lane)));
        by_sample = mat4x4f(by_sample[1], by_sample[2], by_sample[3], value);
    }
    var by_channel = transpose(by_sample);
    for (var channel = 0u; channel < level.channels; channel++) {
        store_tile(level.first_feature + channel, quad, by_channel[0]);
        by_channel = mat4x4f(by_channel[1], by_channel[2], by_channel[3], vec4f());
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
        for (var corner = 0u; corner < corner_count(level); corner++) {
            let index = level.first_value + corner_texel(level, cell, corner) * level.channels + channel;
            let amount = i32(round(delta * corner_weight(cell, corner)));
            if amount != 0 {
                atomicAdd(&grid_sums[index], amount);
            }
        }
    }
}
