// Grids while they train: all in one table of numbers, which gpu/grid_table.py lays out.
// One piece of code serves every level, because software drivers compile slowly.
struct Level {
    size: vec3u,
    channels: u32,
    first_value: u32,
    first_feature: u32,
}

struct Cell {
    low: vec3u,
    high: vec3u,
    share: vec3f, // of the high corner
}

fn level_number(number: u32) -> Level {
    var level: Level;
$$ for level in levels
    if number == {{ loop.index0 }}u {
        level = Level(vec3u{{ level.grid.size }}, {{ level.grid.channels }}u, {{ level.first_value }}u, {{ level.first_feature }}u);
    }
$$ endfor
    return level;
}

fn cell_at(level: Level, point: vec3f) -> Cell {
    let last = level.size - 1u;
$$ if model.domain == "direction"
    // x goes all the way round, so the first column follows the last.
    let position = saturate(point * 0.5 + 0.5) * vec3f(last + vec3u(1u, 0u, 0u));
    let low = min(vec3u(position), last);
    let high = vec3u(select(low.x + 1u, 0u, low.x == last.x), min(low + 1u, last).yz);
$$ else
    let position = saturate(point * 0.5 + 0.5) * vec3f(last);
    let low = min(vec3u(position), last);
    let high = min(low + 1u, last);
$$ endif
    return Cell(low, high, position - vec3f(low));
}

// Corners 0 to 3 are at the earlier time. A level with no time axis has only those.
fn corner_count(level: Level) -> u32 {
    return select(4u, 8u, level.size.z > 1u);
}

fn is_high(corner: u32) -> vec3<bool> {
    return (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u();
}

// Of the texel's first channel.
fn corner_index(level: Level, cell: Cell, corner: u32) -> u32 {
    let at = select(cell.low, cell.high, is_high(corner));
    return level.first_value + ((at.z * level.size.y + at.y) * level.size.x + at.x) * level.channels;
}

fn corner_weight(cell: Cell, corner: u32) -> f32 {
    let shares = select(1.0 - cell.share, cell.share, is_high(corner));
    return shares.x * shares.y * shares.z;
}

