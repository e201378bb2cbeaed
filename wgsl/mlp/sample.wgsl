// Makes the batches for a run of steps, one thread per sample and one row of workgroups per step.
//
// This is the only training kernel that sees the host's texture. Drivers recompile a kernel when
// the format of its texture changes, and this one is small.
$$ if recipe.replay
//
// The replay pool has a ring of records for each bucket of the parameter's range. A batch takes an
// equal share from every bucket in use. The share of the frame's own bucket comes straight from the
// frame, so that ring is written but not read here and the others read but not written. The result
// is therefore the same however the steps are divided among dispatches.
//
// An invalid sample never replaces a record. A frame with no valid pixel has no bucket, so its
// batches come from the pool alone, or are empty if the model could learn that by heart.
$$ endif
$$ from "gpu/storage.wgsl" import table, vectors
$$ from "gpu/loops.wgsl" import each
$$ from "sampling/frame.wgsl" import pixel
$$ include "optim/state.wgsl"
$$ include "mlp/call.wgsl"
$$ include "sampling/pixels.wgsl"

// {{ record | join(", ") }}. An invalid sample is all zeros.
struct Sample {
$$ for part in range(parts)
    part{{ part }}: vec4f,
$$ endfor
}

{{ table("samples", 2, "write", sample_columns, tuning.in_textures) }}
{{ pixel(model.signature, alpha, 0, 3 + recipe.replay) }}
$$ if recipe.replay
const BUCKET_SIZE = {{ bucket_size }}u;

{{ vectors("replay_pool", 3, "read_write", tuning) }}

fn recall(bucket: u32, place: u32) -> Sample {
    let at = (bucket * BUCKET_SIZE + place) * {{ parts }}u;
    return Sample({% for part in range(parts) %}load_replay_pool(at + {{ part }}u), {% endfor %});
}

fn remember(bucket: u32, place: u32, taken: Sample) {
$$ for part in range(parts)
    store_replay_pool((bucket * BUCKET_SIZE + place) * {{ parts }}u + {{ part }}u, taken.part{{ part }});
$$ endfor
}

// Remainders of numbers below 2^17. Many processors divide integers slowly, or one lane at a time.
fn remainder(number: u32, divisor: u32) -> u32 {
    return number - divisor * u32((f32(number) + 0.5) / f32(divisor));
}
$$ endif
const BATCH_SIZE = {{ batch_size }}u;

$$ include "mlp/picking.wgsl"

