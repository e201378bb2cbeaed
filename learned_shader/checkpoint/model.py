"""What the optimizer and checkpoints need to know of any model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple, Protocol

from ..base.arrays import Floats, rounded_up
from ..signature.signature import Signature
from .codecs.codec import ALIGNMENT, Codec
from .codecs.half import FP16


class Tensor(NamedTuple):
    name: str
    values: Floats  # a view of the flat vector
    offset: int | None  # in bytes, in the weights file. None if its size is variable.
    codec: Codec

    @classmethod
    def laid_out(
        cls, named: Mapping[str, Floats], codecs: Mapping[str, Codec] = {}
    ) -> list[Tensor]:
        """Those that `codecs` does not name are FP16."""
        tensors, offset = [], 0
        for name, values in named.items():
            codec = codecs.get(name, FP16)
            tensors.append(cls(name, values, None if codec.is_variable else offset, codec))
            offset += 0 if codec.is_variable else codec.stored_size(values.size)
        return tensors


class Matrix(Protocol):
    """Where a layer's weights and biases are in the flat vector."""

    @property
    def rows(self) -> int: ...
    @property
    def columns(self) -> int: ...
    @property
    def weight_start(self) -> int: ...
    @property
    def bias_start(self) -> int: ...


class Layout(Protocol):
    """Weights, gradients and moments share one flat vector, which starts with the layers."""

    @property
    def layers(self) -> Sequence[Matrix]: ...
    @property
    def network_size(self) -> int:
        """The length of the layers' part, padding included."""

    @property
    def size(self) -> int: ...
    def tensors(self, parameters: Floats) -> list[Tensor]: ...


class Model(Layout, Protocol):
    kind: ClassVar[str]

    @property
    def signature(self) -> Signature: ...
    @property
    def file_size(self) -> int:
        """In bytes. With compressed grids, the most that it may be."""

    def describe(self, arrow: str = "-") -> str: ...
    def describe_size(self) -> str: ...


def aligned(count: int) -> int:
    """A count of FP16 values, with their padding."""
    return rounded_up(count, ALIGNMENT // 2)
