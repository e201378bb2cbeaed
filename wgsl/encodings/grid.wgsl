{#- What each encoding that is made of grids needs beside cells.wgsl. A model may have several, so each
    function here starts with the encoding's name. -#}

$$ macro levels(slot)
fn {{ slot.encoding.name }}_level(number: u32) -> Level {
    var level: Level;
    $$ for grid, first_feature in slot.encoding.levels
        if number == {{ loop.index0 }}u {
            level.size = vec3u{{ grid.size }};
            level.channels = {{ grid.channels }}u;
            level.codec = {{ model.codec_number(grid.codec) }}u;
            level.first_value = {{ (slot.places.values() | list)[loop.index0].start }}u;
            level.first_feature = {{ slot.first_feature + first_feature }}u;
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
$$ if slot.encoding.own_axes(model.signature)
    $$ for four in model.signature.fields | batch(4)
    let part_{{ loop.index0 }} = load_part(sample, {{ loop.index0 }}u);
    $$ endfor
    $$ for name in model.signature.fields
    let {{ name }} = part_{{ loop.index0 // 4 }}[{{ loop.index0 % 4 }}];
    $$ endfor
    $$ for name, expression in model.signature.domain.definitions
    let {{ name }} = {{ expression }};
    $$ endfor
    return {{ live_point(slot) }};
$$ else
    return vec3f(load_part(sample, 0u).xy, load_part(sample, {{ t // 4 }}u)[{{ t % 4 }}]);
$$ endif
}
$$ endmacro

{#- Writes where the pixel lies in the grids, for live.wgsl. -#}
$$ macro live_point(slot)
vec3f({% for axis in slot.encoding.own_axes(model.signature) %}{{ axis.code }}, {% else %}{% for field in slot.encoding.over(model.signature) %}{{ model.signature.domain.field(field) }}, {% endfor %}{% endfor %})
{%- endmacro %}
