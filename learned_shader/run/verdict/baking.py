"""Fits a plain texture over x, y and t to a source's frames: the rival that a network must beat."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.checks import Size

_LONGEST_SIDE = 2048  # WebGPU's default limit for a 3D texture
_DEPTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_STRETCHES = (1 / 64, 1 / 16, 1 / 4, 1, 4, 16, 64)  # of a texel's height over its width
_FEWEST_FRAMES, _RENDERED_PIXELS = 16, 2**24
# Frames are averaged down to between these sizes before the fit.
_KEPT_PER_FRAME, _KEPT_IN_ALL = 2**15, 2**23
_HOLE_ROUNDS = 8
_SLACK = 1e-4  # for rounding in the fit


@dataclass(frozen=True)
class Baked:
    """Read with linear filtering. Its texels divide the domain evenly, as a picture's do."""

    texels: NDArray[np.uint8]  # t x y x x x channels
    low: Floats  # what 0 stands for, in each channel
    high: Floats  # and 255

    @property
    def size(self) -> tuple[int, ...]:
        return self.texels.shape[2::-1]


def bake(
    frame_at: Callable[[float], Floats],
    size: Size,
    still: bool,
    nbytes: int,
    ts: Sequence[float] = (),
) -> Baked:
    """The best of some shapes with at most `nbytes`, by least squares.

    `frame_at` takes t and gives height x width x channels, with NaN in pixels that do not count.
    If there are enough `ts`, at which frames are at hand, it is given only those.
    """
    count = min(max(_RENDERED_PIXELS // math.prod(size), _FEWEST_FRAMES), 2 * _DEPTHS[-1])
    times = np.array([0.5]) if still else (np.arange(count) + 0.5) / count
    asked = 2 * times - 1
    if len(ts) >= len(times):
        asked = np.array(ts)[(times * len(ts)).astype(int)]
        times = (asked + 1) / 2
    kept = min(max(_KEPT_PER_FRAME, 2 * nbytes), _KEPT_IN_ALL // len(times))
    step = max(1.0, math.sqrt(math.prod(size) / kept))
    edges = [_edges(side, step) for side in size[::-1]]
    volume = np.stack([_averaged(frame_at(t), edges) for t in asked])
    places = [times, *((each[1:] + each[:-1]) / (2 * each[-1]) for each in edges)]

    known = ~np.isnan(volume)
    # Filling holes with the mean first, and with the fit afterwards, leads to the fit without them.
    means = np.nansum(volume, (0, 1, 2), np.float64) / np.maximum(known.sum((0, 1, 2)), 1)
    volume = np.where(known, volume, means).astype(np.float32)
    # Sums of squares must not overflow, whatever the source's numbers.
    scale = max(float(np.abs(volume).max()), 1.0)
    volume /= scale

    shape = _best_shape(volume, places, nbytes)
    texels = _fitted(volume, places, shape)
    for _ in range(0 if known.all() else _HOLE_ROUNDS):
        texels = _fitted(np.where(known, volume, _drawn(texels, places)), places, shape)
    return in_bytes(scale * texels.astype(np.float64))


def _edges(side: int, step: float) -> NDArray[np.intp]:
    cells = min(math.ceil(side / step), _LONGEST_SIDE)
    return np.rint(np.linspace(0, side, cells + 1)).astype(np.intp)


def _averaged(frame: Floats, edges: Sequence[NDArray[np.intp]]) -> Floats:
    """Over the pixels that count, between the edges."""

    def summed(values: Floats) -> Floats:
        rows = np.add.reduceat(values, edges[0][:-1], 0, dtype=np.float64)
        return np.add.reduceat(rows, edges[1][:-1], 1)

    counts = ~np.isnan(frame[..., :1])
    with np.errstate(invalid="ignore"):
        return np.asarray(summed(np.where(counts, frame, 0)) / summed(counts), np.float32)


def _best_shape(volume: Floats, places: Sequence[Floats], nbytes: int) -> tuple[int, ...]:
    """A fit is a projection, so the one that keeps the most energy leaves the least error."""

    def basis(axis: int, texels: int) -> Floats:
        return np.linalg.qr(_filtering(places[axis], texels))[0].T

    energies, centred = {}, volume - volume.mean((0, 1, 2))
    for depth, shapes in groupby(sorted(set(_shapes(volume.shape, nbytes))), itemgetter(0)):
        slices = np.tensordot(basis(0, depth).astype(np.float32), centred, 1)
        for shape in shapes:
            kept = along_each_axis([np.eye(depth), basis(1, shape[1]), basis(2, shape[2])], slices)
            energies[shape] = np.square(kept, dtype=np.float64).sum()
    return max(energies, key=energies.__getitem__)


def _shapes(volume: tuple[int, ...], nbytes: int) -> Iterator[tuple[int, int, int]]:
    frames, rows, columns, channels = volume
    # With two frames to a slice, the error on these frames says how it will do between them.
    for depth in (depth for depth in _DEPTHS if depth == 1 or 2 * depth <= frames):
        area = nbytes // channels // depth
        for stretch in _STRETCHES * (area > 0):
            height = min(max(round(math.sqrt(area * rows / columns / stretch)), 1), rows, area)
            width = min(area // height, columns)
            yield depth, min(area // width, rows), width


def _filtering(places: Floats, texels: int) -> Floats:
    """The matrix with which a linear sampler reads `texels` at `places` from 0 to 1."""
    positions = np.clip(places * texels - 0.5, 0, texels - 1)
    return np.asarray(np.maximum(1 - np.abs(positions[:, None] - np.arange(texels)), 0))


def _fitted(volume: Floats, places: Sequence[Floats], shape: Sequence[int]) -> Floats:
    return along_each_axis([inverse(each) for each in map(_filtering, places, shape)], volume)


def inverse(matrix: Floats) -> Floats:
    """In the sense of least squares."""
    return np.linalg.solve(matrix.T @ matrix + 1e-9 * np.eye(matrix.shape[1]), matrix.T)


def _drawn(texels: Floats, places: Sequence[Floats]) -> Floats:
    return along_each_axis(list(map(_filtering, places, texels.shape)), texels)


def along_each_axis(matrices: Sequence[Floats], volume: Floats) -> Floats:
    for matrix in matrices:
        volume = np.tensordot(volume, matrix.astype(np.float32), (0, 1))
    return np.moveaxis(volume, 0, -1)


def in_bytes(texels: Floats) -> Baked:
    """Over the texels' own range or, if that holds them better, the usual one of 8-bit pictures."""

    def over(low: Floats, high: Floats) -> tuple[float, Baked]:
        codes = np.rint(255 * ((texels - low) / np.maximum(high - low, 1e-30)).clip(0, 1))
        error = np.square(low + (high - low) * codes / 255 - texels).sum()
        return error, Baked(codes.astype(np.uint8), low, high)

    least, most = texels.min((0, 1, 2)), texels.max((0, 1, 2))
    usual = over(np.minimum(least + _SLACK, 0), np.maximum(most - _SLACK, 1))
    return min(usual, over(least, most), key=itemgetter(0))[1]
