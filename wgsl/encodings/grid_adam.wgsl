// Takes an Adam step for those values of the grids that the batch gave a gradient.
//
// A workgroup serves one level. Where that has fewer texels than the batch has corners, a thread
// owns a texel. Otherwise it owns one corner of one sample, and whichever thread first takes a
// value's sum updates that value. Which one that is cannot change the result, and either way the
// cost is bounded by the batch.
$$ from "common/storage.wgsl" import numbers, table
$$ include "optimizer/state.wgsl"
$$ include "encodings/grid.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ numbers("grids", 1, true, tuning.in_textures) }}
@group(0) @binding(2) var<storage, read_write> grid_sums: array<atomic<i32>>; // in fixed point
$$ set by_corner = plan.sweeps | rejectattr("by_texel") | list
$$ if by_corner
{{ table("samples", 3, "read", sample_columns, tuning.in_textures) }}
$$ include "mlp/samples.wgsl"
$$ endif
$$ include "optimizer/schedule.wgsl"

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let step = state.current_step;
    let batch_start = (step - state.first_sampled_step) * {{ batch_size }}u;
    let count = f32(step + 1u);
    let rate = learning_rate(count) / (1.0 - pow(BETA1, count));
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
    var first = level.first_value + item * level.channels;
    var owned = by_texel && item < level.size.x * level.size.y * level.size.z;
$$ if by_corner
    let sample = item >> firstTrailingBit(corner_count(level));
    if !by_texel && sample < {{ batch_size }}u {
        let cell = cell_at(level, load_point(batch_start + sample));
        first = corner_index(level, cell, item & (corner_count(level) - 1u));
        owned = true;
    }
$$ endif

    for (var index = first; owned && index < first + level.channels; index++) {
        let sum = atomicExchange(&grid_sums[index], 0);
        if sum != 0 {
            let gradient = f32(sum) * (2.0 / ({{ grid_scale }} * ERRORS_PER_BATCH));
            let first_at = index + {{ model.grid_size }}u;
            let second_at = first_at + {{ model.grid_size }}u;
            let first_moment = BETA1 * load_grids(first_at) + (1.0 - BETA1) * gradient;
            let second_moment = BETA2 * load_grids(second_at) + (1.0 - BETA2) * gradient * gradient;
            let change = rate * first_moment / (sqrt(second_moment * variance_scale) + {{ grid_epsilon }});
            store_grids(index, load_grids(index) - change);
            store_grids(first_at, first_moment);
            store_grids(second_at, second_moment);
        }
    }
}
