"""What the neighbours of a grid's code say about it, before it is read.

Codes come in *fronts*: sets that lie across the grid at a slant, so that each code's neighbours are
in earlier fronts. A whole front can then be read at once. docs/checkpoints.md has the format.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

# The steps to each along t, y, x and the channels, and its weight. The first three also give signs.
NEIGHBOURS = (
    ((0, 0, -1, 0), 2),
    ((0, -1, 0, 0), 2),
    ((-1, 0, 0, 0), 2),
    ((0, -1, -1, 0), 1),
    ((0, -1, 1, 0), 1),
    ((0, 0, -2, 0), 1),
    ((0, -2, 0, 0), 1),
    ((-1, 1, 0, 0), 1),
    ((-1, 0, 1, 0), 1),
    ((0, 0, 0, -1), 1),
)
# The weighted sum of their magnitudes at which each class starts.
CLASSES = (0, 1, 2, 3, 5, 8, 12, 18, 28, 44, 70, 110)
AGREEMENTS = 5  # ways in which the signs beside a code and before it can stand to each other
CONTEXTS = len(CLASSES) * AGREEMENTS

_SLANT = (3, 2, 1, 1)  # a code's front is its place times these
_BORDER = ((1, 0), (2, 1), (2, 1), (1, 0))
_CLASS_OF = np.searchsorted(CLASSES, np.arange(CLASSES[-1] + 1), "right") - 1


class Neighbourhood:
    """A grid's codes, with a border of zeros."""

    def __init__(self, codes: NDArray[np.int8]) -> None:
        self._padded = np.pad(codes, _BORDER)
        self.flat = self._padded.reshape(-1)
        self._steps = np.array([step for step, _ in NEIGHBOURS]) @ self._padded.strides
        self._weights = np.array([[weight] for _, weight in NEIGHBOURS], np.int16)

    @property
    def codes(self) -> NDArray[np.int8]:
        return self._padded[tuple(slice(before, -after or None) for before, after in _BORDER)]

    def fronts(self) -> Iterator[Integers]:
        """The places in `flat` of each one's codes."""
        axes: list[NDArray[np.int32]] = list(np.indices(self.codes.shape, np.int32, sparse=True))
        borders = zip(axes, _BORDER, self._padded.strides, strict=True)
        places = np.ravel(sum((axis + before) * stride for axis, (before, _), stride in borders))
        slants = zip(axes, _SLANT, strict=True)
        front = np.ravel(sum((axis * slant).astype(np.int16) for axis, slant in slants))
        places = places[np.argsort(front, kind="stable")]
        ends = np.cumsum(np.bincount(front)).tolist()
        return (places[start:end] for start, end in pairwise([0, *ends]) if end > start)

    def contexts(self, places: Integers) -> tuple[Integers, NDArray[np.int8]]:
        """Each one's context, and the sign that its neighbours suggest."""
        near = self.flat[self._steps[:, None] + places]
        total = (np.abs(near) * self._weights).sum(0, np.int16)
        beside, before = np.sign(near[0].astype(np.int16) + near[1]), np.sign(near[2])
        signs = np.where(beside, beside, np.where(before, before, 1)).astype(np.int8)
        agreement = 3 * np.abs(beside) + before * signs
        return _CLASS_OF[np.minimum(total, CLASSES[-1])] * AGREEMENTS + agreement, signs
