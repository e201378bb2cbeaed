// Where things lie in `optimizer`. A block is all of a layer's rows, in up to {{ side - 1 }} columns and the bias.
$$ for name, start in optimizer_parts.items()
const {{ name | upper }} = {{ start }}u;
$$ endfor

const SIDE = {{ side }}u; // of a block's basis, which is a square matrix with a direction in each row
const BIAS = SIDE - 1u; // the bias's column

struct Block {
    first_weight: u32,
    stride: u32,
    width: u32,
    rows: u32,
    first_bias: u32, // 0 unless this is the layer's last block
    basis: u32,
}

fn block_number(number: u32) -> Block {
    var block: Block;
    $$ for block in blocks
        if number == {{ loop.index0 }}u {
            block = Block(
                {{ block.first_weight }}u, {{ block.stride }}u, {{ block.width }}u, {{ block.rows }}u,
                {{ block.first_bias or 0 }}u, BASES + {{ loop.index0 }}u * {{ side * side }}u,
            );
        }
    $$ endfor
    return block;
}

// This uses & and |. With && and ||, its many calls make so many branches that SwiftShader never
// finishes compiling them.
fn has_column(block: Block, column: u32) -> bool {
    return (column < block.width) | ((column == BIAS) & (block.first_bias > 0u));
}

// Where a weight or a bias of the block lies among all the model's parameters.
fn place(block: Block, row: u32, column: u32) -> u32 {
    return select(block.first_weight + row * block.stride + column, block.first_bias + row, column == BIAS);
}

fn load_vec4(at: u32) -> vec4f {
    return vec4f(load_optimizer(at), load_optimizer(at + 1u), load_optimizer(at + 2u), load_optimizer(at + 3u));
}
