"""What the optimizer and checkpoints need to know of any model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import ClassVar, NamedTuple, Protocol

from ..base.arrays import Floats, rounded_up
from .signature import Signature

# Every tensor starts on a 64-byte boundary of the FP16 file.
_ALIGNMENT = 32


class Tensor(NamedTuple):
    name: str
    values: Floats  # a view of the flat vector
    offset: int  # in bytes, in the FP16 file, where tensors are not padded

    @classmethod
    def laid_out(cls, named: Mapping[str, Floats]) -> list[Tensor]:
        offsets = accumulate((2 * aligned(view.size) for view in named.values()), initial=0)
        return [cls(*entry, offset) for entry, offset in zip(named.items(), offsets, strict=False)]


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
        """In bytes."""

    def describe(self, arrow: str = "-") -> str: ...


def aligned(count: int) -> int:
    return rounded_up(count, _ALIGNMENT)
