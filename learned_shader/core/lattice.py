"""A small frame that stands for a large picture: some of its pixels, spread evenly over it.

They are the picture's own pixels, so a source that depends on its size or takes derivatives gives
just what it would in the whole picture. For the derivatives, they come in squares of four.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ..base.checks import Size
from .holdout import hash32

_PIXELS = 96 * 54  # the fewest that a frame has


class Lattice(NamedTuple):
    """`place_of`, in wgsl/mlp/call.wgsl, says which pixels."""

    whole: Size = (0, 0)
    corner: tuple[int, int] = (0, 0)  # of the first square
    pitch: int = 0  # from one square to the next

    @classmethod
    def over(cls, size: Size, number: int) -> Lattice:
        """Each number has a corner of its own."""
        stride = max(min(math.isqrt(math.prod(size) // _PIXELS), min(size) // 2), 1)
        y, x = divmod(int(hash32(number % 2**32)[0]) % stride**2, stride)
        return cls(size, (2 * x, 2 * y), 2 * stride)

    @property
    def size(self) -> Size:
        """Of the frame."""
        width, height = (2 * math.ceil(side / self.pitch) for side in self.whole)
        return width, height


WHOLE = Lattice()  # for a frame that is all of its picture
