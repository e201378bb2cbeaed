// Interpolation in a grid, for any encoding that is made of them. The level is an argument, so that
// one piece of code serves them all: software drivers compile slowly.
struct Level {
    size: vec3u,
    channels: u32,
    codec: u32,
    first_value: u32,
    first_feature: u32,
    wraps: vec3<bool>, // along each axis, whether the first texel follows the last
}

struct Cell {
    low: vec3u,
    high: vec3u,
    share: vec3f, // of the high corner
}

// How many cells lie along each axis.
fn cell_counts(level: Level) -> vec3f {
    return vec3f(level.size - 1u + vec3u(level.wraps));
}

fn cell_from(level: Level, low: vec3u, share: vec3f) -> Cell {
    let last = level.size - 1u;
    return Cell(low, select(min(low + 1u, last), vec3u(), level.wraps & (low == last)), share);
}

fn cell_at(level: Level, point: vec3f) -> Cell {
    let position = saturate(point * 0.5 + 0.5) * cell_counts(level);
    let low = min(vec3u(position), level.size - 1u);
    return cell_from(level, low, position - vec3f(low));
}

// Corners 0 to 3 are at the earlier time. A level with no time axis has only those.
fn corner_count(level: Level) -> u32 {
    return select(4u, 8u, level.size.z > 1u);
}

fn corner_is_high(corner: u32) -> vec3<bool> {
    return (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u();
}

// Of the texel's first channel.
fn corner_index(level: Level, cell: Cell, corner: u32) -> u32 {
    let at = select(cell.low, cell.high, corner_is_high(corner));
    return level.first_value + ((at.z * level.size.y + at.y) * level.size.x + at.x) * level.channels;
}

fn corner_weight(cell: Cell, corner: u32) -> f32 {
    let shares = select(1.0 - cell.share, cell.share, corner_is_high(corner));
    return shares.x * shares.y * shares.z;
}
