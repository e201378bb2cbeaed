import numpy as np
import pytest

from learned_shader import LearnedFilter, LearnedShader, LearnedShaderError
from learned_shader.conv import pictures
from learned_shader.conv.reference import filtered
from learned_shader.gpu.textures import blank_frame

from support import FILTER, SCHEMA_1, apply_filter, flat_image, noise_image, random_filter


@pytest.mark.parametrize(("model", "scale"), [("wide", 2), ("linear", 1), ("linear", 2)])
def test_the_other_presets(device, model, scale):
    checkpoint, image = random_filter(model, scale), noise_image(9, 6)
    expected = filtered(checkpoint.model, checkpoint.weights, image[..., :3])
    picture = apply_filter(device, LearnedFilter(device, checkpoint), image)
    np.testing.assert_allclose(picture[..., :3], expected, atol=0.006)


@pytest.mark.parametrize("size", [(1, 1), (2, 19), (23, 1), (20, 17)])
def test_any_size_in_tiles_has_no_seams(backend_device, monkeypatch, size):
    monkeypatch.setattr(pictures, "_TILE", 8)
    checkpoint, image = random_filter("tiny", 2), noise_image(*size)
    drawer = LearnedFilter(backend_device, checkpoint)
    picture = pictures.filtered(backend_device, drawer, image)
    np.testing.assert_array_equal(picture, apply_filter(backend_device, drawer, image))
    expected = filtered(checkpoint.model, checkpoint.weights, image[..., :3])
    np.testing.assert_allclose(picture[..., :3], expected, atol=0.008)


def test_borders_are_clean_alpha_is_kept_and_nan_does_not_spread(device):
    drawer = LearnedFilter(device, random_filter("tiny", 1))
    flat = apply_filter(device, drawer, flat_image(0.7, 9, 9))
    assert (flat == flat[4, 4]).all()
    image = np.random.default_rng(0).random((9, 9, 4), np.float32)
    image[4, 4, :3] = 0
    with_zero = apply_filter(device, drawer, image)
    np.testing.assert_array_equal(with_zero[..., 3], image[..., 3])
    image[4, 4, :3] = np.nan, np.inf, -np.inf
    np.testing.assert_array_equal(apply_filter(device, drawer, image), with_zero)


def test_mistakes(device):
    drawer, encoder = (
        LearnedFilter(device, random_filter("tiny", 1)),
        device.create_command_encoder(),
    )
    frame, longest = blank_frame(device, (8, 8)), [blank_frame(device, (8192, 1)) for _ in "ab"]
    for arguments, message in [
        ((frame, blank_frame(device, (8, 9))), "output must be 8x8, not 8x9"),
        ((frame.create_view(), frame), "texture that it reads"),
        ((None, frame), "input must be a GPUTexture"),
        (longest, "at most 8,188 a side"),
    ]:
        with pytest.raises(ValueError, match=message):
            drawer.evaluate(encoder, *arguments)
    with pytest.raises(LearnedShaderError, match="not a filter"):
        LearnedFilter.load(device, SCHEMA_1)
    with pytest.raises(LearnedShaderError, match="holds a filter"):
        LearnedShader.load(device, FILTER)
