"""The one description of a network, from which layouts, kernels and baked code all follow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, rounded_up
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.half import FP16
from ..checkpoint.model import Tensor, aligned
from ..encodings.encoding import Encoding, Slot, TrainableEncoding
from ..encodings.fourier import Fourier
from ..options.kinds import NETWORK
from ..signature.axis import Axis
from ..signature.signature import PICTURE, Signature

ACTIVATIONS = ("relu", "sine")

# With the log transform, the network's output y stands for LOG_KNEE * (exp(LOG_GAIN * y) - 1).
# That is linear near black, and makes 0.01 to 10,000 into 0.17 to 3.5.
LOG_KNEE, LOG_GAIN, LOG_LIMIT = 0.01, 4.0, 10.0

_READ_COST = 64  # multiply-adds
_SINE_START = 8.0  # about the highest frequency that a first layer of sines starts with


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


@dataclass(frozen=True)
class Network:
    """The encodings' features, into hidden layers and a linear output.

    Weights, gradients and moments share one flat layout: the layers, and then the encodings.
    """

    kind: ClassVar[str] = NETWORK

    signature: Signature = PICTURE
    encodings: tuple[Encoding, ...] = (Fourier(),)
    hidden: tuple[int, ...] = (32, 32)
    activation: str = "relu"
    transform: str = "linear"
    max_bytes: int = 0  # of the weights file, if it has compressed grids

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return Slot.of(self.encodings)

    @cached_property
    def trainable(self) -> dict[Slot, TrainableEncoding]:
        """Their features come first."""
        return {s: s.encoding for s in self.slots if isinstance(s.encoding, TrainableEncoding)}

    @property
    def trainable_features(self) -> int:
        return sum(encoding.width for encoding in self.trainable.values())

    @property
    def outputs(self) -> int:
        return self.signature.outputs

    @property
    def is_tiny(self) -> bool:
        """Whether it is the default model, whatever its range and colour space."""
        unranged = tuple(Axis(repeats=axis.repeats) for axis in self.signature.parameters)
        plain = replace(self.signature, parameters=unranged, color_space=PICTURE.color_space)
        return replace(self, signature=plain) == TINY

    @property
    def is_large(self) -> bool:
        """Whether it has room to learn a few thousand samples by heart."""
        return self.size > 2 * TINY.size

    @property
    def shape(self) -> tuple[int, ...]:
        return (sum(encoding.width for encoding in self.encodings), *self.hidden, self.outputs)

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
    def encoding_size(self) -> int:
        return sum(encoding.size for encoding in self.encodings)

    @property
    def table_size(self) -> int:
        """The same on the GPU, with padding."""
        return sum(encoding.table_size for encoding in self.encodings)

    @property
    def size(self) -> int:
        return self.network_size + self.encoding_size

    def tensors_of(self, slot: Slot, parameters: Floats) -> list[Floats]:
        """Views of the flat vector."""
        return slot.tensors(parameters[self.network_size :])

    def tensors(self, parameters: Floats) -> list[Tensor]:
        named = {}
        for number, layer in enumerate(self.layers):
            named[f"layer{number}.weight"] = layer.weight(parameters)
            named[f"layer{number}.bias"] = layer.bias(parameters)
        for slot in self.slots:
            named.update(zip(slot.encoding.shapes, self.tensors_of(slot, parameters), strict=True))
        return Tensor.laid_out(named, self.codecs)

    @property
    def file_size(self) -> int:
        """In bytes. With compressed grids, the most that it may be."""
        return max(self.max_bytes, self.least_file_size)

    @property
    def gpu_size(self) -> int:
        return sum(each.gpu_size(self.signature) for each in self.encodings)

    @property
    def is_compressed(self) -> bool:
        return any(codec.is_variable for codec in self.quantizers)

    @property
    def least_file_size(self) -> int:
        counts = [n for layer in self.layers for n in (layer.inputs * layer.outputs, layer.outputs)]
        shapes = [item for each in self.encodings for item in each.shapes.items()]
        return sum(FP16.stored_size(count) for count in counts) + sum(
            self.codecs.get(name, FP16).stored_size(math.prod(shape)) for name, shape in shapes
        )

    @cached_property
    def codecs(self) -> dict[str, Codec]:
        """Of the encodings' tensors, by name."""
        return {name: codec for each in self.encodings for name, codec in each.codecs.items()}

    @cached_property
    def quantizers(self) -> list[Codec]:
        """Those of them that round in training."""
        return [codec for codec in dict.fromkeys(self.codecs.values()) if codec != FP16]

    @property
    def block_codec(self) -> Codec | None:
        """If its tensors are rounded in blocks. Then they all are."""
        return next((codec for codec in self.quantizers if codec.block[1]), None)

    def codec_number(self, codec: Codec) -> int:
        """By which the kernels know it."""
        return [FP16, *self.quantizers].index(codec)

    def rounded(self, parameters: Floats) -> Floats:
        """With the values of quantized tensors as they would be stored."""
        if not self.quantizers:
            return parameters
        result = parameters.copy()
        for tensor in self.tensors(result):
            tensor.values[:] = tensor.codec.rounded(tensor.values)
        return result

    @property
    def cost(self) -> int:
        """The layers' multiply-adds for one pixel."""
        return sum(layer.inputs * layer.outputs for layer in self.layers)

    @property
    def drawing_cost(self) -> int:
        """The same, with a texture read counted as some more."""
        return self.cost + _READ_COST * sum(each.reads for each in self.encodings)

    @cached_property
    def padding(self) -> NDArray[np.bool_]:
        """True where the flat vector holds no parameter."""
        used = np.zeros(self.size)
        for tensor in self.tensors(used):
            tensor.values[:] = 1
        return np.equal(used, 0)

    def initial_parameters(self, seed: int) -> Floats:
        """Glorot-uniform weights, or SIREN's for sines, and zero biases."""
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
        for slot, encoding in self.trainable.items():
            encoding.initialize(self.tensors_of(slot, parameters), random)
        if not self.hidden:
            # A table starts as if it were read by itself, with zero for the middle of the range.
            self.layers[0].weight(parameters)[:] = np.eye(self.outputs, self.shape[0])
            self.layers[0].bias(parameters)[:] = 0.5
        elif any(encoding.starts_flat for encoding in self.trainable.values()):
            # Such grids start at zero, where a ReLU with no bias would pass no gradient. The first
            # few units stay on, and so make a linear path for the colours.
            self.layers[0].bias(parameters)[:] = 0.1
            self.layers[0].bias(parameters)[: self.outputs] = 1
        unused = [flag for encoding in self.encodings for flag in encoding.unused]
        self.layers[0].weight(parameters)[:, unused] = 0
        return parameters

    @cached_property
    def in_training(self) -> Network:
        """On a still, the weights of the features in t start at zero and stay there."""
        if not self.signature.still:
            return self
        t = self.signature.coordinates.index("t")
        return replace(self, encodings=tuple(each.without(t) for each in self.encodings))

    def transformed(self, outputs: Sequence[str]) -> list[str]:
        """Expressions for the source's own numbers, from those for the network's."""
        colors = self.signature.colors if self.transform == "log" else 0
        learned = [
            f"{LOG_KNEE} * (exp({LOG_GAIN} * min({output}, {LOG_LIMIT})) - 1.0)"
            for output in outputs[:colors]
        ] + list(outputs[colors:])
        return self.signature.domain.finishing(list(map(self.signature.denormalized, learned)))

    def describe_size(self) -> str:
        return f"{'at most ' * self.is_compressed}{self.file_size:,} bytes"

    def describe(self, arrow: str = "-") -> str:
        network = arrow.join(map(str, self.shape)) + (" sine" if self.activation == "sine" else "")
        trained = " and ".join(encoding.describe() for encoding in self.trainable.values())
        if not self.hidden:
            return f"plain table of {trained}"
        return f"{network} network" + (f" with {trained}" if trained else "")


TINY = Network()
