"""BC5, against another decoder."""

import numpy as np
import pytest
from PIL import Image

from learned_shader.base.errors import LearnedShaderError
from learned_shader.checkpoint.codecs.bc5 import BC5
from learned_shader.codegen.mipmaps import as_levels

from runners import in_node

RANDOM = np.random.default_rng(0)
# From flat blocks to ones that pass both ends of the range.
VALUES = RANDOM.uniform(-0.5, 0.5, (400, 1, 2)) + RANDOM.normal(size=(400, 16, 2)) * np.repeat(
    [0, 1e-3, 0.01, 0.1, 1], 80
).reshape(-1, 1, 1)


def test_what_is_stored_is_exact_and_stays_as_it_is():
    rounded, data = BC5.rounded(VALUES), BC5.pack(VALUES)
    assert len(data) == 16 * len(VALUES)
    assert (rounded.astype(np.float16) == rounded).all()
    assert (BC5.unpack(data, VALUES.shape) == rounded).all()
    assert (BC5.rounded(rounded) == rounded).all()
    assert BC5.pack(rounded.astype(np.float16)) == data


def test_it_beats_taking_the_extremes_for_the_ends():
    values = VALUES[240:320].clip(-0.4, 0.4)
    low, high = values.min(1, keepdims=True), values.max(1, keepdims=True)
    plain = low + (high - low) * np.rint(7 * (values - low) / np.maximum(high - low, 1e-9)) / 7
    assert np.square(BC5.rounded(values) - values).mean() < 0.9 * np.square(plain - values).mean()


def test_pillow_and_the_page_decode_the_same():
    data, texels = BC5.pack(VALUES), BC5.texels(BC5.rounded(VALUES))
    theirs = np.asarray(Image.frombytes("RGB", (80, 80), data, "bcn", 5))[..., :2]
    ours = as_levels((80, 80), np.pad(texels, [(0, 141), (0, 0), (0, 0)]))[0]
    assert np.abs(theirs.astype(int) - ours).max() <= 1
    script = f"const decode = {BC5.texels_js()};"
    assert in_node(script, f"[...decode(new Uint8Array({list(data)}))]") == texels.ravel().tolist()


def test_a_block_of_the_other_kind_is_refused():
    with pytest.raises(LearnedShaderError, match="eight even steps"):
        BC5.unpack(bytes([1, 2, 0, 0, 0, 0, 0, 0] * 2), (1, 16, 2))
