"""The mathematics of the kernels in plain NumPy. Tests hold the GPU to this."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .model import Floats, Model

GRADIENT_LIMIT = 10.0
EPSILON = 1e-8
HELD_OUT_SKIPS = 32


def hash32(value: ArrayLike) -> NDArray[np.uint32]:
    v = np.array(value, np.uint32, ndmin=1)
    v = (v ^ (v >> 16)) * np.uint32(0x7FEB352D)
    v = (v ^ (v >> 15)) * np.uint32(0x846CA68B)
    return np.asarray(v ^ (v >> 16), np.uint32)


def held_out(pixel: ArrayLike) -> NDArray[np.bool_]:
    """Whether pixel `y * width + x` is kept from training."""
    return np.asarray(hash32(pixel) & 7 == 0)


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


def encode(model: Model, inputs: Floats) -> Floats:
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


def activations(model: Model, parameters: Floats, inputs: Floats) -> list[Floats]:
    """The features, then what each layer puts out."""
    values = [encode(model, inputs)]
    for layer in model.layers:
        total = values[-1] @ layer.weight(parameters).T + layer.bias(parameters)
        values.append(np.maximum(total, 0) if layer.relu else total)
    return values


def forward(model: Model, parameters: Floats, inputs: Floats) -> Floats:
    return activations(model, parameters, inputs)[-1]


def backward(
    model: Model, parameters: Floats, inputs: Floats, targets: Floats, valid: NDArray[np.bool_]
) -> tuple[float, Floats]:
    """The mean squared error, to which invalid samples add 0, and its gradient."""
    values = activations(model, parameters, inputs)
    error = np.where(valid[:, None], values.pop() - targets, 0)
    gradient = np.zeros(model.size)
    delta = 2 * error / error.size
    for layer in reversed(model.layers):
        below = values.pop()
        layer.weight(gradient)[:] = delta.T @ below
        layer.bias(gradient)[:] = delta.sum(0)
        delta = delta @ layer.weight(parameters) * (below > 0)
    return float(np.mean(error**2)), gradient


def adam(
    parameters: Floats,
    first_moment: Floats,
    second_moment: Floats,
    gradient: Floats,
    step: int,
    rate: float,
    betas: tuple[float, float] = (0.9, 0.999),
) -> tuple[Floats, Floats, Floats]:
    """The parameters and both moments after step number `step`, counted from 0."""
    gradient = np.where(np.isfinite(gradient), gradient, 0).clip(-GRADIENT_LIMIT, GRADIENT_LIMIT)
    first_moment = betas[0] * first_moment + (1 - betas[0]) * gradient
    second_moment = betas[1] * second_moment + (1 - betas[1]) * gradient**2
    mean = first_moment / (1 - betas[0] ** (step + 1))
    variance = second_moment / (1 - betas[1] ** (step + 1))
    return parameters - rate * mean / (np.sqrt(variance) + EPSILON), first_moment, second_moment
