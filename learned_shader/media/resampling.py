"""Changes the size of a picture."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.checks import Size

# For each new pixel, the old ones that it is made of and their shares.
Taps = tuple[NDArray[np.int64], Floats]


def resample(pixels: Floats, size: Size, weighted: bool = True) -> Floats:
    """Averages areas to shrink and interpolates to enlarge.

    If it is `weighted`, colour counts by its alpha, wherever there is any.
    """
    if pixels.shape[1::-1] == size:
        return pixels
    if (pixels[..., 3] == 1).all() and np.isfinite(pixels).all():
        result = filtered(pixels, size)
        result[..., 3] = 1
        return result

    finite = np.isfinite(pixels).all(-1, keepdims=True)
    alpha = np.where(finite, pixels[..., 3:].clip(0, 1), 0)
    # The shares do not add up to exactly 1, but a sum of zeros is exact. So 1 - alpha comes too.
    covered, clear = np.split(filtered(np.concatenate([alpha, 1 - alpha], -1), size), 2, -1)
    color, known = (
        np.zeros((*covered.shape[:2], 3), np.float32),
        np.where(finite, pixels[..., :3], 0),
    )
    for weight in [finite.astype(np.float32), alpha][: 1 + weighted]:
        sums, total = np.split(
            filtered(np.concatenate([known * weight, weight], -1), size), [3], -1
        )
        with np.errstate(over="ignore"):
            np.divide(sums, total, out=color, where=total > 0)
    return np.concatenate([color, covered / (covered + clear)], -1)


def filtered(values: Floats, size: Size, repeats: bool = False) -> Floats:
    """The same for any channels, each by itself. If it `repeats`, its edges meet."""
    # The axis that shrinks more goes first, so that the picture between is the smaller one.
    for axis in sorted((0, 1), key=lambda axis: size[1 - axis] / values.shape[axis]):
        old, new = values.shape[axis], size[1 - axis]
        if old == new:
            continue
        places, shares = _areas(old, new) if new < old else _neighbours(old, new)
        total = np.zeros((*values.shape[:axis], new, *values.shape[axis + 1 :]), np.float32)
        places = places % old if repeats else places.clip(0, old - 1)
        for place, share in zip(places, shares.astype(np.float32), strict=True):
            term = values.take(place, axis)
            term *= share.reshape((-1, 1, 1) if axis == 0 else (-1, 1))
            with np.errstate(over="ignore"):
                total += term
        values = total
    return values


def _areas(old: int, new: int) -> Taps:
    # In units that make an old pixel `new` wide and a new one `old` wide, all edges are whole.
    starts = np.arange(new) * old
    reach = ((starts + old - 1) // new - starts // new).max() + 1
    places = starts // new + np.arange(reach)[:, None]
    overlaps = np.minimum((places + 1) * new, starts + old) - np.maximum(places * new, starts)
    return places, overlaps.clip(0) / old


def _neighbours(old: int, new: int) -> Taps:
    before, past = np.divmod((2 * np.arange(new) + 1) * old - new, 2 * new)
    return np.stack([before, before + 1]), np.stack([2 * new - past, past]) / (2 * new)
