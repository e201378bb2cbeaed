"""Keyframes with a velocity, and grids of few bits: the reference, and the GPU against it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from learned_shader import LearnedShader, Trainer
from learned_shader.base.errors import ArgumentError
from learned_shader.checkpoint.snapshot import Snapshot
from learned_shader.encodings.encoding import Preview
from learned_shader.encodings.motion import Motion
from learned_shader.encodings.spread import Spread
from learned_shader.kinds.kind import restored_trainer
from learned_shader.mlp import reference
from learned_shader.mlp.description import build_model
from learned_shader.mlp.options import Options
from learned_shader.signature.signature import PICTURE

from support import (
    MOTION,
    assert_drawn,
    drawn,
    expected_image,
    first_gradients,
    moving_weights,
    noise_image,
    snapshot,
    state_bytes,
    train,
    upload,
    use_tuning,
)

REPEATING = PICTURE.repeating(loop=True, tile=True)
PACKED_GRIDS = [{"size": [30, 20, 2], "channels": 1, "bits": 4}, {"size": [5, 4], "bits": 8}]


@pytest.mark.parametrize("signature", [PICTURE, REPEATING])
def test_the_references_gradient_is_the_slope_of_its_loss(signature):
    unrounded = [{**level, "bits": 16} for level in MOTION["keyframes"]]
    model = build_model({**MOTION, "keyframes": unrounded, "activation": "sine"}, signature)
    random, weights = np.random.default_rng(0), moving_weights(model).astype(np.float64)
    batch = random.uniform(-1, 1, (200, 3)), random.random((200, 3)), np.ones(200, bool)
    gradient = reference.backward(model, weights, *batch)[1]
    names = [tensor.name for tensor in model.tensors(weights)]
    assert {"keyframes1", "velocity0", "velocity1"} < set(names)
    for at in range(len(names)):
        nudge = np.zeros(model.size)
        own = model.tensors(nudge)[at].values
        own[:] = 1e-7 * random.normal(size=own.shape)
        high, low = (reference.backward(model, weights + n, *batch)[0] for n in (nudge, -nudge))
        assert abs(high - low) > 1e-12
        assert 2 * gradient @ nudge == pytest.approx(high - low, rel=1e-3)


def test_a_velocity_carries_a_keyframes_pattern():
    keys = {"keyframes": [{"size": [41, 2, 2], "channels": 1, "bits": 16}]}
    model = build_model(keys | {"velocity": [{"size": [2, 2, 2]}]})
    weights = np.zeros(model.size)
    keyframes, velocity = model.tensors_of(model.slots[0], weights)
    keyframes[0, :, 10] = keyframes[1, :, 30] = 1
    velocity[..., 0] = 1 / Motion.SPEED
    on_its_way = [[t / 2, 0, t] for t in (-1, -0.4, 0, 0.7, 1)]
    features = reference.encode(model, weights, np.array([*on_its_way, [-0.5, 0, 0]]))
    np.testing.assert_allclose(features[:, 0], [1, 1, 1, 1, 1, 0], atol=1e-9)


def test_every_seam_of_a_repeating_model_is_closed():
    model = build_model(MOTION, REPEATING)
    weights, points = moving_weights(model), np.random.default_rng(0).uniform(-1, 1, (50, 3))
    for axis in np.eye(3, dtype=bool):
        low, high = (reference.forward(model, weights, np.where(axis, e, points)) for e in (-1, 1))
        np.testing.assert_allclose(low, high, atol=1e-6)


@pytest.mark.parametrize(
    ("keys", "signature", "tuning"),
    [(MOTION, PICTURE, "llvmpipe"), ({**MOTION, "grids": PACKED_GRIDS}, REPEATING, "discrete")],
)
def test_the_gpu_matches_the_reference(
    device, frame, monkeypatch, tmp_path, keys, signature, tuning
):
    use_tuning(monkeypatch, tuning)
    model = build_model(keys, signature)
    weights = moving_weights(model)
    options = Options(model=model, recipe="classic", batch_size=33)
    # Some gradients wait in their sums, and some are taken at once.
    assert {each.period > 1 for each in options.sweeps} == {False, True}
    with restored_trainer(device, options, Snapshot.starting_from(weights)) as trainer:
        expected = expected_image(model.rounded(weights), 0.3, model=model)
        assert_drawn(device, drawn(device, trainer, 0.3), expected)
        found, wanted = first_gradients(device, trainer, frame, 0.8)
        for ours, right in zip(model.tensors(found), model.tensors(wanted), strict=True):
            scale = np.abs(right.values).max()
            assert scale > 1e-6, right.name
            np.testing.assert_allclose(ours.values, right.values, atol=1e-3 * scale)
        trainer.save(tmp_path / "run")
        live, trained = drawn(device, trainer, 0.9), snapshot(trainer).weights
    shader = LearnedShader.load(device, tmp_path / "run")
    assert shader._checkpoint.model == model
    np.testing.assert_array_equal(shader._checkpoint.weights, model.rounded(trained).astype("f2"))
    # A sampler may round what it reads from bytes to eight bits.
    np.testing.assert_allclose(drawn(device, shader, 0.9), live, atol=2 / 255)
    assert live[..., :3].std((0, 1)).min() > 0.02


@pytest.mark.slow
def test_it_follows_a_pan_and_resumes_to_the_bit(device, tmp_path):
    across = np.linspace(0, 8 * np.pi, 48)
    shade = np.linspace(0.2, 0.4, 16)[:, None, None]

    def picture(t):
        stripes = 0.5 + shade * np.sin(across - 1.2 * t)[:, None] * np.ones(3)
        return upload(device, np.dstack([stripes, np.ones((16, 48))]))

    def run(trainer, calls):
        for call in calls:
            t = call * 0.618 % 1 * 2 - 1
            train(device, trainer, picture(t), t, 4)
        return state_bytes(trainer)

    keys = {"hidden": [16], "keyframes": [{"size": [48, 30, 2], "channels": 2}]}
    keys |= {"velocity": [{"size": [2, 2, 2]}], "bands": 0}
    with Trainer(device, model=keys, batch_size=256, total_steps=480, holdout=False) as trainer:
        run(trainer, range(60))
        trainer.save(tmp_path / "half")
        whole = run(trainer, range(60, 120))
        velocity = trainer._model.tensors(snapshot(trainer).weights)[-1].values
        assert trainer.metrics(picture(0.05), 0.05).psnr > 28
    # The stripes move by 2.4 radians, and the picture is 8 pi of those wide.
    # The layers can shift them too, so the velocity need not do it all.
    assert 0.4 < Motion.SPEED * velocity[..., 0].mean() / (2 * 2.4 / (8 * np.pi)) < 1.2
    with Trainer.resume(device, tmp_path / "half") as resumed:
        assert run(resumed, range(60, 120)) == whole


def test_packed_values_take_their_bits_in_the_file_and_stay_in_range(device, tmp_path):
    keys = {"hidden": [16], "grids": PACKED_GRIDS}
    with Trainer(
        device, model=keys, learning_rate=0.1, recipe="classic", alpha="ignore"
    ) as trainer:
        train(device, trainer, upload(device, 100 * noise_image(40, 24)), -1.0, 60)
        values = snapshot(trainer).weights[trainer._model.network_size :]
        trainer.save(tmp_path / "run")
    assert np.abs(values).max() == 0.5
    saved = json.loads((tmp_path / "run" / "weights.json").read_text())
    assert saved["requires"] == ["packed", "grids"]
    fine, coarse = saved["tensors"][-2:]
    assert (fine["dtype"], coarse["dtype"]) == ("uint4", "uint8")
    assert coarse["offset"] - fine["offset"] == 640  # 600, and the padding
    assert (tmp_path / "run" / "weights.f16").stat().st_size == coarse["offset"] + 128


@pytest.mark.parametrize("bits", [4, 8, 16])
@pytest.mark.parametrize("preset", ["grid", "motion"])
def test_a_budget_is_filled_at_any_bits(preset, bits):
    model = build_model({"preset": preset, "bits": bits}, max_kib=100)
    assert 95 * 1024 < model.file_size <= 100 * 1024
    assert model.encoding_size * bits / 8 > 90 * 1024


def test_texels_go_where_the_detail_is():
    picture = np.zeros((64, 64, 3))
    picture[:, 16:32] = np.random.default_rng(0).random((64, 16, 3))
    spread = Spread.fitted(Preview((64, 64), lambda t: picture))
    places = np.array([[-1.0, -1], [-0.5, -0.5], [0, 0], [1, 1]])
    x, y = spread.apply(places, [False, False])[0].T
    assert x[2] - x[1] > 1
    np.testing.assert_allclose(y, places[:, 1], atol=0.05)
    np.testing.assert_allclose(x[[0, 3]], [-1, 1])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bits": 5}, "bits must be 4, 8, 16, 'compressed', .* not 5"),
        ({"keyframes": [{"size": [4, 4, 2], "bits": "4"}]}, "bits must be"),
        ({"keyframes": 1}, "from 2 to"),
        ({"keyframes": 5}, "goes with a list of keyframes"),
        ({"keyframes": [{"size": [4, 4]}]}, "at least 2"),
        ({"keyframes": [{"size": [4, 4, 2]}, {"size": [4, 4, 3]}]}, "same in every level"),
        ({"velocity": []}, "need a velocity"),
        ({"velocity": [{"size": [4, 4, 2], "channels": 4}]}, "two channels"),
        ({"density": [[1, 2], [1]]}, "same length"),
        ({"density": [[1, 0], [1, 1]]}, "A density must be"),
        ({"grids": [{"size": [2, 2]}] * 5}, "9 grids; the most is 8"),
    ],
)
def test_a_wrong_description_is_refused(changes, message):
    with pytest.raises(ArgumentError, match=message):
        build_model(MOTION | changes)


def test_a_still_has_no_motion():
    still = replace(PICTURE, parameters=(replace(PICTURE.parameters[0], still=True),))
    with pytest.raises(ArgumentError, match="no motion to learn"):
        build_model({"preset": "motion"}, still)
