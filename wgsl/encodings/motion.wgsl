{#- Keyframes that a velocity field carries, while they train. table.wgsl says what each of the last
    three macros is for, and encodings/motion.py has the mathematics.

    The levels are the keyframes' and then the velocity's. -#}
$$ from "gpu/loops.wgsl" import each
$$ from "encodings/grid.wgsl" import levels, live_point, sample_point with context

$$ macro reading(slot, sides=2)
$$ set motion = slot.encoding
$$ set velocity_levels = range(motion.keyframes | length, motion.levels | length)
{{ levels(slot) }}
// Where a sample reads one of its two keyframes.
struct motion_Read {
    point: vec3f, // on the grids
    slope: vec2f, // of that, as the velocity changes
    weight: f32,
}

// From the picture to the grids, whose texels are not evenly spread. The slopes are in z and w.
fn motion_spread(place: vec2f) -> vec4f {
    let wraps = motion_level(0u).wraps.xy;
    let within = select(clamp(place, vec2f(-1.0), vec2f(1.0)), place - 2.0 * floor(0.5 * place + 0.5), wraps);
    var spread = vec2f(-1.0);
    var slope = vec2f();
$$ for start, changes in motion.spread.bends
    spread += vec2f{{ changes }} * max(within - ({{ start }}), vec2f());
    slope += select(vec2f(), vec2f{{ changes }}, within >= vec2f({{ start }}));
$$ endfor
    return vec4f(spread, select(vec2f(), slope, wraps | (abs(place) < vec2f(1.0))));
}

// A cell's four corners, at its earlier or its later time. A column is one channel of them.
fn motion_texels(level: Level, cell: Cell, side: u32) -> mat4x4f {
    return transpose(mat4x4f(
$$ for corner in range(4)
        as_read(load_table_from(corner_index(level, cell, 4u * side + {{ corner }}u)), level.codec),
$$ endfor
    ));
}

fn motion_weights(cell: Cell) -> vec4f {
    let x = vec2f(1.0 - cell.share.x, cell.share.x);
    return vec4f(x * (1.0 - cell.share.y), x * cell.share.y);
}

fn motion_blend(texels: vec4f, weights: vec4f) -> f32 {
    let terms = texels * weights;
    return terms.x + terms.y + terms.z + terms.w;
}

fn motion_share(cell: Cell, side: u32) -> f32 {
    return select(1.0 - cell.share.z, cell.share.z, side == 1u);
}

fn motion_velocity(point: vec3f) -> vec2f {
    let spread = vec3f(motion_spread(point.xy).xy, point.z);
    var velocity = vec2f();
    $$ call each("side", "0u", 1, sides)
        $$ for number in velocity_levels
        {
            let level = motion_level({{ number }}u);
            let cell = cell_at(level, spread);
            let weights = motion_weights(cell) * motion_share(cell, side);
            let texels = motion_texels(level, cell, side);
            velocity += vec2f(motion_blend(texels[0], weights), motion_blend(texels[1], weights));
        }
        $$ endfor
    $$ endcall
    return velocity;
}

// Side 0 is the keyframe before the sample, and side 1 the one after.
fn motion_read(point: vec3f, velocity: vec2f, side: u32) -> motion_Read {
    let cell = cell_at(motion_level(0u), point);
    let travel = {{ motion.SPEED }} * (f32(side) - cell.share.z);
    let spread = motion_spread(point.xy + travel * velocity);
    return motion_Read(vec3f(spread.xy, point.z), travel * spread.zw, motion_share(cell, side));
}

// The slopes of a bilinear read along x and y, as its point crosses a cell.
fn motion_slopes(cell: Cell, texels: vec4f) -> vec2f {
    return mix(texels.yz - texels.xx, texels.ww - texels.zy, cell.share.yx);
}

struct motion_Found {
    velocity: vec2f,
$$ for feature in range(motion.width)
    feature_{{ feature }}: f32,
    slope_{{ feature }}: vec2f, // as the velocity changes
$$ endfor
}

fn motion_look_up(point: vec3f) -> motion_Found {
    var found = motion_Found();
    found.velocity = motion_velocity(point);
    $$ call each("side", "0u", 1, sides)
        let read = motion_read(point, found.velocity, side);
        $$ for grid, first in motion.levels[:motion.keyframes | length]
        {
            let level = motion_level({{ loop.index0 }}u);
            let cell = cell_at(level, read.point);
            let weights = motion_weights(cell) * read.weight;
            let pace = 0.5 * cell_counts(level).xy * (read.weight * read.slope);
            let texels = motion_texels(level, cell, side);
            $$ for channel in range(grid.channels)
                found.feature_{{ first + channel }} += motion_blend(texels[{{ channel }}], weights);
                found.slope_{{ first + channel }} += pace * motion_slopes(cell, texels[{{ channel }}]);
            $$ endfor
        }
        $$ endfor
    $$ endcall
    return found;
}
$$ endmacro

$$ macro training(slot)
$$ set motion = slot.encoding
$$ set velocity_levels = range(motion.keyframes | length, motion.levels | length)
$$ set sides = 2 if tuning.holds_inputs else "2u + hidden_zero()"
{{ reading(slot, sides) }}
{{ sample_point(slot) }}
$$ if plan.resident
// There one thread gathers and scatters a sample, and need not read its texels again.
var<private> motion_found: motion_Found;

$$ endif
// Each sample's features are shifted in, the last first, so that no vector needs a run-time index.
fn motion_gather(part: u32, group: u32) {
    $$ for feature in range(motion.width)
        var features_{{ feature }} = vec4f();
    $$ endfor
    $$ call each("lane", "0u", 1, plan.group_size)
        let found = motion_look_up(motion_point(sample_number(4u * group + {{ plan.group_size - 1 }}u - lane)));
        {{ "motion_found = found;" if plan.resident }}
        $$ for feature in range(motion.width)
            features_{{ feature }} = vec4f(found.feature_{{ feature }}, features_{{ feature }}.xyz);
        $$ endfor
    $$ endcall
    $$ for feature in range(motion.width)
        store_tile({{ slot.first_feature + feature }}u, group, features_{{ feature }});
    $$ endfor
}

// To a pair of channels of a cell's four corners.
fn motion_add(level: Level, cell: Cell, side: u32, channel: u32, deltas: vec2f, weights: vec4f) {
$$ for corner in range(4)
    add_gradients(corner_index(level, cell, 4u * side + {{ corner }}u) + channel, deltas * weights[{{ corner }}]);
$$ endfor
}

fn motion_scatter(part: u32, sample: u32) {
    let point = motion_point(sample_number(sample));
    let found = {{ "motion_found" if plan.resident else "motion_look_up(point)" }};
    var pull = vec2f();
    $$ for feature in range(motion.width)
        let delta_{{ feature }} = load_delta({{ slot.first_feature + feature }}u, sample);
        pull += delta_{{ feature }} * found.slope_{{ feature }};
    $$ endfor

    // The keyframes.
    $$ call each("side", "0u", 1, sides)
        let read = motion_read(point, found.velocity, side);
        $$ for grid, first in motion.levels[:motion.keyframes | length]
        {
            let level = motion_level({{ loop.index0 }}u);
            let cell = cell_at(level, read.point);
            let weights = motion_weights(cell) * read.weight;
            $$ for corner in range(4) if grid.channels == 1
                add_gradient(corner_index(level, cell, 4u * side + {{ corner }}u), delta_{{ first }} * weights[{{ corner }}]);
            $$ endfor
            $$ for at in range(first, first + grid.channels - 1, 2)
                motion_add(level, cell, side, {{ at - first }}u, vec2f(delta_{{ at }}, delta_{{ at + 1 }}), weights);
            $$ endfor
        }
        $$ endfor
    $$ endcall

    // The velocity. Like any delta, this one is limited so that its sum cannot overflow.
    let limit = vec2f({{ delta_limit * fixed_point_scale }});
    pull = clamp(pull, -limit, limit);
    let spread = vec3f(motion_spread(point.xy).xy, point.z);
    $$ call each("side", "0u", 1, sides)
        $$ for number in velocity_levels
        {
            let level = motion_level({{ number }}u);
            let cell = cell_at(level, spread);
            motion_add(level, cell, side, 0u, pull, motion_share(cell, side) * motion_weights(cell));
        }
        $$ endfor
    $$ endcall
}
$$ endmacro

$$ macro live(slot)
{{ reading(slot) }}
$$ endmacro

$$ macro live_features(slot)
    let found = motion_look_up({{ live_point(slot) }});
$$ for name in slot.encoding.features
    let {{ name }} = found.feature_{{ loop.index0 }};
$$ endfor
$$ endmacro
