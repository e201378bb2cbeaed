"""Textures that the host has destroyed, and encoders that it has finished."""

import pytest

from learned_shader import FilterTrainer, LearnedShaderError
from learned_shader.gpu.textures import begin_drawing, create_frame

from support import snapshot


@pytest.fixture(scope="module")
def filter_trainer(device):
    return FilterTrainer(device)


@pytest.fixture(params=["train", "evaluate", "train a filter", "filter from", "filter into"])
def call(request, device, trainer, filter_trainer):
    """A trainer, and a call of it that takes an encoder and a texture."""
    other = create_frame(device, (16, 16))
    return {
        "train": (trainer, lambda e, t: trainer.train(e, t, 0, 1)),
        "evaluate": (trainer, lambda e, t: trainer.evaluate(e, t, 0)),
        "train a filter": (filter_trainer, lambda e, t: filter_trainer.train(e, other, t, 1)),
        "filter from": (filter_trainer, lambda e, t: filter_trainer.evaluate(e, t, other)),
        "filter into": (filter_trainer, lambda e, t: filter_trainer.evaluate(e, other, t)),
    }[request.param]


@pytest.mark.parametrize("as_view", [False, True])
def test_a_texture_that_was_used_and_then_destroyed(device, call, as_view):
    owner, record = call
    texture = create_frame(device, (16, 16))
    given = texture.create_view() if as_view else texture
    encoder = device.create_command_encoder()
    record(encoder, given)
    device.queue.submit([encoder.finish()])
    texture.destroy()
    encoder = device.create_command_encoder()
    with pytest.raises(LearnedShaderError, match="destroyed"):
        record(encoder, given)
    device.queue.submit([encoder.finish()])
    assert owner.steps == snapshot(owner).progress.steps


def test_a_finished_encoder(device, call):
    owner, record = call
    encoder, steps = device.create_command_encoder(), owner.steps
    encoder.finish()
    with pytest.raises(LearnedShaderError, match="encoder is finished"):
        record(encoder, create_frame(device, (16, 16)))
    assert owner.steps == steps


def test_a_pass_that_has_ended(device, trainer):
    frame = create_frame(device, (16, 16))
    render_pass = begin_drawing(device.create_command_encoder(), frame.create_view())
    render_pass.end()
    with pytest.raises(LearnedShaderError, match="render_pass is finished"):
        trainer.draw(render_pass, 0, format=frame.format)
