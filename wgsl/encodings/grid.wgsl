{#- What each encoding that is made of grids needs beside cells.wgsl. A model may have several, so each
    function here starts with the encoding's name. -#}

$$ macro levels(slot)
fn {{ slot.encoding.name }}_level(number: u32) -> Level {
    var level: Level;
    $$ for grid, first_value, first_feature in slot.encoding.levels
        if number == {{ loop.index0 }}u {
            level.size = vec3u{{ grid.size }};
            level.channels = {{ grid.channels }}u;
            level.codec = {{ model.codec_number(grid.codec) }}u;
            level.first_value = {{ slot.first_value + first_value }}u;
            level.first_feature = {{ slot.first_feature + first_feature }}u;
            $$ if batch_size is defined
            level.touched = {{ grid.touched(batch_size) }};
            $$ endif
        }
    $$ endfor

    // A level may have no time axis.
    $$ set x, y, t = slot.encoding.wraps(model.signature) | map("lower")
    level.wraps = vec3({{ x }}, {{ y }}, {{ t }} & (level.size.z > 1u));
    return level;
}
$$ endmacro

$$ macro sample_point(slot)
$$ set t = record.index("t")
// Where the sample lies in the grids.
fn {{ slot.encoding.name }}_point(sample: u32) -> vec3f {
    return vec3f(load_part(sample, 0u).xy, load_part(sample, {{ t // 4 }}u)[{{ t % 4 }}]);
}
$$ endmacro

{#- Writes where the pixel lies in the grids, for live.wgsl. -#}
$$ macro live_point(slot)
vec3f({% for field in slot.encoding.over(model.signature) %}{{ model.signature.domain.field(field) }}, {% endfor %})
{%- endmacro %}

{# Its body gives `cell`, from `number`, `level`, `sample`, `corner` and `step`. -#}
$$ macro update(slot)
$$ set by_corner = slot.encoding.update(batch_size, threads).reads_samples
{{ levels(slot) }}
{{ sample_point(slot) if by_corner }}
// A workgroup serves one level. Where that has fewer texels than the batch has corners, a thread
// owns a texel. Otherwise it owns one corner of one sample. Either way, the batch bounds the cost.
fn {{ slot.encoding.name }}_update(workgroup: u32, thread: u32, step: Step) {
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
    let level = {{ slot.encoding.name }}_level(number);
    var first = level.first_value + item * level.channels;
    var owned = by_texel && item < level.size.x * level.size.y * level.size.z;
$$ if by_corner
    let sample = item >> firstTrailingBit(corner_count(level));
    if !by_texel && sample < {{ batch_size }}u {
        let corner = item & (corner_count(level) - 1u);
{{ caller() }}
        first = corner_index(level, cell, corner);
        owned = true;
    }
$$ endif
    // A value pays its penalty only when it is read, so each payment stands for the steps between.
    var own_step = step;
    own_step.penalty /= level.touched;
    if owned {
        var channel = 0u;
        loop {
            adam_step(first + channel, level.codec, own_step);
            channel++;
            if channel >= level.channels { break; }
        }
    }
}
$$ endmacro
