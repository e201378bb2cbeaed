// take_adam_step for a GPU, where each weight has a thread, and a workgroup has four rows of a block.
//
// A step is short, so its time is mostly that of loads which wait for one another. Here a thread
// issues its own together at the start, and threads share out the sum of the partial gradients.
$$ from "gpu/loops.wgsl" import each
$$ include "optim/step.wgsl"

const ROWS = {{ slab.rows }}u;
const ITEMS = {{ slab.items }}u; // the vec4s to sum: each row's weights, then the biases, then the loss
const SHARES = {{ slab.shares }}u; // of the partial gradients' rows

// What threads pass to each other: first each share of each sum, and later these in their place.
const GRADIENTS = 0u;
const MOMENTS = ROWS * SIDE;
const AMOUNTS = 2u * ROWS * SIDE;
$$ if tuning.scratch_in_textures
var<private> own_exchange: u32;

fn send(at: u32, value: f32) { store_optimizer(own_exchange + at, value); }
fn receive(at: u32) -> f32 { return load_optimizer(own_exchange + at); }
fn exchange_barrier() { textureBarrier(); }
fn load_basis(block: Block, at: u32) -> f32 { return load_optimizer(block.basis + at); }
$$ else
// wgpu does not declare storage buffers coherent on Vulkan, so even after a barrier one thread may
// not see what another has stored in one. A copy of the basis comes last.
const BASIS = {{ slab.exchange }}u;
var<workgroup> exchange: array<f32, {{ slab.exchange + side * side * recipe.preconditioned }}>;

fn send(at: u32, value: f32) { exchange[at] = value; }
fn receive(at: u32) -> f32 { return exchange[at]; }
fn exchange_barrier() { workgroupBarrier(); }
fn load_basis(block: Block, at: u32) -> f32 { return receive(BASIS + at); }
$$ endif

// An item's column in `partials`. The loss stands in for any that the block lacks.
fn column_of(block: Block, top: u32, item: u32) -> u32 {
    let is_bias = item == ITEMS - 2u;
    let row = top + select(item / (BIAS / 4u), 0u, is_bias);
    let column = select(4u * item % BIAS, BIAS, is_bias);
    let exists = (item < ITEMS - 1u) & (row < block.rows) & has_column(block, column);
    return select(LOSSES, place(block, row, column) / 4u, exists);
}

