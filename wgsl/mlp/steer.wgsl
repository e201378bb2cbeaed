// Works out from survey.wgsl's counts how large the grids' streams would be, and moves the penalty
// so that they come to their budget. There is one workgroup, in which a thread owns one context.
$$ include "optim/state.wgsl"

@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<storage, read_write> tally: array<u32>;
var<workgroup> bits_of: array<f32, {{ threads }}>;

// `run` is how many codes each of the survey's stands for.
fn take_bits(row: u32, run: f32) -> f32 {
    var codes = 0.0;
    var logs = 0.0;
    var used = -1.0;
    for (var symbol = 0u; symbol < {{ symbols }}u; symbol++) {
        let count = f32(tally[row + symbol]);
        codes += count;
        logs += count * log2(max(count, 1.0));
        used += min(count, 1.0);
        tally[row + symbol] = 0u;
    }
    let beyond = f32(tally[row + {{ symbols }}u]);
    tally[row + {{ symbols }}u] = 0u;
    // A sample looks more orderly than the whole, and the coder has to learn each symbol's odds.
    let per_symbol = 0.72 * (run - 1.0) + 0.5 * log2(codes + 1.0);
    return codes * log2(max(codes, 1.0)) - logs + beyond + max(used, 0.0) * per_symbol;
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(local_invocation_index) thread: u32) {
    var own = 0.0;
    if thread < {{ contexts.CONTEXTS }}u {
$$ for each in surveyed
$$ set count = each.shape[0] * each.shape[1] * each.shape[2] * each.shape[3]
        own += take_bits(({{ loop.index0 * contexts.CONTEXTS }}u + thread) * {{ symbols + 1 }}u, {{ count / each.sampled }});
$$ endfor
    }
    bits_of[thread] = own;
    workgroupBarrier();
    if thread == 0u {
        var bits = 1.0;
        for (var context = 0u; context < {{ contexts.CONTEXTS }}u; context++) {
            bits += bits_of[context];
        }
        // The size follows the penalty slowly, so where it is heading counts for more than where it is.
        let excess = clamp(log(bits / {{ wanted_bits }}), -2.0, 2.0);
        let change = GAIN * excess + DAMPING * (excess - state.excess);
        state.penalty = clamp(state.penalty + clamp(change, -0.4, 0.4), -10.0, 8.0);
        state.excess = excess;
    }
}

const GAIN = 1.0;
const DAMPING = 4.0;
