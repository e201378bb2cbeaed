"""The layers as direct NumPy loops in float64. The kernels are held to this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Floats
from .chain import Axes, Chain
from .model import LUMA, FilterModel

# From an output's gradient to those of the input, and of each sample's weights and bias.
Backward = Callable[[Floats], tuple[Floats, Floats, Floats]]
_BILINEAR = (0.25, 0.75, 0.75, 0.25)


def activate(kind: str, z: Floats, slope: float = 0.01) -> tuple[Floats, Floats]:
    """The activation and its derivative."""
    if kind == "sigmoid":
        value = np.exp(-np.logaddexp(0, -z))
        return value, value * np.exp(-np.logaddexp(0, z))
    below = {"identity": 1, "relu": 0, "leaky-relu": slope}[kind]
    derivative = np.where(z > 0, 1.0, below)
    return z * derivative, derivative


def _windows(
    fine_shape: Sequence[int],
    coarse_shape: Sequence[int],
    kernel: Sequence[int],
    stride: Axes,
    padding: Axes,
) -> Iterator[tuple[Any, Any, Any]]:
    """Every meeting of a coarse pixel, a tap and a fine pixel."""
    for y, x, ky, kx in np.ndindex(*coarse_shape, *kernel):
        row, column = y * stride[0] + ky - padding[0], x * stride[1] + kx - padding[1]
        if 0 <= row < fine_shape[0] and 0 <= column < fine_shape[1]:
            yield (..., y, x), (..., ky, kx), (..., row, column)


def convolve(
    x: Floats, weights: Floats, bias: Floats, stride: Axes = (1, 1), padding: Axes = (0, 0)
) -> tuple[Floats, Backward]:
    kernel = weights.shape[2:]
    sides = [(x.shape[2 + a] + 2 * padding[a] - kernel[a]) // stride[a] + 1 for a in (0, 1)]
    output = np.zeros((len(x), len(weights), *sides)) + np.reshape(bias, (-1, 1, 1))
    meetings = list(_windows(x.shape[2:], sides, kernel, stride, padding))
    for out, tap, source in meetings:
        output[out] += x[source].astype(float) @ weights[tap].T

    def backward(delta: Floats) -> tuple[Floats, Floats, Floats]:
        of_input, of_weights = np.zeros(x.shape), np.zeros((len(x), *weights.shape))
        for out, tap, source in meetings:
            of_input[source] += delta[out].astype(float) @ weights[tap]
            of_weights[tap] += delta[out][:, :, None].astype(float) * x[source][:, None]
        return of_input, of_weights, delta.sum((2, 3), float)

    return output, backward


def convolve_transposed(
    x: Floats,
    weights: Floats,
    bias: Floats,
    kernel: Axes,
    stride: Axes,
    padding: Axes,
    output_padding: Axes,
) -> tuple[Floats, Backward]:
    groups = len(weights)
    taps = weights.reshape(groups, -1, *kernel).astype(float)
    grouped = x.reshape(len(x), groups, -1, *x.shape[2:])
    sides = [
        stride[a] * (x.shape[2 + a] - 1) - 2 * padding[a] + kernel[a] + output_padding[a]
        for a in (0, 1)
    ]
    output = np.zeros((len(x), groups, *sides)) + np.reshape(bias, (-1, 1, 1))
    meetings = list(_windows(sides, x.shape[2:], kernel, stride, padding))
    for source, tap, out in meetings:
        output[out] += (grouped[source] * taps[tap]).sum(-1)

    def backward(delta: Floats) -> tuple[Floats, Floats, Floats]:
        of_input, of_weights = np.zeros(grouped.shape), np.zeros((len(x), *taps.shape))
        for source, tap, out in meetings:
            of_input[source] += delta[out][..., None] * taps[tap]
            of_weights[tap] += delta[out][..., None].astype(float) * grouped[source]
        per_sample = of_weights.reshape(len(x), *weights.shape)
        return of_input.reshape(x.shape), per_sample, delta.sum((2, 3), float)

    return output, backward


def logistic(
    x: Floats, weights: Floats, bias: Floats, labels: Floats
) -> tuple[Floats, Floats, tuple[Floats, Floats, Floats]]:
    """Probabilities, each sample's loss, and that loss's three gradients."""
    z = x.astype(float) @ weights + bias
    losses = labels * np.logaddexp(0, -z) + (1 - labels) * np.logaddexp(0, z)
    error = (1 - labels) * activate("sigmoid", z)[0] - labels * activate("sigmoid", -z)[0]
    return activate("sigmoid", z)[0], losses, (np.outer(error, weights), error[:, None] * x, error)


def run_chain(
    chain: Chain, parameters: Floats, x: Floats
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The output of convolutions, and a function from its gradient to the flat parameters'."""
    steps = []
    for layer in chain.layers:
        operation, weights, bias = layer.operation, layer.weight(parameters), layer.bias(parameters)
        geometry = operation.stride, operation.padding
        if operation.transposed:
            flat, extra = weights.reshape(len(weights), -1), operation.output_padding
            z, backward = convolve_transposed(x, flat, bias, operation.kernel, *geometry, extra)
        else:
            z, backward = convolve(x, weights, bias, *geometry)
        x, derivative = activate(operation.activation.kind, z, operation.activation.negative_slope)
        steps.append((layer, backward, derivative))

    def gradient(delta: Floats) -> Floats:
        flat = np.zeros(chain.size)
        for layer, backward, derivative in reversed(steps):
            delta, of_weights, of_bias = backward(delta * derivative)
            layer.weight(flat)[:] = of_weights.sum(0).reshape(layer.operation.weight_shape)
            layer.bias(flat)[:] = of_bias.sum(0)
        return flat

    return x, gradient


def filtered(model: FilterModel, parameters: Floats, image: Floats) -> Floats:
    """What a filter makes of a picture of height x width x 3."""
    x = image.transpose(2, 0, 1)[None].astype(float)

    def edged(margin: int) -> Floats:
        return np.pad(x, ((0, 0), (0, 0), (margin, margin), (margin, margin)), "edge")

    base = x
    if model.base == "slope":
        slopes = np.array(np.gradient(edged(1), axis=(2, 3)))[..., 1:-1, 1:-1] / 4
        down, across = map(np.kron, slopes, ([[-1, -1], [1, 1]], [[-1, 1], [-1, 1]]))
        base = np.kron(x, np.ones((2, 2))) + down + across
    elif model.base == "bilinear":
        taps = np.tile(np.outer(_BILINEAR, _BILINEAR).ravel(), (3, 1))
        base = convolve_transposed(edged(1), taps, np.zeros(3), (4, 4), (2, 2), (3, 3), (0, 0))[0]
    if model.on_luma:
        luma = np.tensordot(LUMA, edged(model.reach), (0, 1))[:, None]
        phases = run_chain(model, parameters, luma)[0].reshape(2, 2, *x.shape[2:])
        (result,) = base + phases.transpose(2, 0, 3, 1).reshape(base.shape[2:])
    else:
        (result,) = base + run_chain(model, parameters, edged(model.reach))[0]
    return np.asarray(result).transpose(1, 2, 0)
