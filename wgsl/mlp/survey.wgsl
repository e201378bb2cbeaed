// Counts some of each compressed grid's codes, by context and symbol, as checkpoint/codecs/contexts.py
// would find them. A thread owns one code, and a row of workgroups one grid.
$$ from "gpu/storage.wgsl" import vectors
$$ include "optim/state.wgsl"
$$ include "sampling/pixels.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
{{ vectors("table", 1, "read", tuning) }}
// For each grid and context: a count of each symbol, and then the bits that larger codes add.
@group(0) @binding(2) var<storage, read_write> tally: array<atomic<u32>>;

struct Grid {
    first_value: u32,
    shape: vec4i, // along t, y, x and the channels
    per_step: f32,
    sampled: u32,
}

fn code_at(grid: Grid, place: vec4i) -> i32 {
    let at = clamp(place, vec4i(), grid.shape - 1);
    let index = ((at.x * grid.shape.y + at.y) * grid.shape.z + at.z) * grid.shape.w + at.w;
    return select(0, i32(round(load_table_from(grid.first_value + u32(index)).x * grid.per_step)), all(at == place));
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    let step = state.steps;
    var grid: Grid;
$$ for each in surveyed
    if id.y == {{ loop.index0 }}u {
        grid = Grid({{ each.first_value }}u, vec4i{{ each.shape }}, {{ 1 / each.step }}, {{ each.sampled }}u);
    }
$$ endfor
    if id.x >= grid.sampled {
        return;
    }
    // One code at random from each of as many equal runs.
    let shape = vec4u(grid.shape);
    let count = shape.x * shape.y * shape.z * shape.w;
    let run = count / grid.sampled;
    let longer = count % grid.sampled;
    let index = id.x * run + min(id.x, longer) + hash(id.x ^ hash(step)) % (run + u32(id.x < longer));
    let texel = index / shape.w;
    let place = vec4i(vec4u(texel / (shape.z * shape.y), texel / shape.z % shape.y, texel % shape.z, index % shape.w));
    // It stands for its whole run.
    let weight = run + u32(id.x < longer);

    var total = 0;
$$ for step, weight in contexts.NEIGHBOURS
    let near{{ loop.index0 }} = code_at(grid, place + vec4i{{ step }});
    total += {{ weight }} * abs(near{{ loop.index0 }});
$$ endfor
    let beside = sign(near0 + near1);
    let before = sign(near2);
    let suggested = select(select(1, before, before != 0), beside, beside != 0);
    var context = 3 * abs(beside) + before * suggested;
$$ for start in contexts.CLASSES[1:]
    context += select(0, {{ contexts.AGREEMENTS }}, total >= {{ start }});
$$ endfor

    $$ set limit = symbols // 2
    let code = code_at(grid, place) * suggested;
    let row = (id.y * {{ contexts.CONTEXTS }}u + u32(context)) * {{ symbols + 1 }}u;
    atomicAdd(&tally[row + u32(clamp(code, -{{ limit }}, {{ limit }}) + {{ limit }})], weight);
    if abs(code) > {{ limit }} {
        atomicAdd(&tally[row + {{ symbols }}u], weight * (2u + firstLeadingBit(u32(abs(code) - {{ limit }}))));
    }
}
