{#- What gradient.wgsl gives the encodings that train. Their values are all in one table, at their
    slots' `places`. sweep.wgsl updates them.

    The encoding NAME has a file NAME.wgsl with these macros. Each takes its `Slot`.
    - training: defines NAME_gather(part, group), which stores a sample group's features in the
      tile, and NAME_scatter(part, sample), which passes their deltas to add_gradient or
      add_gradients.
    - live and live_features: its functions, and its statements, in live.wgsl.

    The table holds unrounded values, unless their codec rounds blocks. Both here and in live.wgsl, pass them through `as_read`.
    All three macros may use the functions of cells.wgsl. -#}
$$ from "gpu/storage.wgsl" import vectors
$$ include "gpu/finite.wgsl"
$$ set binding = 4 + (tuning.scratch_in_textures and not plan.resident)
{{ vectors("table", binding, "read", tuning) }}
@group(0) @binding({{ binding + 1 }})
var<storage, read_write> gradients: array<atomic<{{ "i64" if tuning.long_atomics else "i32" }}>>;

$$ include "checkpoint/codecs.wgsl"
$$ include "encodings/cells.wgsl"

fn as_read(values: vec4f, codec: u32) -> vec4f {
    return rounded(values, codec);
}

// Clamped, and scaled so that a whole batch of them on one value just fits an i32.
fn load_delta(feature: u32, sample: u32) -> f32 {
    let deltas = load_tile(feature, sample / 4u);
    let limit = vec4f({{ delta_limit }});
    return select(vec4f(), clamp(deltas, -limit, limit), is_finite(deltas))[sample % 4u] * {{ fixed_point_scale }};
}

// Integer sums come out the same in any order. `add_gradients` is for an even index and the next.
$$ if tuning.long_atomics
//
// Two sums share a word. A negative one in the low half borrows one from the high half.
fn add_gradient(index: u32, amount: f32) {
    atomicAdd(&gradients[index / 2u], i64(i32(round(amount))) << (32u * (index & 1u)));
}

fn add_gradients(index: u32, amounts: vec2f) {
    let whole = vec2i(round(amounts));
    atomicAdd(&gradients[index / 2u], i64(whole.x) + (i64(whole.y) << 32u));
}
$$ else
fn add_gradient(index: u32, amount: f32) {
    atomicAdd(&gradients[index], i32(round(amount)));
}

fn add_gradients(index: u32, amounts: vec2f) {
    add_gradient(index, amounts.x);
    add_gradient(index + 1u, amounts.y);
}
$$ endif

$$ for slot, encoding in model.trainable.items()
$$ from "encodings/%s.wgsl" % encoding.name import training with context
{{ training(slot) }}
$$ endfor
