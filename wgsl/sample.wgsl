// Makes the batches for a run of steps, one thread per sample.
//
// This is the only training kernel that sees the host's texture. Drivers recompile a kernel when
// the format of its texture changes, and this one is small.
$$ if recipe.replay
//
// The replay pool has a ring of records for each bucket of the parameter's range. A batch takes an
// equal share from every bucket in use. The share of the frame's own bucket comes straight from the
// frame, so that ring is written but not read here and the others read but not written. The result
// is therefore the same however the steps are divided among dispatches.
$$ endif
$$ from "table.wgsl" import table
$$ from "frame.wgsl" import pixel
$$ include "state.wgsl"
$$ include "pixels.wgsl"

struct Call {
    t: vec4f,
    jitter: vec2f,
    learning_rate: f32,
    bucket: u32,
    count: u32,
    encode_srgb: u32,
}

// {{ record | join(", ") }}. An invalid sample is all zeros.
struct Sample {
$$ for part in range(parts)
    part{{ part }}: vec4f,
$$ endfor
}

@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<uniform> call: Call;
{{ table("samples", 2, "write", sample_columns, tuning.in_textures) }}
{{ pixel(model, alpha, 0, 3 + recipe.replay) }}
$$ if recipe.replay
@group(0) @binding(3) var<storage, read_write> replay_pool: array<Sample>;

const BUCKET_SIZE = {{ bucket_size }}u;
$$ endif
const BATCH_SIZE = {{ batch_size }}u;

fn take_pixel(random: u32) -> Sample {
    let size = textureDimensions(frame0);
    let pixels = size.x * size.y;
    var pixel = random % pixels;
$$ if holdout
    for (var skips = 0u; skips < {{ held_out_skips }}u && is_held_out(pixel); skips++) {
        pixel = (pixel + 1u) % pixels;
    }
    if is_held_out(pixel) {
        return Sample();
    }
$$ endif
    let found = load_pixel(texel_of(pixel, size), call.jitter, call.t, call.encode_srgb);
    if !found.is_valid {
        return Sample();
    }
$$ for name in model.fields
    let {{ name }} = found.fields.{{ name }};
$$ endfor
    let valid = 1.0;
$$ for k in range(model.outputs)
$$ set color = "found.colors[%d][%d]" % (k // 4, k % 4)
$$ if model.transform == "log" and k < model.colors
    let wanted{{ k }} = (log(max({{ color }}, 0.0) + {{ log_knee }}) - log({{ log_knee }})) / {{ log_gain }};
$$ else
    let wanted{{ k }} = {{ color }};
$$ endif
$$ endfor
    return Sample({% for four in record | batch(4, "0.0") %}vec4f({{ four | join(", ") }}), {% endfor %});
}

fn is_valid(taken: Sample) -> bool {
    return taken.part{{ record.index("valid") // 4 }}[{{ record.index("valid") % 4 }}] != 0.0;
}

fn take_from_frame(first_random: u32) -> Sample {
    var random = first_random;
    var taken = Sample();
    for (var tries = 0u; tries < {{ recipe.tries }}u && !is_valid(taken); tries++) {
        taken = take_pixel(random);
        random = hash(random + 0x9e3779b9u);
    }
    if is_valid(taken) {
        atomicStore(&state.saw_valid_sample, 1u);
    }
    return taken;
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Before any branch, where a software driver can load these once for a whole vector of threads.
    let first_step = state.steps;
$$ if recipe.replay
    let used_count = state.used_count;
    let own_filled = state.filled[call.bucket];
$$ endif
    let slot = id.x;
    if slot >= call.count {
        return;
    }
    if slot == 0u {
        state.first_sampled_step = first_step;
        state.learning_rate = call.learning_rate;
        state.bucket = call.bucket;
        state.width = textureDimensions(frame0).x;
        state.height = textureDimensions(frame0).y;
    }
    let key = hash({{ seed }}u + first_step + slot / BATCH_SIZE);
    let random = hash((slot % BATCH_SIZE) ^ key);

$$ if recipe.replay
    // Adam appends the frame's bucket to the list after the first step that uses it.
    let choices = used_count + u32(own_filled == 0u);
    let choice = (key % choices + slot % BATCH_SIZE) % choices;
    var bucket = call.bucket;
    if choice < used_count {
        bucket = state.used[choice];
    }

    // Earlier samples of this dispatch would only be overwritten, and in no fixed order.
    let keep = slot + BUCKET_SIZE >= call.count;
    var taken = Sample();
    if keep || bucket == call.bucket {
        taken = take_from_frame(random);
    }
    if keep {
        let place = (state.cursor[call.bucket] + slot) % BUCKET_SIZE;
        replay_pool[call.bucket * BUCKET_SIZE + place] = taken;
    }
    if bucket != call.bucket {
        taken = replay_pool[bucket * BUCKET_SIZE + hash(random) % state.filled[bucket]];
    }
$$ else
    let taken = take_from_frame(random);
$$ endif

$$ for part in range(parts)
    let at{{ part }} = {{ parts }}u * slot + {{ part }}u;
    store_samples(at{{ part }} % {{ sample_columns }}u, at{{ part }} / {{ sample_columns }}u, taken.part{{ part }});
$$ endfor
}
