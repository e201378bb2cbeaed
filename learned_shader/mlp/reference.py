"""The mathematics of the kernels in plain NumPy. Tests hold the GPU to this.

`inputs` always has one row per sample and one column for each of the model's `fields`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base.arrays import Floats
from ..conv.model import HELD_OUT_TILE
from .model import LOG_GAIN, LOG_KNEE, LOG_LIMIT, Grid, Model

LOSSES = ("l2", "relative-l2", "l1")
RELATIVE_FLOOR = 0.01  # added to the squared output that relative-l2 divides by
GRADIENT_LIMIT = 10.0
EPSILON = 1e-8
# A texel sees few of a batch's samples, so its gradient is far smaller than a weight's.
GRID_EPSILON = 1e-15
# What one sample's slope can be at a grid's feature, so that integer sums of them cannot overflow.
GRID_SLOPE_LIMIT = 2.0
HELD_OUT_SKIPS = 32


def hash32(value: ArrayLike) -> NDArray[np.uint32]:
    v = np.array(value, np.uint32, ndmin=1)
    v = (v ^ (v >> 16)) * np.uint32(0x7FEB352D)
    v = (v ^ (v >> 15)) * np.uint32(0x846CA68B)
    return np.asarray(v ^ (v >> 16), np.uint32)


def held_out(pixel: ArrayLike) -> NDArray[np.bool_]:
    """Whether pixel `y * width + x` is kept from training."""
    return np.asarray(hash32(pixel) & 7 == 0)


def in_held_out_tile(x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
    """Whether a pixel of a filter's target is kept from training."""
    column, row = (np.asarray(at) // HELD_OUT_TILE for at in (x, y))
    return np.atleast_1d((column + 3 * row) % 8 == 5)


def classic_pixels(seed: int, step: int, batch_size: int, pixels: int) -> NDArray[np.uint32]:
    """The pixels that the classic recipe takes at a step."""
    key = hash32((seed + step) % 2**32)
    pixel = hash32(np.arange(batch_size, dtype=np.uint32) ^ key) % np.uint32(pixels)
    for _ in range(HELD_OUT_SKIPS):
        pixel = np.where(held_out(pixel), (pixel + 1) % np.uint32(pixels), pixel)
    return pixel


def pixel_inputs(width: int, height: int, t: float) -> Floats:
    """(x, y, t) for every pixel, top row first."""
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    columns = [(x + 0.5) / width * 2 - 1, (y + 0.5) / height * 2 - 1, np.full(x.shape, t)]
    return np.stack(columns, -1).reshape(-1, 3)


def direction(x: Floats, y: Floats) -> Floats:
    """Of a point in an equirectangular picture. Its centre looks along -z, with y up."""
    level = np.cos(np.pi / 2 * y)
    return np.stack(
        [level * np.sin(np.pi * x), -np.sin(np.pi / 2 * y), -level * np.cos(np.pi * x)], -1
    )


def encode(model: Model, inputs: Floats) -> Floats:
    """The fixed features."""
    if model.domain == "direction":
        inputs = np.hstack([direction(inputs[:, 0], inputs[:, 1]), inputs[:, 2:]])
    columns = []
    for feature in model.features:
        argument = inputs @ np.array(feature.multiples, np.float64)
        if feature.kind == "linear":
            columns.append(argument)
        elif feature.kind in ("zero", "one"):
            columns.append(np.full_like(argument, feature.kind == "one"))
        else:
            columns.append(getattr(np, feature.kind)(np.pi * argument))
    return np.stack(columns, -1)


def corners(
    model: Model, grid: Grid, inputs: Floats
) -> Iterator[tuple[tuple[NDArray[np.intp], ...], Floats]]:
    """The eight texels round each sample, as (t, y, x) indices, with their weights."""
    size = np.array(grid.size)
    wraps = np.array([model.domain == "direction", False, False])
    point = inputs[:, [0, 1, model.fields.index("t")]]
    position = np.clip(point / 2 + 0.5, 0, 1) * (size - ~wraps)
    low = np.floor(position).astype(np.intp)
    for corner in product((0, 1), repeat=3):
        texel = np.where(wraps, (low + corner) % size, np.minimum(low + corner, size - 1))
        weight = np.where(corner, position - low, 1 - (position - low)).prod(1)
        yield tuple(texel.T[::-1]), weight[:, None]


def activations(model: Model, parameters: Floats, inputs: Floats) -> list[Floats]:
    """What goes into each layer, and then what comes out of the last."""
    looked_up = [
        np.sum([texels[at] * weight for at, weight in corners(model, grid, inputs)], 0)
        for grid, texels in zip(model.grids, model.grid_values(parameters), strict=True)
    ]
    values = [np.hstack([*looked_up, encode(model, inputs)])]
    for layer in model.layers:
        total = values[-1] @ layer.weight(parameters).T + layer.bias(parameters)
        if layer.activation:
            total = np.sin(total) if layer.activation == "sine" else np.maximum(total, 0)
        values.append(total)
    return values


def forward(model: Model, parameters: Floats, inputs: Floats) -> Floats:
    outputs = activations(model, parameters, inputs)[-1]
    if model.transform == "log":
        colors = outputs[:, : model.colors]
        colors[:] = LOG_KNEE * np.expm1(LOG_GAIN * np.minimum(colors, LOG_LIMIT))
    return outputs


def to_log(colors: Floats) -> Floats:
    """What a network with the log transform learns to put out for these."""
    return np.asarray(np.log1p(np.maximum(colors, 0) / LOG_KNEE) / LOG_GAIN)


def backward(
    model: Model,
    parameters: Floats,
    inputs: Floats,
    targets: Floats,
    valid: NDArray[np.bool_],
    loss: str = "l2",
) -> tuple[float, Floats]:
    """The valid samples' mean loss, on the network's own outputs; and the gradient of the whole
    batch's mean, to which invalid samples add 0.
    """
    inputs, targets = (np.where(valid[:, None], given, 0) for given in (inputs, targets))
    if model.transform == "log":
        targets[:, : model.colors] = to_log(targets[:, : model.colors])
    values = activations(model, parameters, inputs)
    outputs = values.pop()
    error = np.where(valid[:, None], outputs - targets, 0)
    # The divisor of relative-l2 counts as a constant.
    divisor = outputs**2 + RELATIVE_FLOOR if loss == "relative-l2" else 1
    losses = np.abs(error) if loss == "l1" else error**2 / divisor
    delta = np.sign(error) if loss == "l1" else 2 * error / divisor

    gradient = np.zeros(model.size)
    for lower, layer in reversed(list(zip((None, *model.layers), model.layers, strict=False))):
        below = values.pop()
        layer.weight(gradient)[:] = delta.T @ below
        layer.bias(gradient)[:] = delta.sum(0)
        delta = delta @ layer.weight(parameters)
        if lower and lower.activation == "sine":
            delta *= np.cos(values[-1] @ lower.weight(parameters).T + lower.bias(parameters))
        elif lower:
            delta *= below > 0
    delta = delta.clip(-GRID_SLOPE_LIMIT, GRID_SLOPE_LIMIT)
    for grid, texels in zip(model.grids, model.grid_values(gradient), strict=True):
        own, delta = np.hsplit(delta, [grid.channels])
        for at, weight in corners(model, grid, inputs):
            np.add.at(texels, at, own * weight)
    return float(losses[valid].mean()), gradient / error.size


def adam(
    parameters: Floats,
    first_moment: Floats,
    second_moment: Floats,
    gradient: Floats,
    step: int,
    rate: float,
    betas: tuple[float, float] = (0.9, 0.999),
    epsilon: float = EPSILON,
) -> tuple[Floats, Floats, Floats]:
    """The parameters and both moments after step number `step`, counted from 0.

    A grid's value takes this step only if its gradient is not zero, and with GRID_EPSILON.
    """
    gradient = limited(gradient)
    first_moment = betas[0] * first_moment + (1 - betas[0]) * gradient
    second_moment = betas[1] * second_moment + (1 - betas[1]) * gradient**2
    direction = adam_direction(first_moment, second_moment, step, betas, epsilon)
    return parameters - rate * direction, first_moment, second_moment


def adam_direction(
    first_moment: Floats,
    second_moment: Floats,
    step: int,
    betas: tuple[float, float],
    epsilon: float = EPSILON,
) -> Floats:
    mean = first_moment / (1 - betas[0] ** (step + 1))
    variance = second_moment / (1 - betas[1] ** (step + 1))
    return np.asarray(mean / (np.sqrt(variance) + epsilon))


def limited(gradient: Floats) -> Floats:
    return np.where(np.isfinite(gradient), gradient, 0).clip(-GRADIENT_LIMIT, GRADIENT_LIMIT)
