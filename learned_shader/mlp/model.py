"""The one description of a network, from which layouts, kernels and baked code all follow."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, rounded_up

ACTIVATIONS = ("relu", "sine")
DOMAINS = ("picture", "direction", "inputs")
TRANSFORMS = ("linear", "log")
PARAMETER_NAMES = ("t", "t1", "t2", "t3")

# With the log transform, the network's output y stands for LOG_KNEE * (exp(LOG_GAIN * y) - 1).
# That is linear near black, and makes 0.01 to 10,000 into 0.17 to 3.5.
LOG_KNEE, LOG_GAIN, LOG_LIMIT = 0.01, 4.0, 10.0

# Every tensor starts on a 64-byte boundary of the FP16 file.
_ALIGNMENT = 32
_GRID_START = 0.01  # the most that a texel starts with
_SINE_START = 8.0  # about the highest frequency that a first layer of sines starts with


@dataclass(frozen=True)
class Feature:
    """One input of the first layer, as a function of the model's axes."""

    kind: Literal["linear", "zero", "one", "sin", "cos"]
    # The argument is the dot product of these with the axes, times pi for sin and cos.
    multiples: tuple[int, ...] = (0, 0, 0)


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
class Grid:
    """Trainable features over x, y and t. The outermost texels lie on the domain's edges."""

    size: tuple[int, int, int]
    channels: int

    @property
    def texels(self) -> int:
        return math.prod(self.size)

    @property
    def values(self) -> int:
        return self.texels * self.channels


@dataclass(frozen=True)
class Layer:
    """A dense layer, and where its tensors start in the flat parameter vector.

    Kernels work four numbers at a time, so the matrix is padded to `rows` x `columns` with zeros.
    These get no gradient, and so stay zero.
    """

    inputs: int
    outputs: int
    weight_start: int
    activation: str | None  # None for the last

    @property
    def columns(self) -> int:
        return rounded_up(self.inputs, 4)

    @property
    def rows(self) -> int:
        return rounded_up(self.outputs, 4) if self.activation else self.outputs

    @property
    def bias_start(self) -> int:
        return self.weight_start + aligned(self.rows * self.columns)

    @property
    def end(self) -> int:
        return self.bias_start + aligned(self.rows)

    def weight(self, parameters: Floats) -> Floats:
        """A view of the matrix, with one row per output."""
        flat = parameters[self.weight_start : self.weight_start + self.rows * self.columns]
        return flat.reshape(self.rows, self.columns)[: self.outputs, : self.inputs]

    def bias(self, parameters: Floats) -> Floats:
        """A view of the biases."""
        return parameters[self.bias_start : self.bias_start + self.outputs]


class Tensor(NamedTuple):
    name: str
    values: Floats  # a view of the flat vector
    offset: int  # in bytes, in the FP16 file, where tensors are not padded

    @classmethod
    def laid_out(cls, named: dict[str, Floats]) -> list[Tensor]:
        offsets = accumulate((2 * aligned(view.size) for view in named.values()), initial=0)
        return [cls(*entry, offset) for entry, offset in zip(named.items(), offsets, strict=False)]


