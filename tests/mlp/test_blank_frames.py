"""Frames with few valid pixels or none, as in a fade or a loading screen."""

import math

import numpy as np
import pytest

from learned_shader import FilterTrainer, Trainer

from support import (
    drawn,
    flat_image,
    gradient_image,
    held_out_mask,
    noise_image,
    snapshot,
    state_bytes,
    train,
    upload,
)

BLANKS = {"transparent": np.zeros((24, 40, 4)), "NaN": flat_image(np.nan)}
VALUES = np.linspace(-1, 1, 64).tolist()


def error(device, trainer):
    return np.mean((drawn(device, trainer, 0.173) - gradient_image()) ** 2)


@pytest.mark.parametrize("blank", BLANKS)
def test_with_a_small_pool_they_change_nothing_but_the_step(device, trainer, frame, blank):
    train(device, trainer, frame, 0.5, 100)
    (_, *before), loss = state_bytes(trainer), trainer.loss
    for t in (0.5, -1, 0.5):
        train(device, trainer, upload(device, BLANKS[blank]), t, 40)
    assert state_bytes(trainer) == (220, *before)
    assert trainer.loss == loss


def test_with_a_large_pool_training_goes_on_from_it(device, trainer, frame):
    for t in VALUES:
        train(device, trainer, frame, t, 4)
    pool, loss, before = state_bytes(trainer)[2], trainer.loss, error(device, trainer)
    blank = upload(device, BLANKS["transparent"])
    for number in range(252):
        train(device, trainer, blank, VALUES[number % 64], 2)
    assert (state_bytes(trainer)[2], trainer.loss) == (pool, loss)
    assert error(device, trainer) < 0.7 * before


def test_an_invalid_sample_never_replaces_a_record(device, trainer, frame):
    spinner = np.zeros((24, 40, 4))
    spinner[3, 4:8] = 1

    def run(calls):
        trainer.reset()
        train(device, trainer, frame, 0, 16)
        for iterations in calls:
            train(device, trainer, upload(device, spinner), 0, iterations)
        return state_bytes(trainer)

    assert run([1, 20, 39]) == run([60])
    (bucket,) = snapshot(trainer).replay_pool
    assert bucket.records[:, 3].all()
    assert 0.02 < (bucket.records[:, 4] == 1).mean() < 0.3


@pytest.mark.parametrize("size", [(1, 33), (64, 64), (257, 255)])
def test_one_pixel_anywhere_is_found_unless_it_is_held_out(device, trainer, size):
    held_out = held_out_mask(*size).ravel()
    pixels = [*np.flatnonzero(~held_out)[[0, 17, -1]], np.flatnonzero(held_out)[-1]]
    for pixel, t in zip(pixels, VALUES, strict=False):
        image = np.zeros((size[1], size[0], 4))
        image.reshape(-1, 4)[pixel] = 1
        train(device, trainer, upload(device, image), t, 1)
    assert [bucket.index for bucket in snapshot(trainer).replay_pool] == [0, 1, 2]


def test_the_loss_is_of_valid_samples_alone(device, trainer):
    losses = []
    for columns in (40, 1):
        image = flat_image(30.0)
        image[:, columns:] = np.nan
        trainer.reset()
        train(device, trainer, upload(device, BLANKS["NaN"]), 0, 30)
        assert trainer.loss == math.inf
        train(device, trainer, upload(device, image), 0, 1)
        losses.append(trainer.loss)
    assert losses == pytest.approx([900, 900], rel=0.02)


def test_a_loss_past_float32_is_infinite_until_the_source_returns(device, trainer, frame, tmp_path):
    train(device, trainer, frame, 0, 4)
    train(device, trainer, upload(device, flat_image(1e20)), 0, 4)
    assert trainer.loss == math.inf
    trainer.save(tmp_path)
    assert Trainer.resume(device, tmp_path).loss == math.inf
    train(device, trainer, frame, 0, 1)
    assert 0 < trainer.loss < 1


def test_a_filter_waits_through_them(device):
    def step(target):
        encoder = device.create_command_encoder()
        trainer.train(encoder, upload(device, noise_image(40, 24)), upload(device, target), 9)
        device.queue.submit([encoder.finish()])
        return state_bytes(trainer)[1], trainer.loss

    with FilterTrainer(device) as trainer:
        assert step(BLANKS["NaN"])[1] == math.inf
        assert step(gradient_image()) == step(BLANKS["transparent"])
