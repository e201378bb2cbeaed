// Takes an Adam step for those values of the grids that the batch gave a gradient.
//
// A workgroup serves one level. Where that has fewer texels than the batch has corners, a thread
// owns a texel. Otherwise it owns one corner of one sample, and the first to claim that corner's
// texel updates it. Which thread that is cannot change the result, and either way the cost is
// bounded by the batch.
$$ from "table.wgsl" import table
$$ include "state.wgsl"
$$ set texel_value = none
$$ include "grid.wgsl"

struct Value {
    weight: f32,
    first_moment: f32,
    second_moment: f32,
}

@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<storage, read_write> optimizer: array<Value>;
// The gradient of each value in fixed point. Then, for each texel, the last step that claimed it.
@group(0) @binding(2) var<storage, read_write> grid_sums: array<atomic<i32>>;
{{ table("grids", 3, "write", grid_columns, tuning.in_textures) }}
$$ set by_corner = plan.sweeps | rejectattr("by_texel") | list
$$ if by_corner
{{ table("samples", 4, "read", sample_columns, tuning.in_textures) }}
$$ include "samples.wgsl"
$$ endif
$$ include "schedule.wgsl"

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let step = state.current_step;
    let batch_start = (step - state.first_sampled_step) * {{ batch_size }}u;
    let count = f32(step + 1u);
    let rate = {{ schedule.grid_rate }} * learning_rate(count) / (1.0 - pow(BETA1, count));
    let variance_scale = 1.0 / (1.0 - pow(BETA2, count));

    var number = 0u;
    var item = 0u;
    var by_texel = false;
$$ for sweep in plan.sweeps
    if workgroup.x >= {{ sweep.first_workgroup }}u {
        number = {{ loop.index0 }}u;
        item = (workgroup.x - {{ sweep.first_workgroup }}u) * {{ threads }}u + thread;
        by_texel = {{ sweep.by_texel | lower }};
    }
$$ endfor
    let level = level_number(number);
    var texel = item;
    var owned = by_texel && item < level.size.x * level.size.y * level.size.z;
$$ if by_corner
    let sample = item >> firstTrailingBit(corner_count(level));
    if !by_texel && sample < {{ batch_size }}u {
        let cell = cell_at(level, load_point(batch_start + sample));
        texel = corner_texel(level, cell, item & (corner_count(level) - 1u));
        let claim = {{ model.size - model.network_size }}u + level.first_texel + texel;
        owned = atomicExchange(&grid_sums[claim], i32(step + 1u)) != i32(step + 1u);
    }
$$ endif
    if !owned {
        return;
    }

    var weights = vec4f();
    for (var channel = 0u; channel < level.channels; channel++) {
        let index = level.first_value + texel * level.channels + channel;
        let sum = atomicExchange(&grid_sums[index], 0);
        var own = optimizer[index];
        if sum != 0 {
            let gradient = f32(sum) * (2.0 / ({{ grid_scale }} * ERRORS_PER_BATCH));
            own.first_moment = BETA1 * own.first_moment + (1.0 - BETA1) * gradient;
            own.second_moment = BETA2 * own.second_moment + (1.0 - BETA2) * gradient * gradient;
            own.weight -= rate * own.first_moment / (sqrt(own.second_moment * variance_scale) + {{ grid_epsilon }});
            optimizer[index] = own;
        }
        weights = select(weights, vec4f(own.weight), vec4u(0u, 1u, 2u, 3u) == vec4u(channel));
    }
    let place = level.first_texel + texel;
    store_grids(place % {{ grid_columns }}u, place / {{ grid_columns }}u, weights);
}
