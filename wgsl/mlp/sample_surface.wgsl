// Makes a material's batches, as sample.wgsl does a picture's. Its frames have every mip level.
//
// Samples come in patches: one from each 2 x 2 texels of a small square. So a patch's threads take
// the same path and find their latents in the cache, and every latent is reached about as often.
// Most patches lie on the texels of one level. The rest lie between texels and between levels, and
// want what a trilinear sampler would give there.
$$ from "gpu/storage.wgsl" import table
$$ from "gpu/loops.wgsl" import each
$$ include "optim/state.wgsl"
$$ include "mlp/call.wgsl"
$$ include "sampling/pixels.wgsl"
$$ set surface, targets = model.signature.domain, model.signature.targets

{{ table("samples", 2, "write", sample_columns, tuning.in_textures) }}
$$ for target in range(targets)
@group(0) @binding({{ 3 + target }}) var frame{{ target }}: texture_2d<f32>;
$$ endfor

const BATCH_SIZE = {{ batch_size }}u;
const SIZE = vec2u{{ surface.size }};
const LAST_LEVEL = {{ surface.levels - 1 }}.0;
const PATCH_SIDE = 4u; // in samples
const BETWEEN = 0.12; // the share of the patches
const GOLDEN = 0x9e3779b9u;

// Two numbers from 0 to 1.
fn shares(random: u32) -> vec2f {
    return (vec2f(vec2u(random >> 16u, random & 0xffffu)) + 0.5) / 65536.0;
}

fn size_of(level: u32) -> vec2u {
    return max(SIZE >> vec2u(level), vec2u(1u));
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let first_step = state.steps;
    if id.x >= BATCH_SIZE {
        return;
    }
    let slot = id.y * BATCH_SIZE + id.x;
    if slot == 0u {
        state.first_sampled_step = first_step;
        state.sampled_steps = workgroups.y;
        state.learning_rate = call.learning_rate;
        state.width = SIZE.x;
        state.height = SIZE.y;
        atomicStore(&state.saw_valid_sample, 1u);
    }

    const PATCH = PATCH_SIDE * PATCH_SIDE;
    let number = (first_step + id.y) * ((BATCH_SIZE + PATCH - 1u) / PATCH) + id.x / PATCH;
    let key = hash(number + hash({{ seed }}u));
    let choice = shares(key);
    var level = 0u;
$$ for count in range(1, surface.levels)
    level += u32(choice.x > {{ surface.level_shares[:count] | sum }});
$$ endfor
    let is_between = choice.y < BETWEEN;
    let nudge = select(0.0, round(256.0 * choice.y / BETWEEN) / 256.0 - 0.5, is_between);
    let depth = clamp(f32(level) + nudge, 0.0, LAST_LEVEL);

    // Multiples of the golden ratio go through a level's patches evenly, and far apart. A patch is
    // moved by a random amount, so that no texel is always at its edge, and wraps round.
    let size = size_of(level);
    let patches = (size + 2u * PATCH_SIDE - 1u) / (2u * PATCH_SIDE);
    let place = f32((number * GOLDEN) >> 9u) / 8388608.0 * f32(patches.x * patches.y);
    let row = floor(place / f32(patches.x));
    let origin = vec2f(floor(place) - row * f32(patches.x), row) / vec2f(patches) * vec2f(size);
    let cell = vec2f(vec2u(id.x, id.x / PATCH_SIDE) % PATCH_SIDE);
    let within = floor(origin + shares(hash(key))) + 2.0 * (cell + shares(hash(key + id.x % PATCH + 1u)));
    let uv = fract(select(floor(within) + 0.5, within, is_between) / vec2f(size));

$$ for target in range(targets)
    var maps{{ target }} = vec4f();
$$ endfor
    let corners = select(1u, 8u, is_between);
$$ call each("corner", "0u", 1, "corners")
        let deeper = floor(depth) + f32(corner / 4u);
        let mip = u32(min(deeper, LAST_LEVEL));
        let extent = vec2f(size_of(mip));
        let position = uv * extent - 0.5;
        let low = select(round(position), floor(position), is_between);
        let at = low + vec2f(vec2u(corner, corner / 2u) % 2u);
        let tents = 1.0 - abs(vec3f(position - at, depth - deeper));
        let weight = select(1.0, tents.x * tents.y * tents.z, is_between);
        let texel = vec2u(at - extent * floor((at + 0.5) / extent));
    $$ for target in range(targets)
        maps{{ target }} += weight * textureLoad(frame{{ target }}, texel, mip);
    $$ endfor
$$ endcall

    let x = 2.0 * uv.x - 1.0;
    let y = 2.0 * uv.y - 1.0;
    let t = 2.0 * depth / LAST_LEVEL - 1.0;
$$ for name in model.signature.named_fields
    let {{ name }} = call.t{{ "[%d]" % (loop.index // 4) if model.signature.t_vectors > 1 }}[{{ loop.index % 4 }}];
$$ endfor
    let valid = 1.0;
$$ for output in range(model.outputs)
    let wanted{{ output }} = maps{{ output // 4 }}[{{ output % 4 }}];
$$ endfor
$$ for four in record | batch(4, "0.0")
    let at{{ loop.index0 }} = {{ parts }}u * slot + {{ loop.index0 }}u;
    store_samples(at{{ loop.index0 }} % {{ sample_columns }}u, at{{ loop.index0 }} / {{ sample_columns }}u, vec4f({{ four | join(", ") }}));
$$ endfor
}
