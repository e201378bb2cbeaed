"""Divides a budget among feature grids."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..base.checks import Size
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.half import FP16
from .grid import MAX_SIDE, Grid, room_of
from .room import Room


class Proportion(NamedTuple):
    """Of one grid in a set."""

    side: float  # as a share of the finest's
    depth: float  # likewise
    channels: int
    codec: Codec | None = None  # if it is not the layout's


_MOVING = ((1, 1, 2), (0.5, 1, 2), (0.25, 0.5, 2))
# With no time axis a sample has half the corners, so twice the channels train as fast.
_STILL = ((1, 1, 2), (0.7, 1, 2), (0.35, 1, 4), (0.15, 1, 4))
# No grid is fine enough to learn single pixels by heart. Their texels fall at different places, so
# together they still place an edge more exactly than any one of them.
_STACKED = ((1, 1, 4), (0.92, 1, 4), (0.83, 1, 4), (0.75, 1, 4), (0.5, 1, 4))


@dataclass(frozen=True)
class Layout:
    """The shape of a set of grids, which a budget then gives a size."""

    depth: int = 8  # of the finest grid along t; 1 for a source that does not move
    aspect: float = 1.0  # its width over its height
    still_share: float = 0.0  # of the budget, for a finer grid that has no time axis
    largest: tuple[int, int] = (MAX_SIDE, MAX_SIDE)  # more texels than pixels would be wasted
    codec: Codec = FP16
    stacked: bool = False  # of nearly one size, and not from fine to coarse

    @classmethod
    def over(cls, size: Size | None, codec: Codec = FP16) -> Layout:
        return (
            cls(aspect=size[0] / size[1], largest=size, codec=codec) if size else cls(codec=codec)
        )

    def grids(self, room: Room) -> tuple[Grid, ...]:
        """The finest that fit, or else the very smallest."""
        rows = _STACKED if self.stacked else _MOVING if self.depth > 1 else _STILL
        levels = [Proportion(*row) for row in rows]
        moving = self.finest(levels, self.depth, room.share(1 - self.still_share))
        if not self.still_share:
            return moving
        return (*self.finest([Proportion(1, 1, 2)], 1, room.less(room_of(moving))), *moving)

    def finest(self, levels: Sequence[Proportion], depth: int, room: Room) -> tuple[Grid, ...]:
        def at(scale: float) -> tuple[Grid, ...]:
            sides = (scale * math.sqrt(self.aspect), scale / math.sqrt(self.aspect))
            width, height = map(min, sides, self.largest, (MAX_SIDE, MAX_SIDE))
            return tuple(
                Grid(
                    (_part(width, side), _part(height, side), _part(depth, time)),
                    channels,
                    codec or self.codec,
                )
                for side, time, channels, codec in levels
            )

        low, high = 0.0, float(MAX_SIDE) ** 1.5
        for _ in range(32):
            middle = (low + high) / 2
            fits = room.holds(room_of(at(middle)))
            low, high = (middle, high) if fits else (low, middle)
        return at(low)


def _part(whole: float, share: float) -> int:
    return 1 if whole == 1 else max(2, round(whole * share))
