"""A small frame that stands for a large picture: some of its pixels, spread evenly over it.

They are the picture's own pixels, so a source that depends on its size or takes derivatives gives
just what it would in the whole picture. For the derivatives, they come in squares of four.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import hash32
from ..base.checks import Size

FEW_PIXELS = 96 * 54


class Lattice(NamedTuple):
    """`place_of`, in wgsl/mlp/call.wgsl, says which pixels."""

    whole: Size = (0, 0)
    corner: tuple[int, int] = (0, 0)  # of the first square
    pitch: int = 0  # from one square to the next

    @classmethod
    def over(cls, size: Size, number: int, pixels: int = FEW_PIXELS) -> Lattice:
        """With at least that many `pixels`, if it can. Each number has a corner of its own."""
        stride = max(min(math.isqrt(math.prod(size) // pixels), min(size) // 2), 1)
        y, x = divmod(int(hash32(number % 2**32)[0]) % stride**2, stride)
        return cls(size, (2 * x, 2 * y), 2 * stride)

    @property
    def size(self) -> Size:
        """Of the frame."""
        width, height = (2 * math.ceil(side / self.pitch) for side in self.whole)
        return width, height

    def taken(self, picture: NDArray[Any]) -> NDArray[Any]:
        """The frame for an array of the whole picture. Past its edges, those repeat."""
        if not self.pitch:
            return picture
        x, y = self._places()
        return np.asarray(picture.take(y, 0, mode="clip").take(x, 1, mode="clip"))

    @property
    def inside(self) -> NDArray[np.bool_]:
        """Which of the frame's pixels are not past the picture's edges."""
        x, y = self._places()
        return np.asarray((y < self.whole[1])[:, None] & (x < self.whole[0]))

    def _places(self) -> list[NDArray[np.intp]]:
        """Of the frame's columns and rows, in the picture."""
        return [
            start + np.arange(count) // 2 * self.pitch + np.arange(count) % 2
            for start, count in zip(self.corner, self.size, strict=True)
        ]

    def flipped(self) -> Lattice:
        """For the same frame and picture, with the rows of both counted from the bottom."""
        if not self.pitch:
            return self
        last = self.corner[1] + (self.size[1] // 2 - 1) * self.pitch + 1
        return self._replace(corner=(self.corner[0], self.whole[1] - 1 - last))


WHOLE = Lattice()  # for a frame that is all of its picture


class Jitter(NamedTuple):
    """Where a frame samples its picture: this far from the centres of the lattice's pixels."""

    x: float = 0.0
    y: float = 0.0
    lattice: Lattice = WHOLE

    def size_for(self, whole: Size) -> Size:
        return self.lattice.size if self.lattice.pitch else whole


CENTRED = Jitter()
