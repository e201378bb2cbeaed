"""Runs a chain on NumPy arrays, with a stack for each of the last few shapes that it was given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import MASKED
from ..base.errors import ArgumentError
from ..checkpoint.snapshot import Snapshot
from ..gpu.recording import Dispatch, due, record_pass
from ..gpu.storage import StorageArray
from ..gpu.tuning import tuning_for
from ..optim.optimizer import Optimizer
from ..optim.recipes import RECIPES, Schedule
from .chain import IDENTITY, Chain, Shape
from .stack import Backward, Stack, packed, unpacked
from .steps import Pipelines, adam_pipelines, step_dispatches

_MOST_TRAINED = 2**16  # Adam's kernel lists its blocks one by one


def _run(device: wgpu.GPUDevice, dispatches: Sequence[Dispatch]) -> None:
    encoder = device.create_command_encoder()
    record_pass(encoder, dispatches)
    device.queue.submit([encoder.finish()])


class Passes:
    """Forwards, and then backwards from what that kept."""

    def __init__(self, device: wgpu.GPUDevice, chain: Chain, shape: Shape) -> None:
        self.stack = stack = Stack(device, chain, shape, tuning_for(device))
        self._weights = StorageArray(device, chain.size // 4, None, stack.in_textures)
        self._forward, self._output = stack.forward(self._weights), stack.values[-1]
        if stack.activations[-1] != IDENTITY:
            self._output = stack.table(stack.shapes[-1])
            self._forward.append(stack.activate(self._output))
        self._backwards: dict[tuple[str, bool, bool], tuple[Backward, list[Dispatch]]] = {}

    def forward(self, parameters: Floats, values: Floats) -> Floats:
        self._weights.write(parameters)
        self.stack.values[0].write(packed(values))
        _run(self.stack.device, self._forward)
        return unpacked(self._output, self.stack.shapes[-1])

    def kept(self, at: int) -> Floats:
        return unpacked(self.stack.values[at], self.stack.shapes[at])

    def backward(
        self, wanted: Floats, loss: str, input_gradient: bool, per_sample: bool
    ) -> tuple[Floats | None, Floats]:
        """The input's gradient, and `Backward.sums`."""
        key = (loss, input_gradient, per_sample)
        if key not in self._backwards:
            backward = Backward(self.stack, *key)
            self._backwards[key] = backward, backward.dispatches(self._weights)
        backward, dispatches = self._backwards[key]
        backward.wanted.write(packed(wanted, MASKED))
        _run(self.stack.device, dispatches)
        deltas = unpacked(backward.deltas[0], self.stack.shapes[0]) if input_gradient else None
        return deltas, backward.sums()


def cached_passes(device: wgpu.GPUDevice, chain: Chain) -> Callable[[Shape], Passes]:
    return lru_cache(maxsize=4)(partial(Passes, device, chain))


class AdamSteps:
    """Steps of plain Adam. Its moments carry over when the shape or the parameters are changed."""

    def __init__(self, device: wgpu.GPUDevice, chain: Chain, loss: str) -> None:
        if not chain.layers or chain.size > _MOST_TRAINED:
            raise ArgumentError(
                f"Layers can be trained if they have parameters, and at most {_MOST_TRAINED:,} "
                "of them with each row of a kernel rounded up to a multiple of four."
            )
        self._device, self._chain, self._loss = device, chain, loss
        self._prepared = lru_cache(maxsize=4)(self._prepare)
        self._optimizer: Optimizer | None = None
        self._shape: Shape | None = None
        self._parameters = np.zeros(0, np.float32)

    def step(
        self, parameters: Floats, values: Floats, wanted: Floats, learning_rate: float
    ) -> tuple[Floats, float]:
        """The new parameters, and the mean loss at the old ones."""
        shape = Shape(*values.shape)
        stack, backward, adam = self._prepared(shape)
        optimizer = self._optimizer
        if not (
            optimizer and shape == self._shape and np.array_equal(parameters, self._parameters)
        ):
            start = optimizer.snapshot() if optimizer else Snapshot.starting_from(parameters)
            start = replace(start, weights=parameters)
            optimizer = Optimizer(self._device, self._chain, start, stack.tuning, False)
            self._dispatches = due(step_dispatches(stack, backward, optimizer, adam), 0)
            self._optimizer, self._shape = optimizer, shape
        optimizer.set_learning_rate(learning_rate)
        stack.values[0].write(packed(values))
        backward.wanted.write(packed(wanted, MASKED))
        _run(self._device, self._dispatches)
        self._parameters = optimizer.weights.read()
        return self._parameters.copy(), float(backward.sums()[0, -4:].sum() / wanted.size)

    def _prepare(self, shape: Shape) -> tuple[Stack, Backward, Pipelines]:
        stack = Stack(self._device, self._chain, shape, tuning_for(self._device))
        backward = Backward(stack, self._loss)
        return stack, backward, adam_pipelines(stack, backward, RECIPES["classic"], Schedule(0.0))
