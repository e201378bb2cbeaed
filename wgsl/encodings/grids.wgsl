{#- Feature grids while they train. table.wgsl says what each macro is for. -#}
$$ from "encodings/grid.wgsl" import levels, live_point, sample_point with context

$$ macro training(slot)
{{ levels(slot) }}
{{ sample_point(slot) }}
// Both take two channels at a time, which share the work of finding the corners.
fn grids_gather(number: u32, group: u32) {
    let level = grids_level(number);
    $$ for lane in range(plan.group_size)
        let cell_{{ lane }} = cell_at(level, grids_point(sample_number(4u * group + {{ lane }}u)));
    $$ endfor
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let next = min(channel + 1u, level.channels - 1u);
        var first = vec4f();
        var second = vec4f();
        for (var corner = 0u; corner < corner_count(level); corner++) {
            $$ for lane in range(plan.group_size)
            {
                let weight = corner_weight(cell_{{ lane }}, corner);
                let at = corner_index(level, cell_{{ lane }}, corner);
                let values = as_read(load_table_from(at + channel), level.codec);
                first[{{ lane }}] += weight * values.x;
                second[{{ lane }}] += weight * values.y;
            }
            $$ endfor
        }
        // In this order, because with one channel both go to the same row.
        store_tile(level.first_feature + next, group, second);
        store_tile(level.first_feature + channel, group, first);
    }
}

fn grids_scatter(number: u32, sample: u32) {
    let level = grids_level(number);
    let cell = cell_at(level, grids_point(sample_number(sample)));
    for (var channel = 0u; channel < level.channels; channel += 2u) {
        let feature = level.first_feature + channel;
        let deltas = vec2f(load_delta(feature, sample), load_delta(feature + 1u, sample));
        for (var corner = 0u; corner < corner_count(level); corner++) {
            let index = corner_index(level, cell, corner) + channel;
            let amounts = deltas * corner_weight(cell, corner);
$$ set channels = slot.encoding.grids | map(attribute="channels") | list
$$ if 1 in channels
            if level.channels == 1u {
                add_gradient(index, amounts.x);
            }
$$ endif
            if level.channels > 1u {
                add_gradients(index, amounts);
            }
        }
    }
}
$$ endmacro

$$ macro live(slot)
{{ levels(slot) }}
// Past the level's last channel, the result means nothing.
fn grids_look_up(level: Level, point: vec3f) -> vec4f {
    let cell = cell_at(level, point);
    var value = vec4f();
    for (var corner = 0u; corner < corner_count(level); corner++) {
        let texel = load_table_from(corner_index(level, cell, corner));
        value += corner_weight(cell, corner) * as_read(texel, level.codec);
    }
    return value;
}
$$ endmacro

$$ macro live_features(slot)
    let place = {{ live_point(slot) }};
$$ for _ in slot.encoding.grids
    let grid{{ loop.index0 }} = grids_look_up(grids_level({{ loop.index0 }}u), place);
$$ endfor
$$ endmacro
