"""The one description of a network, from which layouts, kernels and baked code all follow."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# Every tensor starts on a 64-byte boundary of the FP16 file.
_ALIGNMENT = 32


@dataclass(frozen=True)
class Feature:
    """One input of the first layer, as a function of x, y and t."""

    kind: Literal["linear", "zero", "one", "sin", "cos"]
    # The argument is the dot product of these with (x, y, t), times pi for sin and cos.
    multiples: tuple[int, int, int] = (0, 0, 0)


DEFAULT_FEATURES = (
    Feature("linear", (1, 0, 0)),
    Feature("linear", (0, 1, 0)),
    Feature("linear", (0, 0, 1)),
    Feature("one"),
    Feature("sin", (1, 0, 0)),
    Feature("cos", (1, 0, 0)),
    Feature("sin", (0, 1, 0)),
    Feature("cos", (0, 1, 0)),
    Feature("sin", (0, 0, 1)),
    Feature("cos", (0, 0, 1)),
    Feature("sin", (1, 1, 0)),
    Feature("cos", (1, -1, 0)),
    Feature("sin", (2, 0, 0)),
    Feature("sin", (0, 2, 0)),
    Feature("cos", (2, 0, 0)),
    Feature("cos", (0, 2, 0)),
)


@dataclass(frozen=True)
class Layer:
    """A dense layer, and where its tensors start in the flat parameter vector."""

    inputs: int
    outputs: int
    weight_start: int
    bias_start: int
    relu: bool

    def weight(self, parameters: Floats) -> Floats:
        """A view of the matrix, with one row per output."""
        flat = parameters[self.weight_start : self.weight_start + self.inputs * self.outputs]
        return flat.reshape(self.outputs, self.inputs)

    def bias(self, parameters: Floats) -> Floats:
        """A view of the biases."""
        return parameters[self.bias_start : self.bias_start + self.outputs]


@dataclass(frozen=True)
class Model:
    """Features of (x, y, t), ReLU layers and a linear output.

    Weights, gradients, moments and the checkpoint all share one flat layout. Kernels read it
    four numbers at a time, so the feature count and the hidden widths are multiples of four.
    """

    features: tuple[Feature, ...] = DEFAULT_FEATURES
    hidden: tuple[int, ...] = (32, 32)
    outputs: int = 3

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.features), *self.hidden, self.outputs)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        layers: list[Layer] = []
        start = 0
        for inputs, outputs in pairwise(self.shape):
            bias_start = start + _aligned(inputs * outputs)
            layers.append(Layer(inputs, outputs, start, bias_start, len(layers) < len(self.hidden)))
            start = bias_start + _aligned(outputs)
        return tuple(layers)

    @property
    def size(self) -> int:
        """The length of the flat parameter vector, padding included."""
        return self.layers[-1].bias_start + _aligned(self.outputs)

    @cached_property
    def padding(self) -> NDArray[np.bool_]:
        """True where the flat vector holds no parameter."""
        used = np.zeros(self.size)
        for layer in self.layers:
            layer.weight(used)[:] = 1
            layer.bias(used)[:] = 1
        return np.equal(used, 0)

    def initial_parameters(self, seed: int) -> Floats:
        """Glorot-uniform weights and zero biases."""
        random = np.random.Generator(np.random.PCG64(seed))
        parameters = np.zeros(self.size, np.float32)
        for layer in self.layers:
            bound = math.sqrt(6 / (layer.inputs + layer.outputs))
            layer.weight(parameters)[:] = random.uniform(
                -bound, bound, (layer.outputs, layer.inputs)
            )
        unused = [feature.kind == "zero" for feature in self.features]
        self.layers[0].weight(parameters)[:, unused] = 0
        return parameters

    def without_time(self) -> Model:
        """For training on a still. The weights of the features in t start at zero and stay there,
        so they mean the same in this model as in the original."""
        timeless = (Feature("zero") if f.multiples[2] else f for f in self.features)
        return replace(self, features=tuple(timeless))


def to_half(parameters: Floats) -> Floats:
    """Rounded to FP16, as they are published. Values past its range become infinite."""
    with np.errstate(over="ignore"):
        return parameters.astype(np.float16)


def _aligned(count: int) -> int:
    return math.ceil(count / _ALIGNMENT) * _ALIGNMENT


TINY = Model()
MODELS = {"tiny": TINY}
