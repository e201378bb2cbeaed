(bytes) => {
  const texels = new Uint8Array(2 * bytes.length);
  for (let at = 0; at < texels.length; at++) {
    const first = (at >> 5) * 16 + (at & 1) * 8, bit = 3 * ((at >> 1) & 15), byte = first + 2 + (bit >> 3);
    const code = ((bytes[byte] | (bytes[byte + 1] << 8)) >> (bit & 7)) & 7, down = code > 1 ? code - 1 : 7 * code;
    texels[at] = Math.round((bytes[first] * (7 - down) + bytes[first + 1] * down) / 7);
  }
  return texels;
}
