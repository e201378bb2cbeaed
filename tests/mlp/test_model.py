import math

import numpy as np

from learned_shader.mlp.model import TINY


def test_the_default_layout_is_the_published_one():
    starts = [2 * at for layer in TINY.layers for at in (layer.weight_start, layer.bias_start)]
    assert TINY.shape == (16, 32, 32, 3)
    assert starts == [0, 1024, 1088, 3136, 3200, 3392]
    assert 2 * TINY.size == 3456


def test_weights_start_from_pcg64_within_the_glorot_bound_and_the_rest_at_zero():
    parameters = TINY.initial_parameters(7)
    random = np.random.Generator(np.random.PCG64(7))
    expected = np.zeros(1728, np.float32)
    for start, inputs, outputs in [(0, 16, 32), (544, 32, 32), (1600, 32, 3)]:
        bound = math.sqrt(6 / (inputs + outputs))
        expected[start : start + inputs * outputs] = random.uniform(-bound, bound, inputs * outputs)
    np.testing.assert_array_equal(parameters, expected)
