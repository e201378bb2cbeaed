"""The reference itself, against finite differences."""

import numpy as np
import pytest

from learned_shader.conv.reference import activate, convolve, convolve_transposed, logistic


def assert_slopes(loss, arguments, gradients):
    for values, gradient in zip(arguments, gradients, strict=True):
        for at in np.ndindex(values.shape):
            values[at] += 1e-6
            above = loss()
            values[at] -= 2e-6
            below = loss()
            values[at] += 1e-6
            assert (above - below) / 2e-6 == pytest.approx(gradient[at], abs=1e-6)


@pytest.mark.parametrize(
    ("layer", "shapes", "geometry"),
    [
        (convolve, [(2, 2, 5, 4), (3, 2, 3, 2), (3,)], [(2, 1), (1, 2)]),
        (convolve_transposed, [(2, 4, 3, 2), (2, 12), (2,)], [(2, 3), (3, 2), (0, 1), (2, 1)]),
    ],
)
def test_a_convolutions_gradients(layer, shapes, geometry):
    random = np.random.default_rng(0)
    arguments = [random.normal(size=shape) for shape in shapes]
    output, backward = layer(*arguments, *geometry)
    delta = random.normal(size=output.shape)
    of_input, of_weights, of_bias = backward(delta)
    gradients = of_input, of_weights.sum(0), of_bias.sum(0)
    assert_slopes(lambda: (layer(*arguments, *geometry)[0] * delta).sum(), arguments, gradients)


@pytest.mark.parametrize("kind", ["identity", "relu", "leaky-relu", "sigmoid"])
def test_an_activations_derivative(kind):
    z = np.linspace(-3, 3, 8)
    assert_slopes(lambda: activate(kind, z)[0].sum(), [z], [activate(kind, z)[1]])


def test_the_heads_gradients():
    random = np.random.default_rng(0)
    arguments, labels = [random.normal(size=shape) for shape in [(5, 3), 3, 1]], random.random(5)
    of_input, of_weights, of_bias = logistic(*arguments, labels)[2]
    gradients = of_input, of_weights.sum(0), of_bias.sum(0, keepdims=True)
    assert_slopes(lambda: logistic(*arguments, labels)[1].sum(), arguments, gradients)


def test_values_worked_by_hand():
    x = np.arange(6.0).reshape(1, 1, 2, 3)
    kernel = np.array([[[[1.0, 10.0]]]])
    assert convolve(x, kernel, [0.5], (1, 2), (0, 1))[0].tolist() == [[[[0.5, 21.5], [30.5, 54.5]]]]
    spread = convolve_transposed(x[..., :1, 1:], kernel[0, 0], [0], (1, 2), (1, 3), (0, 0), (0, 1))
    assert spread[0].ravel().tolist() == [1, 10, 0, 2, 20, 0]
