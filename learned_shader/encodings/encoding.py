"""What a network needs from an encoding."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..base.arrays import Floats, rounded_up
from ..base.checks import Size
from ..checkpoint.codecs.codec import Codec
from ..codegen.mipmaps import Mipmaps
from ..codegen.program import Let, Statement
from ..codegen.textures import Texture
from ..sampling.sweep import PREVIEW_TS
from ..signature.signature import Signature
from .room import Room

Keys = Mapping[str, Any]  # of a model file, or of "model" in `weights.json`

# A trainable value sees few of a batch's samples, so its gradient is far smaller than a weight's.
EPSILON = 1e-15
# Each sample's gradient at a feature is clamped to this, so that fixed-point sums cannot overflow.
SLOPE_LIMIT = 2.0


class Code(NamedTuple):
    """Statements in terms of the coordinates, and then an expression for each feature."""

    statements: Sequence[Statement] = ()
    features: Sequence[str] = ()
    textures: Sequence[Texture] = ()
    mipmaps: Sequence[Mipmaps] = ()


@dataclass(frozen=True)
class Preview:
    """The source, for an encoding that chooses its shape by what it will have to hold."""

    size: Size
    # For a t, what would be learned: height x width x channels, with no held-out pixel in it.
    frame: Callable[[float], Floats]

    def frames(self) -> Iterator[Floats]:
        """At even steps across the range."""
        return map(self.frame, PREVIEW_TS)


class Encoding(ABC):
    """A subclass is a frozen dataclass. The defaults here suit one with nothing to train."""

    keys: ClassVar[tuple[str, ...]]  # that it reads in a model file
    capabilities: ClassVar[tuple[str, ...]] = ()  # that it may list in a checkpoint's "requires"

    @classmethod
    @abstractmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Self | None:
        """None if the model file does not ask for it, or leaves its shape to `for_budget`."""

    @classmethod
    def for_budget(
        cls, keys: Keys, signature: Signature, room: Room, preview: Preview | None
    ) -> Callable[[Room], Self] | None:
        """If it is to fill about that much room: the largest for any room."""
        return None

    @classmethod
    @abstractmethod
    def read(cls, entry: Keys, signature: Signature) -> Self | None:
        """From a checkpoint. The caller checks that `entry` then gives the same keys back."""

    @abstractmethod
    def entry(self, signature: Signature) -> dict[str, Any]:
        """Its keys under "model" in `weights.json`."""

    @property
    def requires(self) -> Sequence[str]:
        return self.capabilities

    def check(self, signature: Signature) -> None:
        """Raises if it does not suit the model."""
        return

    @property
    def width(self) -> int:
        """How many features it gives."""
        return 0

    @property
    def unused(self) -> Sequence[bool]:
        """Which of those are always zero."""
        return [False] * self.width

    def steady(self, signature: Signature) -> Sequence[bool]:
        """Which of those are the same for all the pixels of one call."""
        return [False] * self.width

    def without(self, axis: int) -> Self:
        """For training where that axis never moves. Weights mean the same in both."""
        return self

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        """The reference, with a row for each sample."""
        return fields[:, :0]

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        """For exports and frozen drawing.

        With nothing to train, the kernels use it too. It must then be only `Let`s of single
        numbers, and be valid for vectors of samples as well.
        """
        return Code()

    def remainders(self, radius: float) -> Floats | None:
        """How far each feature can be from a plane, within `radius` of a point; for pruning."""
        return None

    @property
    def shapes(self) -> Mapping[str, tuple[int, ...]]:
        """Of its tensors, by their names in a checkpoint."""
        return {}

    @property
    def codecs(self) -> Mapping[str, Codec]:
        """By the same names. FP16 is the default."""
        return {}

    def gpu_size(self, signature: Signature) -> int:
        """The most bytes that its textures take, in any export."""
        return 0

    @property
    def reads(self) -> int:
        """Of a 2D texture, for one pixel."""
        return 0

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.shapes.values()))

    @property
    def table_size(self) -> int:
        """In the GPU's table, where each tensor starts a new vec4."""
        return sum(rounded_up(math.prod(shape), 4) for shape in self.shapes.values())


