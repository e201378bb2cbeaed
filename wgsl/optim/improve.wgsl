// Follows every {{ preconditioner.PERIOD }}th step of by_weight.wgsl, with a row of workgroups for each block.
$$ from "gpu/storage.wgsl" import numbers
$$ include "optim/state.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ numbers("optimizer", 1, "read_write", tuning.scratch_in_textures) }}
$$ include "optim/blocks.wgsl"
$$ include "optim/basis.wgsl"

@compute @workgroup_size({{ basis_threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    let block = block_number(id.y);
    let is_idle = atomicLoad(&state.masked[state.current_step % STEPS_AHEAD]) == {{ errors_per_batch }}u;
    if (id.x < basis_items(block)) & !is_idle {
        improve_basis(block, id.x);
    }
}