fn take_pixel(random: u32) -> Sample {
    let size = textureDimensions(frame0);
    let pixels = size.x * size.y;
    let pick = pick_pixel(random, size);
    var pixel = pick.pixel;
    let whole = picture_size(size);
    var place = place_of(texel_of(pixel, size));
$$ if holdout
    for (var skips = 0u; skips < {{ held_out_skips }}u && is_held_out(place.y * whole.x + place.x); skips++) {
        pixel = select(pixel + 1u, 0u, pixel + 1u == pixels);
        place = place_of(texel_of(pixel, size));
    }
$$ endif
    if any(place >= whole){{ " | is_held_out(place.y * whole.x + place.x)" if holdout }} {
        return Sample();
    }
    let xy = xy_of(place, whole, call.jitter);
    let found = load_pixel(texel_of(pixel, size), xy, call.t, call.encode_srgb);
    if !found.is_valid {
        return Sample();
    }
$$ for name in model.signature.fields
    let {{ name }} = found.fields.{{ name }};
$$ endfor
    let valid = pick.weight;
$$ for output in range(model.outputs)
$$ set color = model.signature.normalized("found.colors[%d][%d]" % (output // 4, output % 4))
$$ if model.transform == "log" and output < model.signature.colors
    let wanted{{ output }} = (log(max({{ color }}, 0.0) + {{ log_knee }}) - log({{ log_knee }})) / {{ log_gain }};
$$ else
    let wanted{{ output }} = {{ color }};
$$ endif
$$ endfor
    return Sample({% for four in record | batch(4, "0.0") %}vec4f({{ four | join(", ") }}), {% endfor %});
}

fn is_valid(taken: Sample) -> bool {
    return taken.part{{ record.index("valid") // 4 }}[{{ record.index("valid") % 4 }}] != 0.0;
}

fn take_from_frame(first_random: u32, saw_valid_sample: bool) -> Sample {
    var random = first_random;
    var taken = Sample();
$$ call each("tries", "0u", 1, recipe.tries)
        taken = take_pixel(random);
$$ if recipe.tries > 1
        if is_valid(taken) { break; }
        random = hash(random + 0x9e3779b9u);
$$ endif
$$ endcall
    if is_valid(taken) && !saw_valid_sample {
        atomicStore(&state.saw_valid_sample, 1u);
    }
    return taken;
}

fn key_of(step: u32) -> u32 {
    return hash({{ seed }}u + step);
}

$$ if recipe.replay
// The first samples of each batch go into the ring.
const KEPT = {{ kept }}u;

// The frame's sample for a place in a step's batch. If `keeps`, its place in the ring gets the last
// valid one of the dispatch's samples that fall there.
fn take_fresh(id: vec2u, first_step: u32, keeps: bool, cursor: u32, saw_valid_sample: bool) -> Sample {
    var own = Sample();
    let slot = id.y * KEPT + id.x;
    var earlier = slot;
    loop {
$$ if kept < batch_size
        let at = select(vec2u(earlier % KEPT, earlier / KEPT), id, earlier == slot);
$$ else
        let at = vec2u(earlier % KEPT, earlier / KEPT);
$$ endif
        let taken = take_from_frame(hash(at.x ^ key_of(first_step + at.y)), saw_valid_sample);
        if earlier == slot {
            own = taken;
        }
        if keeps & is_valid(taken) {
            remember(call.bucket, (cursor + slot) % BUCKET_SIZE, taken);
        }
        if !keeps | is_valid(taken) | (earlier < BUCKET_SIZE) { break; }
        earlier -= BUCKET_SIZE;
    }
    return own;
}

$$ endif
@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let first_step = state.steps;
    let saw_valid_sample = atomicLoad(&state.saw_valid_sample) != 0u;
$$ if recipe.replay
    let used_count = state.used_count;
    let own_filled = state.filled[call.bucket];
    let own_cursor = state.cursor[call.bucket];
    let is_blank = atomicLoad(&state.valid_call) != call.number;
    let own_bucket = select(call.bucket, NO_BUCKET, is_blank);
    let may_recall = !is_blank | (state.pool_size >= {{ least_pool }}u);
$$ endif
    if id.x >= BATCH_SIZE {
        return;
    }
    let slot = id.y * BATCH_SIZE + id.x;
    if slot == 0u {
        state.first_sampled_step = first_step;
        state.sampled_steps = workgroups.y;
        state.learning_rate = call.learning_rate;
        state.bucket = {{ "own_bucket" if recipe.replay else "call.bucket" }};
        state.width = picture_size(textureDimensions(frame0)).x;
        state.height = picture_size(textureDimensions(frame0)).y;
    }
    let key = key_of(first_step + id.y);

$$ if recipe.replay
    // Adam appends the frame's bucket to the list after the first step that uses it.
    let choices = max(used_count + u32((own_filled == 0u) & !is_blank), 1u);
    let choice = remainder((key >> 16u) + id.x * choices / BATCH_SIZE, choices);
    var bucket = own_bucket;
    if choice < used_count {
        bucket = state.used[choice];
    }

    // Earlier samples of this dispatch would mostly be overwritten, and in no fixed order.
    let keeps = (id.x < KEPT) & (id.y * KEPT + id.x + BUCKET_SIZE >= workgroups.y * KEPT);
    var taken = Sample();
    let is_fresh = !is_blank & (keeps | (bucket == own_bucket));
    if is_fresh {
        // A software driver loads for threads that are switched off too. Let those hit the cache.
        taken = take_fresh(select(vec2u(), id.xy, is_fresh), first_step, keeps, own_cursor, saw_valid_sample);
    }
    if (bucket != own_bucket) & may_recall {
        // A ring is in random order already, so a run of it is a fair sample, and quick to read.
$$ if model.is_compressed
        // Each step reads on from where the last one stopped, so a record is used about once.
        let share = BATCH_SIZE / choices;
        let place = (first_step + id.y) * share % BUCKET_SIZE + remainder(id.x, max(share, 1u));
$$ else
        let place = (hash(key ^ bucket) >> 16u) + id.x;
$$ endif
        taken = recall(bucket, remainder(place, state.filled[bucket]));
    }
$$ else
    let taken = take_from_frame(hash(id.x ^ key), saw_valid_sample);
$$ endif
    if !is_valid(taken) {
        atomicAdd(&state.masked[(first_step + id.y) % STEPS_AHEAD], {{ model.outputs }}u);
    }

$$ for part in range(parts)
    let at{{ part }} = {{ parts }}u * slot + {{ part }}u;
    store_samples(at{{ part }} % {{ sample_columns }}u, at{{ part }} / {{ sample_columns }}u, taken.part{{ part }});
$$ endfor
}
