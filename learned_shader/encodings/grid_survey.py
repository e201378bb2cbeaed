"""Looks at a source, to divide a budget for grids between space and time."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product

import numpy as np

from ..base.arrays import Floats
from .encoding import Preview
from .grid_layout import Layout
from .room import Room

_MOST_PIXELS = 512 * 288  # of a frame, after thinning
_DEPTHS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_STILL_SHARES = (0.0, 0.25, 0.5)


def survey(preview: Preview | None, still: bool, room: Room, like: Layout) -> Layout:
    """The shape for `like` whose grids, with that much room, span most of the source's spectrum."""
    if preview is None:
        return replace(like, depth=1) if still else like
    size = preview.size
    flat = replace(like, depth=1, aspect=size[0] / size[1], largest=size)
    if still:
        return flat

    stride = math.ceil(math.sqrt(size[0] * size[1] / _MOST_PIXELS))
    volume = np.stack([frame[::stride, ::stride].copy() for frame in preview.frames()])
    if not np.ptp(volume, axis=0).any():
        return flat

    power = np.sum([_cosine_spectrum(channel) ** 2 for channel in np.moveaxis(volume, -1, 0)], 0)
    layouts = [replace(flat, depth=d, still_share=s) for d, s in product(_DEPTHS, _STILL_SHARES)]

    def missed(layout: Layout) -> float:
        # Linear interpolation's response falls off gradually towards a grid's own frequency.
        remaining = np.ones_like(power)
        for grid in layout.grids(room):
            t, y, x = (
                1 / (1 + (np.arange(count, dtype=np.float32) / (0.8 * side)) ** 8)
                for count, side in zip(power.shape, grid.size[::-1], strict=True)
            )
            np.minimum(remaining, 1 - t[:, None, None] * y[:, None] * x, out=remaining)
        return float(np.vdot(remaining, power))

    return min(layouts, key=missed)


def _cosine_spectrum(volume: Floats) -> Floats:
    """Unlike Fourier's, it sees no edge where the last frame would meet the first."""
    for _ in range(volume.ndim):
        count = volume.shape[-1]
        turn = np.exp(-0.5j * np.pi * np.arange(count) / count).astype(np.complex64)
        spectrum = (np.fft.rfft(volume, 2 * count)[..., :count] * turn).real
        spectrum[..., 0] /= math.sqrt(2)
        volume = np.moveaxis(spectrum, -1, 0) / math.sqrt(count)
    return volume
