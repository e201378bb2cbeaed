"""From the traced calls to the region that is learned, and to the points that training takes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..signature.points import Scatter
from ..signature.uniforms import DIRECTION, Uniform
from ..signature.varying import choose
from ..sources.tracing.site import Site
from .calls import Calls

_STRAYS = 1e-4  # the share of calls at each end that may be left out, if they lie far from the rest
_MARGIN, _UNIFORM_MARGIN = 0.08, 0.01  # of a range, at each end
_POOL = 2**20
# Of the points, these shares go by the calls alone and lie anywhere. The rest go by their effect.
_BY_COUNT, _ANYWHERE = 0.15, 0.06
_SCATTER = 0.04  # of the points' own spread, round a marched call

Held = tuple[tuple[str, tuple[float, ...]], ...]


def region_of(
    site: Site, calls: Calls, given: Mapping[str, Any]
) -> tuple[tuple[Uniform, ...], Held]:
    """The ranges of what changes, and the values of the rest. `given` has the user's own ranges."""
    declared = {name: each.type for name, each in site.arguments.items()}
    ranges = {each.name: each for each in choose(declared, given, site.name, "argument")}
    held = []
    for name, numbers in calls.arguments.items():
        type = declared[name].type
        if name in ranges:
            continue
        if not np.ptp(numbers, axis=0).any():
            held.append((name, tuple(float(str(each)) for each in numbers[0])))
        elif numbers.shape[1] == 3 and type == "float" and _are_unit(numbers):
            ranges[name] = Uniform.checked(name, DIRECTION)
        else:
            margin = _MARGIN if name in site.place.arguments else _UNIFORM_MARGIN
            ends = [_ends(each, calls.counts, margin * (type == "float")) for each in numbers.T]
            ranges[name] = Uniform.checked(name, list(zip(*ends, strict=True)), type)
    return tuple(ranges[name] for name in declared if name in ranges), tuple(held)


def checked_ranges(name: str, ranges: Sequence[Uniform]) -> tuple[Uniform, ...]:
    if not ranges:
        raise ArgumentError(f"{name} always gets the same numbers, so a constant would do.")
    if (count := sum(len(each.controls) for each in ranges)) > checks.MAX_VARIED:
        raise ArgumentError(
            f"{name} depends on {count} numbers that change, in "
            f"{', '.join(each.name for each in ranges)}. At most {checks.MAX_VARIED} can be "
            "learned. Try a function that it calls."
        )
    return tuple(ranges)


def _are_unit(vectors: Floats) -> bool:
    return bool(np.mean(np.abs(np.square(vectors).sum(1) - 1) < 1e-3) > 0.999)


def _ends(numbers: Floats, counts: Floats, margin: float) -> tuple[float, float]:
    low, high = float(numbers.min()), float(numbers.max())
    if low == high or not margin:
        return float(str(numbers.min())), float(str(numbers.max()))
    first, last = np.quantile(
        numbers, [_STRAYS, 1 - _STRAYS], weights=counts, method="inverted_cdf"
    )
    if 0 < 3 * (last - first) < high - low:
        low, high = float(first), float(last)
    digits, more = 2 - math.floor(math.log10(high - low)), margin * (high - low)
    return round(low - more, digits), round(high + more, digits)


def _fills_its_space(points: Floats) -> bool:
    """Points on surfaces do not, and just beside those a function may give something else."""
    low, high = np.percentile(points[::16], [1, 99], 0)
    shares = ((points[::2] - low) / np.maximum(high - low, 1e-30)).clip(0, 0.999)[:, high > low]
    axes = shares.shape[1]
    # Smaller cells would be empty just for lack of points.
    coarse, fine = (
        len(np.unique((shares * n).astype(int) @ n ** np.arange(axes))) for n in (8, 16)
    )
    return bool(math.log2(fine / coarse) > axes - 0.5)


class Points:
    """Draws calls by what they do to the picture, and a few points from all over the region."""

    def __init__(self, calls: Calls, ranges: Sequence[Uniform]) -> None:
        self._ranges, random = ranges, np.random.Generator(np.random.PCG64(0))
        counts, felt = calls.counts.astype(float), calls.effects[calls.effects > 0]
        self.matters = bool(len(felt))
        # The odd call tips a pixel over an edge, and must not take all the samples.
        weights = (
            counts * np.minimum(calls.effects, np.percentile(felt, 98)) if len(felt) else counts
        )
        by_effect, by_count = (
            random.choice(len(counts), round(share * _POOL), p=each / each.sum())
            for share, each in ((1 - _BY_COUNT, weights), (_BY_COUNT, counts))
        )
        self._pool = [calls.arguments[each.name][[*by_effect, *by_count]] for each in ranges]
        self.weighty = [each[: len(by_effect)] for each in self._pool]
        self.usual = [each[len(by_effect) :] for each in self._pool]
        is_marched = _fills_its_space(self._pool[0])
        self._scatters = [
            np.float32(_SCATTER * is_marched * (each.type == "float")) * own.std(0)
            for each, own in zip(ranges, self.weighty, strict=True)
        ]

    def numbers(self, seed: int, size: checks.Size) -> Iterator[Floats]:
        """For each of the ranges, as `Scatter.numbers` gives them."""
        random, count = np.random.Generator(np.random.PCG64(seed)), math.prod(size)
        chosen, few = random.integers(len(self._pool[0]), size=count), math.ceil(_ANYWHERE * count)
        anywhere = Scatter(seed).numbers(self._ranges, (few, 1))
        for each, pool, scatter in zip(self._ranges, self._pool, self._scatters, strict=True):
            numbers = pool.take(chosen, 0)
            if scatter.any():
                numbers += scatter * (2 * random.random(numbers.shape, np.float32) - 1)
            numbers[:few] = next(anywhere)[0]
            yield numbers.clip(each.low, each.high).reshape(*size[::-1], -1)
