import numpy as np
import pytest

from learned_shader.checkpoint.codecs.fixed_rate import UINT4, UINT8
from learned_shader.checkpoint.codecs.registry import CODECS, codec_in


def test_the_layout_of_codes_in_bytes():
    values = np.array([-9.0, 0.47, 0.01, -0.01, 0.1])
    assert UINT4.pack(values) == bytes([0xF0, 0x78, 0x09])
    assert UINT8.pack(values) == bytes([0, 248, 130, 125, 153])
    assert UINT4.unpack(b"\xf0\x78\x09", (5,)).tolist() == [n / 32 for n in (-15, 15, 1, -1, 3)]


@pytest.mark.parametrize("codec", [UINT4, UINT8], ids=repr)
def test_rounding_is_to_the_nearest(codec):
    values = np.random.default_rng(0).uniform(-0.5, 0.5, 9001).astype(np.float32)
    rounded = codec.rounded(values)
    assert len(set(rounded)) == 2**codec.bits
    assert np.abs(rounded - values).max() <= 0.5 / 2**codec.bits


@pytest.mark.parametrize("codec", CODECS, ids=repr)
def test_what_is_published_survives_the_file_and_the_texture(codec):
    values = np.random.default_rng(0).uniform(-1, 1, (3, 59, 51, 1)).astype(np.float32)
    published = codec.rounded(values).astype(np.float16)
    data = codec.pack(published)
    if not codec.is_variable:
        data = data.ljust(codec.stored_size(values.size), b"\0")
        assert len(data) == codec.stored_size(values.size)
    np.testing.assert_array_equal(codec.unpack(data, values.shape), published)

    texels = codec.texels(published)
    sampled = texels / 255 if texels.dtype == np.uint8 else texels
    np.testing.assert_allclose(eval(codec.decoded("x"), {"x": sampled}), published, atol=1e-6)
    assert codec_in(codec.keys) == codec
