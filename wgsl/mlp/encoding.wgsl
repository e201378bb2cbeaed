// From the table of samples to features and targets, a sample group at a time.
$$ set valid = record.index("valid")

// Loads one vec4 of each of the group's samples, and transposes them: a column is then one field of
// all four samples.
fn load_group(group: u32, part: u32) -> mat4x4f {
    return transpose(mat4x4f(
        load_part(sample_number(4u * group), part),
        load_part(sample_number(4u * group + 1u), part),
        load_part(sample_number(4u * group + 2u), part),
        load_part(sample_number(4u * group + 3u), part),
    ));
}

// Writes the fixed features to the tile, after those of the encodings that train.
fn encode(group: u32) {
    $$ for part in range(parts)
        let part_{{ part }} = load_group(group, {{ part }}u);
    $$ endfor
    $$ for name in record
        let {{ name }} = part_{{ loop.index0 // 4 }}[{{ loop.index0 % 4 }}];
    $$ endfor
    $$ for name, expression in model.signature.domain.definitions
        let {{ name }} = {{ expression }};
    $$ endfor
    $$ for definition in fixed.statements
        let {{ definition.name }} = {{ definition.value }};
    $$ endfor
    $$ for expression in fixed.features + ["0.0"] * (model.layers[0].columns - model.shape[0])
        store_tile({{ model.trainable_features + loop.index0 }}u, group, vec4f({{ expression }}));
    $$ endfor
}

struct Targets {
    valid: vec4f, // how much each sample counts
    wanted: array<vec4f, {{ model.outputs }}>,
}

fn load_targets(group: u32) -> Targets {
    $$ for part in range(valid // 4, parts)
        let part_{{ part }} = load_group(group, {{ part }}u);
    $$ endfor
    let in_batch = vec4u(
        place_in_batch(4u * group),
        place_in_batch(4u * group + 1u),
        place_in_batch(4u * group + 2u),
        place_in_batch(4u * group + 3u),
    ) < vec4u(BATCH_SIZE);
    return Targets(
        select(vec4f(), part_{{ valid // 4 }}[{{ valid % 4 }}], in_batch),
        array(
            $$ for field in range(valid + 1, record | length)
                part_{{ field // 4 }}[{{ field % 4 }}],
            $$ endfor
        ),
    );
}

$$ if model.trainable
$$ include "encodings/table.wgsl"
$$ endif
