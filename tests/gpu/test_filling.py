"""`evaluate` from a compute pass, into storage textures."""

import numpy as np
import pytest

from learned_shader import FilterTrainer, LearnedFilter, LearnedShader, LearnedShaderError
from learned_shader.gpu.offscreen import submit
from learned_shader.gpu.textures import read_texture

from support import (
    MOTION,
    NEBULA,
    apply_filter,
    drawn,
    noise_image,
    random_checkpoint,
    random_filter,
    upload,
)

SIZE = (37, 21)  # which fills no workgroup evenly


def storage(device, size=SIZE, format="rgba32float", usage="STORAGE_BINDING", **more):
    return device.create_texture(size=(*size, 1), format=format, usage=f"{usage}|COPY_SRC", **more)


def test_a_storage_texture_gets_the_picture_that_is_drawn(device, trainer):
    moving = LearnedShader(device, random_checkpoint(MOTION))
    for model in (trainer, LearnedShader.load(device, NEBULA), moving):
        output = storage(device)
        submit(device, lambda encoder, m=model, o=output: m.evaluate(encoder, o, 0.3))
        expected = drawn(device, model, 0.3, SIZE)
        np.testing.assert_allclose(read_texture(device, output), expected, atol=0.003)


def test_bytes_a_mip_level_and_several_targets(backend_device):
    device = backend_device
    shader = LearnedShader(device, random_checkpoint({"hidden": [16], "outputs": 6}))
    found = {}
    for usage in ("STORAGE_BINDING", "RENDER_ATTACHMENT"):
        outputs = [storage(device, (74, 42), "rgba8unorm", usage, mip_level_count=2) for _ in "ab"]
        views = [each.create_view(base_mip_level=1) for each in outputs]
        submit(device, lambda encoder, views=views: shader.evaluate(encoder, views, 0.3))
        layout = {"bytes_per_row": 4 * SIZE[0]}
        levels = [{"texture": each, "mip_level": 1} for each in outputs]
        data = b"".join(device.queue.read_texture(each, layout, (*SIZE, 1)) for each in levels)
        found[usage] = np.frombuffer(data, np.uint8).astype(int)
    assert len(set(found["STORAGE_BINDING"])) > 50
    np.testing.assert_allclose(*found.values(), atol=1)


@pytest.mark.parametrize("scale", [1, 2])
def test_a_filter_stores_what_it_draws(device, scale):
    image = noise_image(*SIZE)
    live = FilterTrainer(device, model="linear", scale=scale)
    for model in (LearnedFilter(device, random_filter("tiny", scale)), live):
        given, output = upload(device, image), storage(device, (scale * SIZE[0], scale * SIZE[1]))
        submit(device, lambda e, m=model, g=given, o=output: m.evaluate(e, g, o))
        expected = apply_filter(device, model, image)
        np.testing.assert_allclose(read_texture(device, output), expected, atol=0.003)


def test_a_texture_with_both_usages_is_drawn_into_unless_the_host_says(device, trainer):
    output = storage(device, usage="STORAGE_BINDING|RENDER_ATTACHMENT")
    for compute, unused in [(None, "compute"), (False, "compute"), (True, "render")]:
        encoder = device.create_command_encoder()
        setattr(encoder, f"begin_{unused}_pass", lambda **_: pytest.fail("the wrong kind of pass"))
        trainer.evaluate(encoder, output, 0.0, compute=compute)


def test_refusals_name_the_cause(device, trainer):
    def evaluate(output, **options):
        trainer.evaluate(device.create_command_encoder(), output, 0.0, **options)

    with pytest.raises(LearnedShaderError, match="usage STORAGE_BINDING"):
        evaluate(storage(device, usage="RENDER_ATTACHMENT"), compute=True)
    with pytest.raises(LearnedShaderError, match="usage RENDER_ATTACHMENT"):
        evaluate(storage(device), compute=False)
    with pytest.raises(LearnedShaderError, match="cannot store into rgba8unorm-srgb"):
        evaluate(storage(device, format="rgba8unorm"), format="rgba8unorm-srgb")
    with pytest.raises(LearnedShaderError, match="rgba8uint"):
        evaluate(storage(device, format="rgba8uint"))
    with pytest.raises(LearnedShaderError, match="compute"):
        evaluate(storage(device), compute="yes")
