// Takes several whole steps in one workgroup: what gradient.wgsl and then adam.wgsl would do.
//
// On llvmpipe, starting those two dispatches takes longer than the work of a small batch. Only
// llvmpipe gets here. The workgroup is one vector of one CPU thread, which runs in lockstep and sees
// its own stores. So it needs no barriers, which would triple the time to compile.
$$ from "gpu/loops.wgsl" import each
$$ from "gpu/storage.wgsl" import numbers, row, table
$$ include "optim/state.wgsl"

$$ set columns = model.network_size // 4
@group(0) @binding(0) var<storage, read_write> state: State;
{{ numbers("optimizer", 1, "read_write", true) }}
{{ table("partials", 2, "read_write", columns + 1, true) }}
{{ row("weights", 3, "read_write", columns, true) }}
{{ row("published", 4, "write", columns, true) }}
{{ table("samples", 5, "sampled", sample_columns, true) }}
$$ include "mlp/batch.wgsl"
$$ include "optim/by_block.wgsl"

@compute @workgroup_size({{ tuning.lanes }})
fn main(@builtin(subgroup_invocation_id) thread: u32) {
    let left = state.first_sampled_step + state.sampled_steps - state.steps;
    $$ call each("done", "0u", 1, "min(left, %du)" % plan.steps_at_once)
        take_batch(0u, thread);
        $$ call each("which", "0u", 1, blocks | length)
            take_adam_step(which, thread);
        $$ endcall
    $$ endcall
}
