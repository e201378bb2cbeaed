// How the threads of Adam's workgroup pass numbers to each other under `tuned`.
//
// The exchange has a place for each of the block's parameters. It takes gradients from the threads
// that own four parameters to those that own a row, and changes back again. When the basis is
// improved, other threads read every row's first moments, both plain and along the directions.
$$ if tuning.in_textures
//
// Only llvmpipe and Direct3D get here. The first runs a workgroup on one CPU thread, which sees its
// own stores. On the second, a barrier makes stores visible within the workgroup.
fn exchange_barrier() {
    textureBarrier();
}

fn send_four(block: Block, four: u32, value: vec4f) {
    store_four(EXCHANGE + start_of_four(block, four), value);
}

fn receive_four(block: Block, four: u32) -> vec4f {
    return load_four(EXCHANGE + start_of_four(block, four));
}

fn send(block: Block, row: u32, column: u32, value: f32) {
    store_optimizer(EXCHANGE + place(block, row, column), value);
}

fn receive(block: Block, row: u32, column: u32) -> f32 {
    return load_optimizer(EXCHANGE + place(block, row, column));
}

fn fetch_basis(block: Block, thread: u32) {}

fn load_share(block: Block, at: u32) -> f32 {
    return load_optimizer(block.basis + at);
}

fn send_moments(block: Block, thread: u32, will_improve: bool) {}

fn receive_along(block: Block, row: u32, first: u32) -> vec4f {
    return load_four(ALONG + place(block, row, first));
}

fn receive_moment(block: Block, row: u32, column: u32) -> f32 {
    return load_optimizer(FIRST_MOMENT + place(block, row, column));
}
$$ else
//
// All of that goes through workgroup memory. wgpu does not declare storage buffers coherent on
// Vulkan, so even after a barrier one thread may not see what another has stored in one.
//
// First it holds the exchange, a row after a row, and then the basis. Later the moments take the
// place of both, which for 64 rows fills WebGPU's 16 KB exactly.
$$ set rows = (blocks | map(attribute="rows") | max + 3) // 4 * 4
const BASIS = {{ rows * side }}u;
const MOMENTS = {{ rows * (side - 1) }}u;
var<workgroup> exchange: array<f32, {{ [(rows + side) * side, 2 * rows * (side - 1)] | max }}>;

fn exchange_barrier() {
    workgroupBarrier();
}

// Four weights lie along a row, and four biases down the last column.
fn places_of_four(block: Block, four: u32) -> vec4u {
    let weights = block.rows * block.width;
    let numbers = 4u * four + vec4u(0u, 1u, 2u, 3u);
    let along_row = numbers + row_of_four(block, four) * (SIDE - block.width);
    return select((numbers - weights) * SIDE + BIAS, along_row, 4u * four < weights);
}

fn send_four(block: Block, four: u32, value: vec4f) {
    let places = places_of_four(block, four);
$$ for k in range(4)
    exchange[places[{{ k }}]] = value[{{ k }}];
$$ endfor
}

fn receive_four(block: Block, four: u32) -> vec4f {
    let places = places_of_four(block, four);
    return vec4f(exchange[places.x], exchange[places.y], exchange[places.z], exchange[places.w]);
}

fn send(block: Block, row: u32, column: u32, value: f32) {
    exchange[row * SIDE + column] = value;
}

fn receive(block: Block, row: u32, column: u32) -> f32 {
    return exchange[row * SIDE + column];
}

// One thread reads all of it in turn, which from a buffer would be a chain of cache misses.
fn fetch_basis(block: Block, thread: u32) {
$$ call each("item", "thread", tuning.adam_threads, "SIDE * SIDE")
        exchange[BASIS + item] = load_optimizer(block.basis + item);
$$ endcall
}

fn load_share(block: Block, at: u32) -> f32 {
    return exchange[BASIS + at];
}

// Each row is rotated, so that its owner and the next row's write to different memory banks.
fn moment_place(row: u32, column: u32) -> u32 {
    return row * BIAS + (column + row) % BIAS;
}

// A row's owner reads back what it stored itself. No direction is improved for the bias, nor has
// a share of column 0 to improve, so those two are left out.
fn send_moments(block: Block, thread: u32, will_improve: bool) {
    exchange_barrier();
$$ call each("row", "thread", tuning.adam_threads, "select(0u, block.rows, will_improve)")
$$ call each("column", "0u", 1, "block.width")
        let next = select(column + 1u, BIAS, column + 1u == block.width);
        exchange[moment_place(row, column)] = load_optimizer(ALONG + place(block, row, column));
        if has_column(block, next) {
            exchange[MOMENTS + moment_place(row, next)] = load_optimizer(FIRST_MOMENT + place(block, row, next));
        }
$$ endcall
$$ endcall
    exchange_barrier();
}

fn receive_along(block: Block, row: u32, first: u32) -> vec4f {
    return vec4f({% for k in range(4) %}exchange[moment_place(row, first + {{ k }}u)], {% endfor %});
}

fn receive_moment(block: Block, row: u32, column: u32) -> f32 {
    return exchange[MOMENTS + moment_place(row, column)];
}
$$ endif