@dataclass(frozen=True)
class Model:
    """The grids' channels and then the features, into hidden layers and a linear output.

    Weights, gradients and moments share one flat layout: the layers, and then the grids.
    """

    features: tuple[Feature, ...] = DEFAULT_FEATURES
    hidden: tuple[int, ...] = (32, 32)
    outputs: int = 3
    activation: str = "relu"
    grids: tuple[Grid, ...] = ()
    domain: str = "picture"
    inputs: tuple[tuple[str, int], ...] = ()  # the host's textures, with their channel counts
    parameters: int = 1
    transform: str = "linear"
    alpha: bool = False  # the fourth output is alpha: no transform, and no part in the PSNR

    @property
    def fields(self) -> tuple[str, ...]:
        """What says where a sample is. Grids lie over the first two, and t."""
        channels = sum(count for _, count in self.inputs)
        place = tuple(f"input{at}" for at in range(channels)) or ("x", "y")
        return place + PARAMETER_NAMES[: self.parameters]

    @property
    def axes(self) -> tuple[str, ...]:
        """What the features are functions of."""
        return ("dx", "dy", "dz", *self.fields[2:]) if self.domain == "direction" else self.fields

    @property
    def colors(self) -> int:
        """How many of the outputs are not alpha."""
        return self.outputs - self.alpha

    @property
    def targets(self) -> int:
        """How many textures the outputs fill."""
        return math.ceil(self.outputs / 4)

    @property
    def is_large(self) -> bool:
        """Whether it has room to learn a few thousand samples by heart."""
        return self.size > 2 * TINY.size

    @property
    def grid_channels(self) -> int:
        return sum(grid.channels for grid in self.grids)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.grid_channels + len(self.features), *self.hidden, self.outputs)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        layers: list[Layer] = []
        for inputs, outputs in pairwise(self.shape):
            activation = self.activation if len(layers) < len(self.hidden) else None
            layers.append(Layer(inputs, outputs, layers[-1].end if layers else 0, activation))
        return tuple(layers)

    @property
    def network_size(self) -> int:
        """The length of the layers' part of the flat vector, padding included."""
        return self.layers[-1].end

    @property
    def grid_size(self) -> int:
        return sum(grid.values for grid in self.grids)

    @property
    def size(self) -> int:
        return self.network_size + self.grid_size

    def grid_values(self, parameters: Floats) -> list[Floats]:
        """A view of each grid, as t x y x x x channels."""
        starts = accumulate((grid.values for grid in self.grids), initial=self.network_size)
        return [
            parameters[start : start + grid.values].reshape(*grid.size[::-1], grid.channels)
            for grid, start in zip(self.grids, starts, strict=False)
        ]

    def tensors(self, parameters: Floats) -> list[Tensor]:
        named = {}
        for number, layer in enumerate(self.layers):
            named[f"layer{number}.weight"] = layer.weight(parameters)
            named[f"layer{number}.bias"] = layer.bias(parameters)
        named |= {f"grid{at}": values for at, values in enumerate(self.grid_values(parameters))}
        return Tensor.laid_out(named)

    @property
    def file_size(self) -> int:
        """In bytes."""
        counts = [n for layer in self.layers for n in (layer.inputs * layer.outputs, layer.outputs)]
        return 2 * sum(map(aligned, counts + [grid.values for grid in self.grids]))

    @cached_property
    def padding(self) -> NDArray[np.bool_]:
        """True where the flat vector holds no parameter."""
        used = np.zeros(self.size)
        for tensor in self.tensors(used):
            tensor.values[:] = 1
        return np.equal(used, 0)

    def initial_parameters(self, seed: int) -> Floats:
        """Glorot-uniform weights, or SIREN's for sines; zero biases; grids near zero."""
        random = np.random.Generator(np.random.PCG64(seed))
        parameters = np.zeros(self.size, np.float32)
        for layer in self.layers:
            bound = math.sqrt(6 / (layer.inputs + layer.outputs))
            if self.activation == "sine":
                gain = 0.1 if layer.activation is None else 1
                is_first = layer.weight_start == 0
                bound = (
                    _SINE_START / layer.inputs if is_first else gain * math.sqrt(6 / layer.inputs)
                )
            layer.weight(parameters)[:] = random.uniform(
                -bound, bound, (layer.outputs, layer.inputs)
            )
        for values in self.grid_values(parameters):
            values[:] = random.uniform(-_GRID_START, _GRID_START, values.shape)
        unused = [feature.kind == "zero" for feature in self.features]
        self.layers[0].weight(parameters)[:, self.grid_channels :][:, unused] = 0
        return parameters

    def without_time(self) -> Model:
        """For training on a still. The weights of the features in t start at zero and stay there,
        so they mean the same in this model as in the original."""
        t = self.axes.index("t")
        timeless = (replace(f, kind="zero") if f.multiples[t] else f for f in self.features)
        return replace(self, features=tuple(timeless))

    def describe(self, arrow: str = "-") -> str:
        network = arrow.join(map(str, self.shape)) + " sine" * (self.activation == "sine")
        grids = f" with {len(self.grids)} feature grid{'s' * (len(self.grids) > 1)}"
        return f"{network} network{grids * bool(self.grids)}"


def aligned(count: int) -> int:
    return rounded_up(count, _ALIGNMENT)


TINY = Model()
