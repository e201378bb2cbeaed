// Takes one Adam step. by_block.wgsl or by_weight.wgsl does the work.
$$ from "gpu/storage.wgsl" import numbers, row, table
$$ include "optim/state.wgsl"

$$ set columns = model.network_size // 4
@group(0) @binding(0) var<storage, read_write> state: State;
{{ numbers("optimizer", 1, "read_write", tuning.scratch_in_textures) }}
{{ table("partials", 2, "read", columns + 1, tuning.in_textures) }}
$$ if tuning.adam_threads
{{ row("weights", 3, "write", columns, tuning.in_textures) }}
{{ row("published", 4, "write", columns, tuning.in_textures) }}
$$ include "optim/by_block.wgsl"
$$ else
@group(0) @binding(3) var<storage, read_write> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> published: array<f32>;
$$ include "optim/by_weight.wgsl"
$$ endif

@compute @workgroup_size({{ tuning.adam_threads or slab.threads }})
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin({{ "subgroup_invocation_id" if tuning.shuffles else "local_invocation_index" }}) thread: u32,
) {
    take_adam_step(workgroup.x, thread);
}
