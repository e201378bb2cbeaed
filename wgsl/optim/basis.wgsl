// Improves a block's basis, from the first moments that a step has left: plain, and projected on it.
$$ from "gpu/loops.wgsl" import each
const BASIS_RATE = {{ preconditioner.RATE }};
const DAMPING = {{ preconditioner.DAMPING }};
const ENERGY_FLOOR = {{ preconditioner.ENERGY_FLOOR }};

// An item is one column in four directions.
fn basis_items(block: Block) -> u32 {
    return block.width / 4u * (SIDE - 1u);
}

// Takes one step of least squares for an item's coefficients. It moves each direction towards being
// uncorrelated with the column.
fn improve_basis(block: Block, item: u32) {
    let first = item / (SIDE - 1u) * 4u;
    let column = item % (SIDE - 1u) + 1u;
    if (first >= column) | !has_column(block, column) {
        return;
    }
    var products = vec4f();
    var energies = vec4f(ENERGY_FLOOR);
    $$ set together = 1 if tuning.adam_threads else 8
    $$ call each("top", "0u", together, "block.rows")
        $$ for next in range(together)
        {
            let row = min(top + {{ next }}u, block.rows - 1u);
            let counts = f32(row == top + {{ next }}u);
            let projected = counts * load_vec4(ALONG + place(block, row, first));
            let moment = counts * load_optimizer(FIRST_MOMENT + place(block, row, column));
            products += projected * moment;
            energies += projected * projected + moment * moment;
        }
        $$ endfor
    $$ endcall
    $$ for direction in range(4)
        if first + {{ direction }}u < column {
            let at = block.basis + (first + {{ direction }}u) * SIDE + column;
            let coefficient = load_optimizer(at);
            let gradient = products[{{ direction }}] / energies[{{ direction }}] + DAMPING * coefficient;
            store_optimizer(at, coefficient - BASIS_RATE * gradient);
        }
    $$ endfor
}
