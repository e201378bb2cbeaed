"""The mathematics of the kernels in plain NumPy. Tests hold the GPU to this.

`inputs` always has one row per sample and one column for each of the signature's `fields`.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, hash32
from ..encodings.encoding import SLOPE_LIMIT
from ..optim.losses import LOSSES
from ..sampling.holdout import held_out
from .model import LOG_GAIN, LOG_KNEE, LOG_LIMIT, Network

HELD_OUT_SKIPS = 32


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


def encode(model: Network, parameters: Floats, inputs: Floats) -> Floats:
    """The first layer's inputs."""
    parameters = model.rounded(parameters)
    return np.hstack(
        [
            slot.encoding.forward(model.signature, model.tensors_of(slot, parameters), inputs)
            for slot in model.slots
        ]
    )


def activations(model: Network, parameters: Floats, inputs: Floats) -> list[Floats]:
    """What goes into each layer, and then what comes out of the last."""
    values = [encode(model, parameters, inputs)]
    for layer in model.layers:
        total = values[-1] @ layer.weight(parameters).T + layer.bias(parameters)
        if layer.activation:
            total = np.sin(total) if layer.activation == "sine" else np.maximum(total, 0)
        values.append(total)
    return values


def forward(model: Network, parameters: Floats, inputs: Floats) -> Floats:
    outputs = activations(model, parameters, inputs)[-1]
    if model.transform == "log":
        colors = outputs[:, : model.signature.colors]
        colors[:] = LOG_KNEE * np.expm1(LOG_GAIN * np.minimum(colors, LOG_LIMIT))
    low, high = model.signature.results
    return model.signature.domain.finished(low + (high - low) * outputs)


def to_log(colors: Floats) -> Floats:
    """What a network with the log transform learns to put out for these."""
    return np.asarray(np.log1p(np.maximum(colors, 0) / LOG_KNEE) / LOG_GAIN)


def backward(
    model: Network,
    parameters: Floats,
    inputs: Floats,
    targets: Floats,
    valid: NDArray[np.bool_],
    loss: str = "l2",
    weights: Floats | float = 1.0,
) -> tuple[float, Floats]:
    """The valid samples' mean loss, on the network's own outputs; and the gradient of the whole
    batch's mean, to which invalid samples add 0. `weights` is a column of how much each counts.
    """
    low, high = model.signature.results
    targets = (targets - low) / (high - low)
    inputs, targets = (np.where(valid[:, None], given, 0) for given in (inputs, targets))
    if model.transform == "log":
        targets[:, : model.signature.colors] = to_log(targets[:, : model.signature.colors])
    values = activations(model, parameters, inputs)
    measure = LOSSES[loss].clamped(*model.signature.domain.saturates)
    losses, slopes = measure.terms(values.pop(), targets, model.signature.colors)
    losses, delta = weights * losses, np.where(valid[:, None], weights * slopes, 0)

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
    delta = delta.clip(-SLOPE_LIMIT, SLOPE_LIMIT)
    # The gradient passes straight through the rounding.
    stored = model.rounded(parameters)
    for slot, encoding in model.trainable.items():
        tensors, gradients = (model.tensors_of(slot, each) for each in (stored, gradient))
        encoding.backward(model.signature, tensors, inputs, delta[:, slot.columns], gradients)
    return float(losses[valid].mean()), gradient / targets.size