fn sum_share(column: u32, share: u32) -> vec4f {
    var sum = vec4f();
    $$ set together = [(partial_rows + slab.shares - 1) // slab.shares, 8] | min
    $$ call each("first", "0u", together * slab.shares, partial_rows)
        $$ for next in range(together)
            let row_{{ next }} = first + {{ next }}u * SHARES + share;
            let part_{{ next }} = load_partials(column, min(row_{{ next }}, {{ partial_rows - 1 }}u));
        $$ endfor
        $$ for next in range(together)
            sum += select(vec4f(), part_{{ next }}, row_{{ next }} < {{ partial_rows }}u);
        $$ endfor
    $$ endcall
    return sum;
}

// The shares are always added in this order, so a run repeats to the bit.
fn whole_sum(number: u32) -> f32 {
    return {% for share in range(slab.shares) %}receive({{ 4 * share }}u * ITEMS + number){{ " + " if not loop.last }}{% endfor %};
}

fn take_adam_step(workgroup: u32, thread: u32) {
    begin_step();
    var which = 0u;
    var first_workgroup = 0u;
    $$ for first in first_workgroups[1:-1]
        if workgroup >= {{ first }}u { which = {{ loop.index }}u; first_workgroup = {{ first }}u; }
    $$ endfor
    let block = block_number(which);
    let top = (workgroup - first_workgroup) * ROWS;
    $$ if tuning.scratch_in_textures
        own_exchange = EXCHANGE + workgroup * {{ slab.exchange }}u;
    $$ endif

    // The last few threads only help with the sums.
    let has_place = thread < ROWS * SIDE;
    let row = min(thread / SIDE, ROWS - 1u);
    let column = thread % SIDE;
    let owned = has_place & (top + row < block.rows) & has_column(block, column);
    let at = select(0u, place(block, top + row, column), owned);

    var weight = load_optimizer(WEIGHTS + at);
    let first_before = load_optimizer(FIRST_MOMENT + at);
    let second_before = load_optimizer(SECOND_MOMENT + at);
    $$ if schedule.averaging
        let average_before = load_optimizer(AVERAGE + at);
    $$ endif
    $$ set copied = range(0, side * side, slab.threads) if recipe.preconditioned and not tuning.scratch_in_textures else []
    $$ for first in copied
        let basis_{{ first }} = load_optimizer(block.basis + min({{ first }}u + thread, SIDE * SIDE - 1u));
    $$ endfor
    let share = sum_share(column_of(block, top, thread % ITEMS), thread / ITEMS);
    $$ for first in copied
        if {{ first }}u + thread < SIDE * SIDE { send(BASIS + {{ first }}u + thread, basis_{{ first }}); }
    $$ endfor
    $$ for next in range(4)
        send(4u * thread + {{ next }}u, share[{{ next }}]);
    $$ endfor
    exchange_barrier();

    let sum = whole_sum(select(row * BIAS + column, ROWS * BIAS + row, column == BIAS));
    let gradient = select(0.0, gradient_from(vec4f(sum)).x, owned);
    let first_moment = select(0.0, BETA1 * first_before + (1.0 - BETA1) * gradient, owned);
    let losses = vec4f({% for next in range(4, 0, -1) %}whole_sum(4u * ITEMS - {{ next }}u), {% endfor %});

    $$ if recipe.preconditioned
        // Adam's step is taken along the basis's directions; optim/preconditioner.py says why.
        // First the thread's column stands for a direction, and it projects its row on that.
        exchange_barrier();
        if has_place {
            send(GRADIENTS + thread, gradient);
            send(MOMENTS + thread, first_moment);
        }
        exchange_barrier();
        var projected = vec2f();
        $$ for other in used_columns
            projected += load_basis(block, column * SIDE + {{ other }}u)
                * vec2f(receive(GRADIENTS + row * SIDE + {{ other }}u), receive(MOMENTS + row * SIDE + {{ other }}u));
        $$ endfor
        let second_moment = next_second_moment(second_before, projected.x);
        if has_place {
            let amount = clamp(adam_step(projected.y, second_moment), -STEP_LIMIT, STEP_LIMIT);
            send(AMOUNTS + thread, select(0.0, amount, owned));
        }
        exchange_barrier();

        // Then it adds up every direction's step, for its own weight.
        var change = 0.0;
        $$ for direction in used_columns
            change += load_basis(block, {{ direction }}u * SIDE + column) * receive(AMOUNTS + row * SIDE + {{ direction }}u);
        $$ endfor
    $$ else
        let second_moment = next_second_moment(second_before, gradient);
        let change = adam_step(first_moment, second_moment);
    $$ endif

    if owned & !is_idle {
        weight -= rate * change;
        store_optimizer(WEIGHTS + at, weight);
        store_optimizer(FIRST_MOMENT + at, first_moment);
        store_optimizer(SECOND_MOMENT + at, second_moment);
        $$ if recipe.preconditioned
            store_optimizer(ALONG + at, projected.y);
        $$ endif
    }
    if owned {
        $$ if schedule.averaging
            let average = next_average(vec4f(average_before), vec4f(weight)).x;
            store_optimizer(AVERAGE + at, average);
        $$ else
            let average = weight;
        $$ endif
        weights[at] = weight;
        published[at] = round_to_half(vec4f(average)).x;
    }
    if (workgroup == 0u) & (thread == 0u) {
        smooth_loss(losses);
        finish_step();
    }
}
