{#- A material's latents while they train. table.wgsl says what each macro is for.

    A part is a pair of channels. Its four taps lie within 3 x 3 texels of a level, so each of those
    is visited once, with a vec4 of the taps' weights. A pair with one tap needs 2 x 2. -#}
$$ from "gpu/loops.wgsl" import each

$$ macro shared(slot)
struct LatentPair {
    size: vec2u,
    channels: u32,
    first_value: u32,
    first_feature: u32,
    first_level: f32,
    last_level: f32,
    shift: vec2f,
    reach: u32, // in texels along each axis
}

fn latents_pair(part: u32) -> LatentPair {
    var pair: LatentPair;
    $$ for latent, tensor, first_channel, first_feature in slot.encoding.pairs
    if part == {{ loop.index0 }}u {
        pair = LatentPair(
            vec2u{{ latent.size }}, {{ latent.channels }}u, {{ slot.places[tensor].start + first_channel }}u,
            {{ slot.first_feature + first_feature }}u, {{ latent.first_level }}.0, {{ latent.levels - 1 }}.0,
            vec2f{{ latent.shift }}, {{ 3 if latent.taps > 1 else 2 }}u,
        );
    }
    $$ endfor
    return pair;
}

fn latents_size(pair: LatentPair, level: u32) -> vec2u {
    return max(pair.size >> vec2u(level), vec2u(1u));
}

fn latents_blocks(size: vec2u) -> u32 {
    return ((size.x + 3u) / 4u) * ((size.y + 3u) / 4u);
}

// What a sampler that rounds to eight bits would give.
fn latents_filtered(values: vec4f) -> vec4f {
    const LIMIT = {{ slot.encoding.latents[0].codec.limit }};
    return (round((values / LIMIT + 1.0) * 127.5) / 127.5 - 1.0) * LIMIT;
}
$$ endmacro

{#- Runs its body for each texel that `pair` reads at `point`, with its `index` and the taps' `weights`. -#}
$$ macro texels()
    // A whole level must come out whole, or the next would be read for nothing.
    let exact = round((point.z + 1.0) * {{ 128.0 * model.signature.parameters[0].high }}) / 256.0;
    let depth = clamp(exact - pair.first_level, 0.0, pair.last_level);
    var level = 0u;
    var first_block = 0u;
    for (; level < u32(depth); level++) {
        first_block += latents_blocks(latents_size(pair, level));
    }
    loop {
        let size = latents_size(pair, level);
        let position = fract(point.xy * 0.5 + 0.5) * vec2f(size) - 0.5;
        let shift = pair.shift * vec2f(size);
        let low = floor(position - shift);
        let taps = (position - low).xxyy + vec4f(-shift.x, shift.x, -shift.y, shift.y);
        let share = 1.0 - abs(depth - f32(level));
        let per_texel = 1.0 / vec2f(size);
        var corner = vec2f();
        loop {
            let texel = vec2u(low + corner - vec2f(size) * floor((low + corner + 0.5) * per_texel));
            let block = first_block + texel.y / 4u * ((size.x + 3u) / 4u) + texel.x / 4u;
            let index = pair.first_value + (16u * block + texel.y % 4u * 4u + texel.x % 4u) * pair.channels;
            let tents = max(1.0 - abs(taps - corner.xxyy), vec4f());
            let weights = share * tents.xyxy * tents.zzww;
{{ caller() }}
            corner = select(corner + vec2f(1.0, 0.0), vec2f(0.0, corner.y + 1.0), corner.x + 1.0 >= f32(pair.reach));
            if corner.y >= f32(pair.reach) { break; }
        }
        if f32(level) >= depth { break; }
        first_block += latents_blocks(size);
        level++;
    }
$$ endmacro

$$ macro look_up()
// A column is one channel's taps.
fn latents_look_up(pair: LatentPair, point: vec3f) -> mat2x4f {
    var first = vec4f();
    var second = vec4f();
    $$ call texels()
            let values = as_read(load_table_from(index), 1u);
            first += weights * values.x;
            second += weights * values.y;
    $$ endcall
    return mat2x4f(latents_filtered(first), latents_filtered(second));
}
$$ endmacro

$$ macro training(slot)
{{ shared(slot) }}
{{ look_up() }}
fn latents_gather(part: u32, group: u32) {
    let pair = latents_pair(part);
    // A column of these is one tap of the group's samples.
    var first = mat4x4f();
    var second = mat4x4f();
    $$ call each("lane", "0u", 1, plan.group_size)
        let found = latents_look_up(pair, load_part(sample_number(4u * group + lane), 0u).xyz);
        let is_own = vec4(lane) == vec4u(0u, 1u, 2u, 3u);
        $$ for tap in range(4)
        first[{{ tap }}] = select(first[{{ tap }}], vec4f(found[0][{{ tap }}]), is_own);
        second[{{ tap }}] = select(second[{{ tap }}], vec4f(found[1][{{ tap }}]), is_own);
        $$ endfor
    $$ endcall
    let taps = select(1u, 4u, pair.reach == 3u);
    store_tile(pair.first_feature, group, first[0]);
    store_tile(pair.first_feature + taps, group, second[0]);
    if taps > 1u {
        $$ for tap in range(1, 4)
        store_tile(pair.first_feature + {{ tap }}u, group, first[{{ tap }}]);
        store_tile(pair.first_feature + {{ 4 + tap }}u, group, second[{{ tap }}]);
        $$ endfor
    }
}

fn latents_scatter(part: u32, sample: u32) {
    let pair = latents_pair(part);
    let point = load_part(sample_number(sample), 0u).xyz;
    let taps = select(1u, 4u, pair.reach == 3u);
    var first = vec4f();
    var second = vec4f();
    $$ call each("tap", "0u", 1, "taps")
        let is_own = vec4(tap) == vec4u(0u, 1u, 2u, 3u);
        first = select(first, vec4f(load_delta(pair.first_feature + tap, sample)), is_own);
        second = select(second, vec4f(load_delta(pair.first_feature + taps + tap, sample)), is_own);
    $$ endcall
    $$ call texels()
            add_gradients(index, vec2f(add_each(0.0, first * weights), add_each(0.0, second * weights)));
    $$ endcall
}
$$ endmacro

$$ macro live(slot)
{{ shared(slot) }}
{{ look_up() }}
$$ endmacro

$$ macro live_features(slot)
    $$ for pair in slot.encoding.pairs
    let {{ pair.tensor }}_from{{ pair.first_channel }} = latents_look_up(latents_pair({{ loop.index0 }}u), vec3f(x, y, t));
    $$ endfor
    $$ for name, latent in slot.encoding.named.items()
        $$ for tap in range(latent.taps)
    let {{ name }}_tap{{ tap }} = vec{{ latent.channels }}f({% for channel in range(latent.channels) %}{{ name }}_from{{ channel - channel % 2 }}[{{ channel % 2 }}][{{ tap }}], {% endfor %});
        $$ endfor
    $$ endfor
$$ endmacro