class TrainableEncoding(Encoding):
    """It has tensors, and `wgsl/encodings/NAME.wgsl` has the macros that `table.wgsl` lists."""

    name: ClassVar[str]  # also starts the name of everything that its WGSL defines

    @property
    def reach(self) -> Mapping[str, float]:
        """For each tensor, the share of its values to which one sample gives a gradient."""
        return dict.fromkeys(self.shapes, 1.0)

    def pace(self, batch_size: int) -> tuple[int, float] | None:
        """The steps between its values' turns and a gain on their rate, unless `reach` tells."""
        return None

    @property
    def starts_flat(self) -> bool:
        """Whether its features are all about zero at first, and slow to leave that."""
        return any(codec.is_variable for codec in self.codecs.values())

    @abstractmethod
    def initialize(self, tensors: Sequence[Floats], random: np.random.Generator) -> None: ...

    @abstractmethod
    def backward(
        self,
        signature: Signature,
        tensors: Sequence[Floats],
        fields: Floats,
        slopes: Floats,
        gradients: Sequence[Floats],
    ) -> None:
        """The reference. It adds to `gradients`, given the loss's slope at each feature."""

    @property
    @abstractmethod
    def features(self) -> Sequence[str]:
        """Expressions in terms of what its `code`, and its macro `live_features`, define."""

    @property
    def depth(self) -> int:
        """How many slices of time it stores."""
        return 1

    @property
    @abstractmethod
    def parts(self) -> int:
        """How many threads may share one sample's lookups."""

    @abstractmethod
    def resolves(self, size: Size) -> bool:
        """Whether it is as fine as a picture of this size already."""

    @abstractmethod
    def describe(self) -> str:
        """To follow "a network with"."""

    def as_keys(self) -> dict[str, Any]:
        """If a budget may choose its shape: the keys with which a model file gives exactly this."""
        return {}

    @abstractmethod
    def summary(self) -> dict[str, str]:
        """Rows for `info`."""


@dataclass(frozen=True)
class Slot:
    """An encoding's place among a model's features, and among its trainable values."""

    encoding: Encoding
    first_feature: int
    first_value: int  # in the encodings' part of the flat vector
    first_place: int  # in the GPU's table

    @classmethod
    def of(cls, encodings: Sequence[Encoding]) -> tuple[Slot, ...]:
        features = accumulate((each.width for each in encodings), initial=0)
        values = accumulate((each.size for each in encodings), initial=0)
        places = accumulate((each.table_size for each in encodings), initial=0)
        return tuple(map(cls, encodings, features, values, places))

    @property
    def places(self) -> dict[str, range]:
        """Of each tensor's values, in the GPU's table."""
        places, start = {}, self.first_place
        for name, shape in self.encoding.shapes.items():
            places[name] = range(start, start + math.prod(shape))
            start = rounded_up(places[name].stop, 4)
        return places

    @property
    def columns(self) -> slice:
        """Of the first layer."""
        return slice(self.first_feature, self.first_feature + self.encoding.width)

    def tensors(self, values: Floats) -> list[Floats]:
        """Views of the encodings' part of the flat vector."""
        shapes = self.encoding.shapes.values()
        starts = accumulate(map(math.prod, shapes), initial=self.first_value)
        return [
            values[start : start + math.prod(shape)].reshape(shape)
            for shape, start in zip(shapes, starts, strict=False)
        ]


def fixed_code(encodings: Sequence[Encoding], signature: Signature) -> Code:
    """Of those that have nothing to train, for the kernels."""
    codes = [each.code(signature, (), 0) for each in encodings if not each.size]
    statements = [statement for code in codes for statement in code.statements]
    assert all(isinstance(each, Let) and each.size == 1 for each in statements)
    return Code(statements, [feature for code in codes for feature in code.features])
