"""Compressed grids take their samples where the picture has contrast, and weigh them to match."""

import numpy as np
import pytest

from learned_shader import Trainer
from learned_shader.gpu.adapters import describe, open_device
from learned_shader.mlp import reference
from learned_shader.mlp.check import first_gradient
from learned_shader.sampling.holdout import held_out

from support import (
    COMPRESSED,
    first_is_quick,
    flat_image,
    noise_image,
    snapshot,
    state_bytes,
    train,
    upload,
    use_tuning,
)

WIDTH, HEIGHT, BUSY = 80, 48, 8  # The first columns are noise, and the rest is flat.
OPTIONS = {"model": COMPRESSED, "batch_size": 1024, "holdout": False}


def picture():
    image = flat_image(0.25, WIDTH, HEIGHT)
    image[:, :BUSY] = noise_image(BUSY, HEIGHT)
    return image


def samples(device, trainer, image, steps=16):
    """The column, the weight and the colour of each valid one."""
    train(device, trainer, upload(device, image), 0.0, steps)
    (bucket,) = snapshot(trainer).replay_pool
    records = bucket.records[bucket.records[:, 3] > 0]
    return ((records[:, 0] + 1) / 2 * WIDTH).astype(int), records[:, 3], records[:, 4:]


def test_contrast_gets_more_samples_and_every_pixel_counts_the_same(device):
    with Trainer(device, **OPTIONS) as trainer:
        x, weights, colors = samples(device, trainer, picture())
        assert np.mean(x < BUSY) > 3 * BUSY / WIDTH
        shares = np.bincount(x // BUSY, weights) / len(x)
        np.testing.assert_allclose(shares, BUSY / WIDTH, rtol=0.2)
        assert weights.mean() == pytest.approx(1, abs=0.03)

        image = picture()
        image[::2, 16:40, 0], image[:, 40:60, 3] = np.nan, 0
        trainer.reset()
        x, weights, colors = samples(device, trainer, image)
        assert np.isfinite(weights).all()
        assert np.isfinite(colors).all()
        assert not np.any((x >= 40) & (x < 60))
        assert weights[x < BUSY].sum() / weights.sum() == pytest.approx(BUSY / 48, rel=0.15)

        # What a masked pixel shows has no say in its neighbours' chances.
        image[:, 60, 3], results = 0, []
        for _ in range(2):
            trainer.reset()
            samples(device, trainer, image, 4)
            results.append(state_bytes(trainer))
            image[:, 40:61, :3] += 0.5
        assert results[0] == results[1]


def test_a_held_out_neighbour_has_no_say(device):
    results, image = [], picture()
    with Trainer(device, **OPTIONS | {"holdout": True}) as trainer:
        for _ in range(2):
            trainer.reset()
            assert set(samples(device, trainer, image, 4)[1]) == {1}
            results.append(state_bytes(trainer))
            image[held_out(np.arange(WIDTH * HEIGHT)).reshape(HEIGHT, WIDTH), :3] += 0.5
    assert results[0] == results[1]


@pytest.mark.parametrize("tuning", first_is_quick("llvmpipe", "discrete", "direct3d"))
def test_the_weighted_gradient_and_loss_match_the_reference(device, monkeypatch, tuning):
    use_tuning(monkeypatch, tuning)
    large = COMPRESSED | {"max_kib": 16, "keyframes": [{"size": [64, 48, 3], "channels": 2}]}
    with Trainer(device, **OPTIONS | {"model": large, "batch_size": 256}) as trainer:
        model, start = trainer._model, snapshot(trainer).weights.astype(np.float64)
        train(device, trainer, upload(device, picture()), 0.3, 1)
        after = snapshot(trainer)
        inputs, weights, wanted = np.hsplit(after.replay_pool[0].records.astype(np.float64), [3, 4])
        loss, expected = reference.backward(
            model, start, inputs, wanted, weights[:, 0] > 0, weights=weights
        )
        assert trainer.loss == pytest.approx(loss, rel=1e-4)
        layers, found = slice(model.network_size), first_gradient(trainer._options, after)
        np.testing.assert_allclose(found[layers], expected[layers], rtol=1e-3, atol=1e-6)
        # Where a grid has had its turn, its sums are gone.
        waiting = model.network_size + np.flatnonzero(after.sums)
        assert waiting.size
        np.testing.assert_allclose(found[waiting], expected[waiting], rtol=1e-3, atol=1e-7)


@pytest.mark.slow
def test_the_commands_device_gives_the_same_bytes(device):
    results = []
    for each in (device, open_device(describe(device.adapter))):
        with Trainer(each, **OPTIONS) as trainer:
            for t in (0.5, -0.5, 0.5):
                train(each, trainer, upload(each, picture()), t, 20)
            results.append(state_bytes(trainer))
    assert results[0] == results[1]
