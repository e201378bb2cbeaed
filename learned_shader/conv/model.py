"""A filter's network: convolutions whose result is added to the input, or to its enlargement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..options.kinds import FILTER
from ..signature.domains.domain import Input
from ..signature.domains.gbuffer import GBuffer
from ..signature.signature import Signature
from .chain import IDENTITY, Activation, Chain, Convolution

COLORS = 3
LUMA = (0.299, 0.587, 0.114)  # BT.601's
PHASES = 4  # the pixels that an upscaler makes of each one
MAX_CHANNELS = 16  # four rgba16float targets, the most that WebGPU's default limits give a pass
MAX_SIDE, MAX_LAYERS = 9, 8
LEAKY = Activation("leaky-relu", 0.125)

# For each scale: the hidden layers' channels, the side of each kernel, and the activation.
PRESETS: dict[str, dict[int, tuple[Sequence[int], Sequence[int], Activation]]] = {
    "tiny": {1: ((12, 12), (3, 3, 3), LEAKY), 2: ((12, 12), (3, 3), LEAKY)},
    "wide": {1: ((16,) * 4, (3,) * 5, LEAKY), 2: ((16, 16, 16, 12), (3,) * 4, LEAKY)},
    "linear": {1: ((), (9,), IDENTITY), 2: ((12,), (5,), IDENTITY)},
    "luma": {2: ((8, 8), (3, 3, 3), LEAKY)},
}


@dataclass(frozen=True)
class FilterModel(Chain):
    """No layer pads. The input's edge pixels are repeated outwards instead, by `reach`.

    One that works `on_luma` sees only that, and changes only that. Its last layer has a channel for
    each phase of the output, at the input's size: a pixel shuffle.
    """

    kind: ClassVar[str] = FILTER

    color_space: str = "linear"
    input_color_space: str = "linear"

    @classmethod
    def of(
        cls, scale: int, hidden: Sequence[int], sides: Sequence[int], activation: Activation
    ) -> FilterModel:
        channels = [COLORS, *hidden] + ([COLORS] if scale == 1 else [])
        layers = [
            Convolution(*ends, (side, side), activation=activation if n < len(hidden) else IDENTITY)
            for n, (ends, side) in enumerate(zip(pairwise(channels), sides, strict=True))
        ]
        if scale == 2:
            # This padding takes off a margin of one pixel of the input, as a 3x3 kernel does.
            layers.append(Convolution(hidden[-1], COLORS, (4, 4), (2, 2), (3, 3), transposed=True))
        return cls(tuple(layers))

    @classmethod
    def of_luma(
        cls, hidden: Sequence[int], sides: Sequence[int], activation: Activation
    ) -> FilterModel:
        first, *rest = cls.of(1, hidden, sides, activation).convolutions
        *earlier, last = replace(first, inputs=1), *rest
        return cls((*earlier, replace(last, outputs=PHASES)))

    @classmethod
    def preset(cls, name: str, scale: int) -> FilterModel:
        if scale not in PRESETS[name]:
            raise ArgumentError(
                f"The model {name} is an upscaler. Add --scale 2 (scale=2 in Python)."
            )
        shape = PRESETS[name][scale]
        return cls.of_luma(*shape) if name == "luma" else cls.of(scale, *shape)

    @property
    def on_luma(self) -> bool:
        return self.convolutions[0].inputs == 1

    def between(self, input_color_space: str, color_space: str) -> FilterModel:
        return replace(self, input_color_space=input_color_space, color_space=color_space)

    @property
    def signature(self) -> Signature:
        given = Input("color", COLORS, self.input_color_space)
        return Signature(parameters=(), domain=GBuffer((given,)), color_space=self.color_space)

    @property
    def scale(self) -> int:
        return 2 if self.on_luma else self.layers[-1].operation.stride[0]

    @property
    def base(self) -> str:
        """What the layers' result is added to. `wgsl/codegen/filter_input.jinja` defines each."""
        return "slope" if self.on_luma else ("input", "bilinear")[self.scale - 1]

    @property
    def margins(self) -> list[int]:
        """By how many pixels the input, and each layer's output, must overhang the picture."""
        steps = [1 if o.transposed else o.kernel[0] // 2 for o in self.convolutions]
        return [sum(steps[at:]) for at in range(len(steps) + 1)]

    @property
    def reach(self) -> int:
        """How many pixels of the input an output sees to each side of its own."""
        return self.margins[0]

    @property
    def convolutions(self) -> list[Convolution]:
        return [layer.operation for layer in self.layers]

    def initial_parameters(self, seed: int) -> Floats:
        """It starts as its base, with hidden layers that are linear in the input's detail.

        The first layer's kernels sum to zero, because a picture's brightness would drown its
        edges. Rectified units come in opposite pairs, whose difference is linear.
        """
        random = np.random.Generator(np.random.PCG64(seed))
        parameters = np.zeros(self.size, np.float32)
        for number, layer in enumerate(self.layers[:-1]):
            weights = layer.operation.initial_weights(random)
            if number == 0:
                weights -= weights.mean((2, 3), keepdims=True)
            if layer.operation.activation != IDENTITY:
                if number > 0:
                    weights[:, 1::2] = -weights[:, ::2]
                weights[1::2] = -weights[::2]
                weights *= 0.5**0.5
            layer.weight(parameters)[:] = weights
        return parameters

    def describe_size(self) -> str:
        return f"{self.file_size:,} bytes"

    def describe(self, arrow: str = "-") -> str:
        layers, noun = self.convolutions, "filter" if self.scale == 1 else "2x upscaler"
        channels = arrow.join(map(str, [layers[0].inputs, *(each.outputs for each in layers)]))
        return f"{channels} convolutional {noun}" + (" on luma" if self.on_luma else "")
