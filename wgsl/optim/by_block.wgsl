// take_adam_step for llvmpipe, where one workgroup updates a whole block.
//
// A thread owns four parameters at a time. That driver runs a workgroup on one CPU thread, which sees
// its own stores, so threads pass numbers to each other through `optimizer`.
$$ from "gpu/loops.wgsl" import each
$$ include "optim/step.wgsl"

// A block's parameters are numbered in vec4s: the weights row by row, and then the biases.
fn vec4_count(block: Block) -> u32 {
    return (block.rows * block.width + select(0u, block.rows + 3u, block.first_bias > 0u)) / 4u;
}

fn row_of_vec4(block: Block, index: u32) -> u32 {
    return u32((f32(4u * index) + 0.5) / f32(block.width));
}

// Where a vec4 of the block starts among all the model's parameters.
fn start_of_vec4(block: Block, index: u32) -> u32 {
    let weights = block.rows * block.width;
    let among_weights = block.first_weight + 4u * index + row_of_vec4(block, index) * (block.stride - block.width);
    return select(block.first_bias + 4u * index - weights, among_weights, 4u * index < weights);
}

fn store_vec4(at: u32, value: vec4f) {
    store_optimizer(at, value.x);
    store_optimizer(at + 1u, value.y);
    store_optimizer(at + 2u, value.z);
    store_optimizer(at + 3u, value.w);
}

fn sum_partials(column: u32) -> vec4f {
    var sum = vec4f();
    $$ call each("row", "0u", 1, partial_rows)
        sum += load_partials(column, row);
    $$ endcall
    return sum;
}

// Updates a second moment on the way.
fn step_along(at: u32, gradient: f32, first_moment: f32) -> f32 {
    let second_moment = next_second_moment(load_optimizer(SECOND_MOMENT + at), gradient);
    store_optimizer(SECOND_MOMENT + at, second_moment);
    return adam_step(first_moment, second_moment);
}

fn next_first_moment(at: u32, gradient: vec4f) -> vec4f {
    let before = load_vec4(FIRST_MOMENT + at);
    let moment = select(BETA1 * before + (1.0 - BETA1) * gradient, before, is_idle);
    store_vec4(FIRST_MOMENT + at, moment);
    return moment;
}

$$ if recipe.preconditioned
$$ include "optim/preconditioner.wgsl"
$$ include "optim/basis.wgsl"
$$ endif

// Updates four weights' moving average. Drawing reads that, rounded to FP16.
fn publish(at: u32, weights: vec4f) {
    $$ if schedule.averaging
        let average = next_average(load_vec4(AVERAGE + at), weights);
        store_vec4(AVERAGE + at, average);
    $$ else
        let average = weights;
    $$ endif
    store_weights(at / 4u, weights);
    store_published(at / 4u, round_to_half(average));
}

fn take_adam_step(which: u32, thread: u32) {
    begin_step();
    let block = block_number(which);
    $$ if recipe.preconditioned
        let will_improve = ((state.current_step + 1u) % {{ preconditioner.PERIOD }}u == 0u) & !is_idle;
    $$ endif
    $$ call each("item", "thread", tuning.adam_threads, "vec4_count(block)")
        let at = start_of_vec4(block, item);
        let gradient = gradient_from(sum_partials(at / 4u));
        let moment = next_first_moment(at, gradient);
        $$ if recipe.preconditioned
            store_vec4(EXCHANGE + at, gradient);
        $$ else
            var weights = load_vec4(WEIGHTS + at);
            if !is_idle {
                weights -= rate * vec4f(
                    $$ for next in range(4)
                        step_along(at + {{ next }}u, gradient[{{ next }}], moment[{{ next }}]),
                    $$ endfor
                );
            }
            store_vec4(WEIGHTS + at, weights);
            publish(at, weights);
        $$ endif
    $$ endcall
    $$ if recipe.preconditioned
        precondition(block, thread, will_improve);
        $$ call each("item", "thread", tuning.adam_threads, "vec4_count(block)")
            let at = start_of_vec4(block, item);
            publish(at, load_vec4(WEIGHTS + at));
        $$ endcall
        $$ call each("item", "thread", tuning.adam_threads, "select(0u, basis_items(block), will_improve)")
            improve_basis(block, item);
        $$ endcall
    $$ endif
    if which == {{ blocks | length - 1 }}u && thread == 0u {
        smooth_loss(sum_partials(LOSSES));
        finish_step();
    }
}
