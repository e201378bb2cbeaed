{#- The stream of checkpoint/codecs/entropy.py. Every number stays below 2^53, and so is exact. -#}
$$ set symbols = 2 * limit + 1
$$ set WORD = entropy.WORD
(bytes, [depth, height, width, channels]) => {
  const count = depth * height * width * channels, lanes = (Math.sqrt(count) >> 3) + 1;
  const column = channels + 1, row = (width + 3) * column, slice = (height + 3) * row;
  const codes = new Int8Array((depth + 1) * slice), totals = new Uint16Array((depth + 3) * slice);
  const texels = new {{ "Uint8Array(count).fill(%d)" % zero if in_bytes else "Uint16Array(count)" }};
  const classes = {{ contexts.CLASSES | list }};
  const classOf = Uint8Array.from({ length: 4096 }, (_, total) => classes.filter((from) => from <= total).length - 1);
  const counts = Float64Array.from({ length: {{ contexts.CONTEXTS * symbols }} }, (_, cell) => {
    const spread = (classes[Math.floor(cell / {{ symbols * contexts.AGREEMENTS }})] + 1) ** 2;
    return 1 + Math.floor(256 * spread / (spread + 256 * (cell % {{ symbols }} - {{ limit }}) ** 2));
  });
  const starts = new Int32Array({{ contexts.CONTEXTS * (symbols + 1) }});
  const states = Float64Array.from({ length: lanes }, (_, lane) =>
    bytes.subarray({{ entropy.STATE_BYTES }} * lane, {{ entropy.STATE_BYTES }} * (lane + 1)).reduceRight((high, low) => high * 256 + low, 0));
  let read = {{ entropy.STATE_BYTES }} * lanes;
  for (let front = 0; front < 3 * depth + 2 * height + width + channels; front++) {
    for (let context = 0; context < {{ contexts.CONTEXTS }}; context++) {
      const own = counts.subarray(context * {{ symbols }}, (context + 1) * {{ symbols }});
      let total = 0;
      for (let at = 0; at < {{ symbols }}; at++) total += own[at];
      for (let at = 1, sum = 0; at <= {{ symbols }}; at++) {
        sum += own[at - 1];
        starts[context * {{ symbols + 1 }} + at] = at + Math.floor(sum * {{ WORD - symbols }} / total);
      }
    }
    for (let t = 0, lane = 0; t < depth; t++) {
      const first = Math.max(0, (front - 3 * t - width - channels) >> 1);
      for (let y = first; y < height && 2 * y + 3 * t <= front; y++) {
        const rest = front - 3 * t - 2 * y;
        for (let x = Math.max(0, rest - channels + 1); x < width && x <= rest; x++) {
          const at = (t + 1) * slice + (y + 2) * row + (x + 2) * column + rest - x + 1;
          const beside = Math.sign(codes[at - column] + codes[at - row]), before = Math.sign(codes[at - slice]);
          const sign = beside || before || 1;
          const context = classOf[totals[at]] * {{ contexts.AGREEMENTS }} + 3 * beside * beside + before * sign;
          const high = Math.floor(states[lane] / {{ WORD }}), slot = states[lane] - high * {{ WORD }};
          let cell = context * {{ symbols + 1 }} + {{ limit }};
          while (slot < starts[cell]) cell--;
          while (slot >= starts[cell + 1]) cell++;
          const state = (starts[cell + 1] - starts[cell]) * high + slot - starts[cell];
          states[lane] = state < {{ entropy.LEAST_STATE }} ? state * {{ WORD }} + bytes[read++] + 256 * bytes[read++] : state;
          if (++lane === lanes) lane = 0;
          counts[cell - context] += {{ entropy.PER_CODE }};
          const code = (cell - context * {{ symbols + 1 }} - {{ limit }}) * sign, size = Math.abs(code);
          if (!code) continue;
          codes[at] = code;
$$ for (t, y, x, channel), weight in contexts.NEIGHBOURS
          totals[at - ({{ t }} * slice + {{ y }} * row + {{ x }} * column + {{ channel }})] += {{ weight }} * size;
$$ endfor
$$ if in_bytes
          texels[((t * height + y) * width + x) * channels + rest - x] += {{ units }} * code;
$$ else
          const power = 31 - Math.clz32(size);
          texels[((t * height + y) * width + x) * channels + rest - x] =
            (code < 0 ? 0x8000 : 0) + {{ one }} + 1024 * (power - 1) + (size << (10 - power));
$$ endif
        }
      }
    }
  }
  return texels;
}
