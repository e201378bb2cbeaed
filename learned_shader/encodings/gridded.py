"""What the encodings that are made of grids share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from ..base import checks
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..signature.measures import Measure
from ..signature.signature import Signature
from .encoding import TrainableEncoding
from .grid import Grid, Level, levels_of, over, wraps


class Gridded(TrainableEncoding):
    # For its WGSL.
    over = staticmethod(over)

    def wraps(self, signature: Signature) -> list[bool]:
        return wraps(signature)

    def own_axes(self, signature: Signature) -> list[Measure]:
        """None, if it lies over the place and the time."""
        return []

    @property
    @abstractmethod
    def named_grids(self) -> Mapping[str, Grid]:
        """By their tensors' names, with the finest first."""

    @property
    def levels(self) -> list[Level]:
        return levels_of(list(self.named_grids.values()))

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: grid.shape for name, grid in self.named_grids.items()}

    @property
    def codecs(self) -> dict[str, Codec]:
        return {name: grid.codec for name, grid in self.named_grids.items()}

    @property
    def requires(self) -> Sequence[str]:
        return [self.name, *(name for each in self.codecs.values() for name in each.capabilities)]

    @property
    def depth(self) -> int:
        return max(grid.size[2] for grid in self.named_grids.values())

    def check(self, signature: Signature) -> None:
        if len(signature.domain.place) < 2:
            raise ArgumentError(
                "Grids lie over the first two input channels, and there is only one."
            )
        if signature.still and self.depth > 1:
            raise ArgumentError(
                "A still has no time axis, so the third size of each grid must be 1."
            )

    def gpu_size(self, signature: Signature) -> int:
        own = self.wraps(signature)
        return sum(g.texture_bytes(own, g.atlas(own)) for g in self.named_grids.values())

    @property
    def reads(self) -> int:
        return sum(min(grid.size[2], 2) for grid in self.named_grids.values())

    @property
    def reach(self) -> dict[str, float]:
        return {name: grid.reach for name, grid in self.named_grids.items()}

    def resolves(self, size: checks.Size) -> bool:
        return self.levels[0].grid.size[:2] == size
