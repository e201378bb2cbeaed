// The middle of by_block.wgsl under `tuned`: Adam's step, taken along the directions of the block's
// basis instead of along each weight. optim/preconditioner.py says why, and has the same in NumPy.
//
// A thread owns a row. It holds the row's gradients and moments in registers, and streams the
// directions past them.
fn gradient_and_moment(at: u32) -> vec2f {
    return vec2f(load_optimizer(EXCHANGE + at), load_optimizer(FIRST_MOMENT + at));
}

// Where the workgroup is one subgroup, it runs in lockstep, and a barrier would only be slow to compile.
fn exchange_barrier() {
    $$ if not tuning.shuffles
        textureBarrier();
    $$ endif
}

// Column 0 stands in for any column that the block lacks. That does no harm, because the basis is
// zero there. Shuffles need every thread, so threads past the last row go along and store nothing.
fn step_row(block: Block, thread: u32, item: u32, will_improve: bool) {
    let owned = item < block.rows;
    let row = select(0u, item, owned);

    // Load each column's gradient as x, and its updated first moment as y.
    $$ for column in used_columns
        let column_{{ column }} = select(0u, {{ column }}u, has_column(block, {{ column }}u));
        let gradient_moment_{{ column }} = gradient_and_moment(place(block, row, column_{{ column }}));
        var step_{{ column }} = 0.0;
    $$ endfor

    var direction = 0u;
    loop {
        // Load a direction, and project the gradient and the moment on it.
        var projected = vec2f();
        $$ if tuning.shuffles
            // The eight threads load it between them, eight coefficients at a time.
            $$ for round in range((side + 7) // 8)
                let loaded_{{ round }} = load_optimizer(block.basis + direction * SIDE + min({{ 8 * round }}u + thread, BIAS));
            $$ endfor
        $$ endif
        $$ for column in used_columns
            $$ if tuning.shuffles
                let coefficient_{{ column }} = subgroupShuffle(loaded_{{ column // 8 }}, {{ column % 8 }}u);
            $$ else
                let coefficient_{{ column }} = load_optimizer(block.basis + direction * SIDE + {{ column }}u);
            $$ endif
            projected += coefficient_{{ column }} * gradient_moment_{{ column }};
        $$ endfor

        // Take Adam's step along the direction, and add that to each weight's step.
        let at = place(block, row, direction);
        var amount = 0.0;
        if owned {
            amount = clamp(step_along(at, projected.x, projected.y), -STEP_LIMIT, STEP_LIMIT);
        }
        $$ for column in used_columns
            step_{{ column }} += coefficient_{{ column }} * amount;
        $$ endfor
        if owned && will_improve {
            store_optimizer(ALONG + at, projected.y);
        }
        direction = select(direction + 1u, BIAS, direction + 1u == block.width);
        if !has_column(block, direction) { break; }
    }

    // Stores are costly here, so a step goes straight into its weight.
    $$ for column in used_columns
        if owned & has_column(block, {{ column }}u) {
            let at = WEIGHTS + place(block, row, {{ column }}u);
            store_optimizer(at, load_optimizer(at) - rate * step_{{ column }});
        }
    $$ endfor
}

// Turns the gradients in the exchange into steps, and takes them.
fn precondition(block: Block, thread: u32, will_improve: bool) {
    exchange_barrier();
    let rows = {{ "(block.rows + 7u) / 8u * 8u" if tuning.shuffles else "block.rows" }};
    $$ call each("item", "thread", tuning.adam_threads, "select(rows, 0u, is_idle)")
        step_row(block, thread, item, will_improve);
    $$ endcall
    exchange_barrier();
}
