"""Layers in a row, run and trained without their tensors leaving the GPU."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from .chain import Chain, Shape
from .layers import GlobalMeanPool, Layer, LogisticHead
from .runner import AdamSteps, cached_passes


class Sequential:
    """It has no parameters of its own: it reads its layers', and `train` changes them."""

    def __init__(self, *layers: Layer) -> None:
        if not layers:
            raise ArgumentError("A Sequential needs at least one layer.")
        for layer in layers:
            checks.instance("Each layer", layer, Layer)
            if layer._device is not layers[0]._device:
                raise ArgumentError("The layers belong to different devices.")
        if len(set(map(id, layers))) < len(layers):
            raise ArgumentError("A layer can be in a Sequential only once.")
        for before, layer in pairwise(layers):
            if before._output_rank != len(layer._input_axes):
                raise ArgumentError(
                    f"A {type(layer).__name__} cannot follow a {type(before).__name__}. Only a "
                    f"{LogisticHead.__name__} takes what a {GlobalMeanPool.__name__} gives."
                )
        self._layers, self._device = layers, layers[0]._device
        self._chain = Chain(tuple(layer._chain.operations[0] for layer in layers))
        self._passes_for = cached_passes(self._device, self._chain)
        self._adam: AdamSteps | None = None

    def forward(self, input: ArrayLike) -> Floats:
        values, is_single = self._layers[0]._batch(input)
        output = self._passes_for(Shape(*values.shape)).forward(self._parameters(), values)
        return output.reshape(output.shape[is_single : 1 + self._layers[-1]._output_rank])

    def train(self, input: ArrayLike, target: ArrayLike, learning_rate: float = 0.001) -> float:
        """Takes one step of Adam, and gives the loss before it: the mean cross-entropy after a
        `LogisticHead`, and otherwise the mean squared error."""
        rate, last = checks.learning_rate(learning_rate), self._layers[-1]
        values, is_single = self._layers[0]._batch(input)
        output = self._chain.shapes(Shape(*values.shape))[-1]
        wanted = last._wanted("target", target, output, is_single)
        if self._adam is None:
            loss = last._loss if isinstance(last, LogisticHead) else "l2"
            self._adam = AdamSteps(self._device, self._chain, loss)
        parameters, mean_loss = self._adam.step(self._parameters(), values, wanted, rate)
        for layer in self._layers:
            layer._parameters, parameters = np.split(parameters, [len(layer._parameters)])
        return mean_loss

    def _parameters(self) -> Floats:
        return np.concatenate([layer._parameters for layer in self._layers])
