{#- Feature grids while they train. table.wgsl says what each of the last four macros is for. -#}

{#- One piece of code serves every level, because software drivers compile slowly. -#}
$$ macro cells(slot)
struct GridLevel {
    size: vec3u,
    channels: u32,
    first_value: u32,
    first_feature: u32,
}

struct GridCell {
    low: vec3u,
    high: vec3u,
    share: vec3f, // of the high corner
}

fn grid_level(number: u32) -> GridLevel {
    var level: GridLevel;
$$ for grid, first_value, first_feature in slot.encoding.levels
    if number == {{ loop.index0 }}u {
        level = GridLevel(vec3u{{ grid.size }}, {{ grid.channels }}u, {{ slot.first_value + first_value }}u, {{ slot.first_feature + first_feature }}u);
    }
$$ endfor
    return level;
}

fn grid_cell(level: GridLevel, point: vec3f) -> GridCell {
    let last = level.size - 1u;
    // Along an axis that repeats, the first texel follows the last. A level may have no time axis.
    let wraps = vec3({{ slot.encoding.wraps(model.domain) | join(", ") | lower }} & (last.z > 0u));
    let position = saturate(point * 0.5 + 0.5) * vec3f(last + vec3u(wraps));
    let low = min(vec3u(position), last);
    let high = select(min(low + 1u, last), vec3u(), wraps & (low == last));
    return GridCell(low, high, position - vec3f(low));
}

// Corners 0 to 3 are at the earlier time. A level with no time axis has only those.
fn grid_corners(level: GridLevel) -> u32 {
    return select(4u, 8u, level.size.z > 1u);
}

fn grid_is_high(corner: u32) -> vec3<bool> {
    return (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u();
}

// Of the texel's first channel.
fn grid_index(level: GridLevel, cell: GridCell, corner: u32) -> u32 {
    let at = select(cell.low, cell.high, grid_is_high(corner));
    return level.first_value + ((at.z * level.size.y + at.y) * level.size.x + at.x) * level.channels;
}

fn grid_weight(cell: GridCell, corner: u32) -> f32 {
    let shares = select(1.0 - cell.share, cell.share, grid_is_high(corner));
    return shares.x * shares.y * shares.z;
}
$$ endmacro

$$ macro sample_point()
$$ set t = record.index("t")
// Where the sample lies in the grids.
fn grid_point(sample: u32) -> vec3f {
    return vec3f(load_part(sample, 0u).xy, load_part(sample, {{ t // 4 }}u)[{{ t % 4 }}]);
}
$$ endmacro

$$ macro training(slot)
{{ cells(slot) }}
{{ sample_point() }}
// Both take two channels at a time, which share the work of finding the corners.
fn grids_gather(number: u32, group: u32) {
    let level = grid_level(number);
$$ for lane in range(4)
    let cell{{ lane }} = grid_cell(level, grid_point(sample_number(4u * group + {{ lane }}u)));
$$ endfor
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let next = min(channel + 1u, level.channels - 1u);
        var first = vec4f();
        var second = vec4f();
        for (var corner = 0u; corner < grid_corners(level); corner++) {
$$ for lane in range(4)
            let weight{{ lane }} = grid_weight(cell{{ lane }}, corner);
            let index{{ lane }} = grid_index(level, cell{{ lane }}, corner);
            first[{{ lane }}] += weight{{ lane }} * load_table(index{{ lane }} + channel);
            second[{{ lane }}] += weight{{ lane }} * load_table(index{{ lane }} + next);
$$ endfor
        }
        store_tile(level.first_feature + channel, group, first);
        store_tile(level.first_feature + next, group, second);
    }
}

fn grids_scatter(number: u32, sample: u32) {
    let level = grid_level(number);
    let cell = grid_cell(level, grid_point(sample_number(sample)));
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let feature = level.first_feature + channel;
        let deltas = vec2f(load_delta(feature, sample), load_delta(feature + 1u, sample));
        for (var corner = 0u; corner < grid_corners(level); corner++) {
            let index = grid_index(level, cell, corner) + channel;
            let amounts = deltas * grid_weight(cell, corner);
            add_gradient(index, amounts.x);
            if level.channels > 1u {
                add_gradient(index + 1u, amounts.y);
            }
        }
    }
}
$$ endmacro

$$ macro adam(slot)
$$ set by_corner = slot.encoding.update(batch_size, threads).reads_samples
{{ cells(slot) }}
{{ sample_point() if by_corner }}
// A workgroup serves one level. Where that has fewer texels than the batch has corners, a thread
// owns a texel. Otherwise it owns one corner of one sample. Either way, the batch bounds the cost.
fn grids_update(workgroup: u32, thread: u32, step: Step) {
    var number = 0u;
    var item = 0u;
    var by_texel = false;
$$ for sweep in slot.encoding.sweeps(batch_size, threads)
    if workgroup >= {{ sweep.first_workgroup }}u {
        number = {{ loop.index0 }}u;
        item = (workgroup - {{ sweep.first_workgroup }}u) * {{ threads }}u + thread;
        by_texel = {{ sweep.by_texel | lower }};
    }
$$ endfor
    let level = grid_level(number);
    var first = level.first_value + item * level.channels;
    var owned = by_texel && item < level.size.x * level.size.y * level.size.z;
$$ if by_corner
    let sample = item >> firstTrailingBit(grid_corners(level));
    if !by_texel && sample < {{ batch_size }}u {
        let cell = grid_cell(level, grid_point(step.first_sample + sample));
        first = grid_index(level, cell, item & (grid_corners(level) - 1u));
        owned = true;
    }
$$ endif
    for (var index = first; owned && index < first + level.channels; index++) {
        adam_step(index, step);
    }
}
$$ endmacro

$$ macro live(slot)
{{ cells(slot) }}
// Past the level's last channel, the result means nothing.
fn grids_look_up(level: GridLevel, point: vec3f) -> vec4f {
    let cell = grid_cell(level, point);
    var value = vec4f();
    for (var corner = 0u; corner < grid_corners(level); corner++) {
        let at = grid_index(level, cell, corner) + min(vec4u(0u, 1u, 2u, 3u), vec4u(level.channels - 1u));
        let texel = vec4f(load_table(at.x), load_table(at.y), load_table(at.z), load_table(at.w));
        value += grid_weight(cell, corner) * round_to_half(texel);
    }
    return value;
}
$$ endmacro

$$ macro live_features(slot)
$$ set domain = model.domain
    let place = vec3f({% for field in slot.encoding.over(domain) %}{{ domain.field(field) }}, {% endfor %});
$$ for _ in slot.encoding.grids
    let grid{{ loop.index0 }} = grids_look_up(grid_level({{ loop.index0 }}u), place);
$$ endfor
$$ endmacro
