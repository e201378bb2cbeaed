// Rounds one block of BC5, as checkpoint/codecs/bc5.py does. A vec4 holds both channels of two
// texels. So what belongs to a whole channel is in both halves of its vec4.
const BC5_STEPS = {{ codec.steps }}.0;

fn bc5_step(texels: vec4f, least: vec4f, largest: vec4f, low: vec4f, per_step: vec4f) -> vec4f {
    let nearest = clamp(round((texels - low) * per_step), vec4f(), vec4f(BC5_STEPS));
    return select(select(nearest, vec4f(BC5_STEPS), texels == largest), vec4f(), texels == least);
}

// A texel that is not `used` lies past the edge of its level, and must not stretch the ends.
fn rounded_block(values: array<vec4f, 8>, used: array<vec4<bool>, 8>) -> array<vec4f, 8> {
    var least = vec4f(255.0);
    var largest = vec4f();
    var total = vec4f();
$$ for at in range(8)
    let texels_{{ at }} = (select(values[0].xyxy, values[{{ at }}], used[{{ at }}]) / {{ codec.limit }} + 1.0) * 127.5;
    least = min(least, texels_{{ at }});
    largest = max(largest, texels_{{ at }});
    total += texels_{{ at }};
$$ endfor
    least = min(least, least.zwxy);
    largest = max(largest, largest.zwxy);
    total += total.zwxy;

    var low = least;
    var high = largest;
$$ call each("fit", "0u", 1, codec.fits)
        let per_step = BC5_STEPS / max(high - low, vec4f(1e-3));
        var count = vec4f();
        var squares = vec4f();
        var products = vec4f();
    $$ for at in range(8)
        let steps_{{ at }} = bc5_step(texels_{{ at }}, least, largest, low, per_step);
        count += steps_{{ at }};
        squares += steps_{{ at }} * steps_{{ at }};
        products += steps_{{ at }} * (texels_{{ at }} - least);
    $$ endfor
        count += count.zwxy;
        let spread = max(16.0 * (squares + squares.zwxy) - count * count, vec4f(1.0));
        let slope = (16.0 * (products + products.zwxy) - count * (total - 16.0 * least)) / spread;
        low = (total - slope * count) / 16.0;
        high = low + BC5_STEPS * slope;
$$ endcall

    // From here on all is exact.
    low = clamp(round(low), vec4f(), vec4f(255.0));
    let span = max(clamp(round(high), vec4f(), vec4f(255.0)) - low, vec4f());
    let per_step = BC5_STEPS / max(span, vec4f(1e-3));
    return array(
$$ for at in range(8)
        (BC5_STEPS * low + span * bc5_step(texels_{{ at }}, least, largest, low, per_step)) / 2048.0 - {{ codec.limit }},
$$ endfor
    );
}
