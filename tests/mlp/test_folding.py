"""Frozen models that work out the steady part of their first layer once a frame."""

from dataclasses import replace

import numpy as np
import pytest

from learned_shader import LearnedShader
from learned_shader.gpu.tuning import TUNINGS
from learned_shader.mlp.folding import Folding
from learned_shader.signature.signature import PICTURE

from support import MOTION, SLIDERS, VALUES, drawn, first_is_quick, random_checkpoint


@pytest.mark.parametrize(
    ("keys", "signature", "parameter", "features"),
    first_is_quick(
        ({"hidden": [18, 16]}, SLIDERS, {"parameter": 0.7, **VALUES}, 4 + 8),
        ({}, PICTURE, 0.3, 4),
        (MOTION | {"bands": [0, 2], "activation": "sine"}, PICTURE, -0.6, 5),
        ({"domain": "direction"}, PICTURE, 0.9, 5),
    ),
)
def test_it_draws_what_the_export_does(device, monkeypatch, keys, signature, parameter, features):
    checkpoint, pictures = random_checkpoint(keys, signature), []
    assert Folding(checkpoint.model, checkpoint.weights).features == features
    for cost in (features - 1, features):
        tuning = replace(TUNINGS["discrete"], uniform_cost=cost)
        monkeypatch.setattr("learned_shader.mlp.functions.tuning_for", lambda _, own=tuning: own)
        shader = LearnedShader(device, checkpoint)
        assert bool(shader._function.per_call) == (cost < features)
        pictures.append(drawn(device, shader, parameter))
    assert np.ptp(pictures[0][..., :3]) > 0.1
    np.testing.assert_allclose(*pictures, atol=1e-4)
