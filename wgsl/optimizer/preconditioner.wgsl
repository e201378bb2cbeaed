// The middle of adam.wgsl under `tuned`: the step itself, taken along the block's directions.
// preconditioner.py says why, and has the same in NumPy.
//
// A thread owns a row. It holds the row's gradients and moments in registers, and streams the
// directions past them. It finds the gradients in the exchange, and leaves the changes there.
// No other thread touches its row's moments in `optimizer`.
const SIDE = {{ side }}u;
const BIAS = SIDE - 1u; // its column

$$ include "optimizer/exchange.wgsl"

// With && and ||, its many calls are so many branches that SwiftShader never ends compiling them.
fn has_column(block: Block, column: u32) -> bool {
    return (column < block.width) | ((column == BIAS) & (block.first_bias > 0u));
}

fn place(block: Block, row: u32, column: u32) -> u32 {
    return select(block.first_weight + row * block.stride + column, block.first_bias + row, column == BIAS);
}

fn gradient_and_moment(block: Block, row: u32, column: u32) -> vec2f {
    let gradient = receive(block, row, column);
    let before = load_optimizer(FIRST_MOMENT + place(block, row, column));
    return vec2f(gradient, BETA1 * before + (1.0 - BETA1) * gradient);
}

// What it reads for a column that the block lacks is never used: no direction has a share of that.
// For shuffles, threads past the last row stay in step with the others, and store nothing.
fn step_row(block: Block, thread: u32, item: u32, will_improve: bool) {
    let owned = item < block.rows;
    let row = select(0u, item, owned);
$$ for i in used_columns
    let column{{ i }} = select(0u, {{ i }}u, has_column(block, {{ i }}u));
    let slope{{ i }} = gradient_and_moment(block, row, column{{ i }});
    var change{{ i }} = 0.0;
$$ endfor
    var column = 0u;
    loop {
        var along = vec2f();
$$ for first in range(0, side, 8) if tuning.shuffles
        let eighth{{ first }} = load_share(block, column * SIDE + min({{ first }}u + thread, BIAS));
$$ endfor
$$ for i in used_columns
$$ if tuning.shuffles
        let share{{ i }} = subgroupShuffle(eighth{{ i - i % 8 }}, {{ i % 8 }}u);
$$ else
        let share{{ i }} = load_share(block, column * SIDE + {{ i }}u);
$$ endif
        along += share{{ i }} * slope{{ i }};
$$ endfor
        let at = place(block, row, column);
        var step = 0.0;
        if owned {
            step = clamp(adam_step(at, along.x, along.y), -{{ preconditioner.STEP_LIMIT }}, {{ preconditioner.STEP_LIMIT }});
        }
$$ for i in used_columns
        change{{ i }} += share{{ i }} * step;
$$ endfor
        if owned && will_improve {
            store_optimizer(ALONG + at, along.y);
        }
        column = select(column + 1u, BIAS, column + 1u == block.width);
        if !has_column(block, column) { break; }
    }
$$ for i in used_columns
    if owned & has_column(block, {{ i }}u) {
        store_optimizer(FIRST_MOMENT + place(block, row, {{ i }}u), slope{{ i }}.y);
        send(block, row, {{ i }}u, change{{ i }});
    }
$$ endfor
}

// One step of least squares for the share that four directions, from `first`, have of `column`.
fn improve_shares(block: Block, first: u32, column: u32) {
    var products = vec4f();
    var energies = vec4f({{ preconditioner.ENERGY_FLOOR }});
$$ call each("row", "0u", 1, "block.rows")
        let along = receive_along(block, row, first);
        let moment = receive_moment(block, row, column);
        products += along * moment;
        energies += along * along + moment * moment;
$$ endcall
$$ for k in range(4)
    if first + {{ k }}u < column {
        let at = block.basis + (first + {{ k }}u) * SIDE + column;
        let share = load_optimizer(at);
        let slope = products[{{ k }}] / energies[{{ k }}] + {{ preconditioner.DAMPING }} * share;
        store_optimizer(at, share - {{ preconditioner.RATE }} * slope);
    }
$$ endfor
}

fn precondition(block: Block, thread: u32, will_improve: bool) {
    fetch_basis(block, thread);
    exchange_barrier();
    let rows = {{ "(block.rows + 7u) / 8u * 8u" if tuning.shuffles else "block.rows" }};
$$ call each("item", "thread", tuning.adam_threads, "select(rows, 0u, is_idle)")
        step_row(block, thread, item, will_improve);
$$ endcall
    exchange_barrier();
}

fn improve_basis(block: Block, thread: u32, will_improve: bool) {
    send_moments(block, thread, will_improve);
$$ call each("item", "thread", tuning.adam_threads, "select(0u, block.width / 4u * (SIDE - 1u), will_improve)")
            let first = item / (SIDE - 1u) * 4u;
            let column = item % (SIDE - 1u) + 1u;
            if first < column && has_column(block, column) {
                improve_shares(block, first, column);
            }
$$ endcall
}
