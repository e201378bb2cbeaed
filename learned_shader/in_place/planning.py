"""The models that could pay in a function's place, from the cheapest to draw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..checkpoint.codecs.fixed_rate import UINT8
from ..checkpoint.codecs.half import FP16
from ..encodings.grid_axes import largest_table
from ..encodings.room import Room
from ..mlp.budget import Description, angle_models
from ..mlp.description import DEFAULT_KIB, build_model
from ..mlp.model import Network
from ..options.table import Given
from ..signature.measures import directions
from ..signature.signature import Signature
from ..signature.uniforms import DIRECTION
from .function import Function

_PROBED = 2**14  # calls
_LEFT_OUT, _MARGIN = 0.001, 0.03  # of the calls that matter, and of their span, at each end
_STEP = 1 / 256  # of that span
_NARROWEST = 1 / 12  # side of a grid, over its longest
_LAYERS_BYTES = 4096


class Window(NamedTuple):
    """Where grids lie."""

    over: list[list[float]]
    sides: list[float]  # in proportion to how much the function changes along each
    unexplained: float  # the share of its change that lies along no axis of theirs


def window_of(function: Function, weighty: Sequence[Floats], own: Sequence[str]) -> Window:
    """Round the calls that matter. It moves with time, if the function's pattern drifts."""
    ranges, calls = function.ranges, [each[:_PROBED] for each in weighty]
    axes = [(n, at) for n, each in enumerate(ranges) for at in each.varying]
    halves = np.array([(ranges[n].high[at] - ranges[n].low[at]) / 2 for n, at in axes])
    ts = (np.stack([calls[n][:, at] - ranges[n].low[at] for n, at in axes], -1)) / halves - 1
    steps = np.maximum(np.ptp(np.quantile(ts, [_LEFT_OUT, 1 - _LEFT_OUT], 0), axis=0), 1e-6) * _STEP

    def slope(axis: int) -> Floats:
        (n, at), ends = axes[axis], []
        for way in (-0.5, 0.5):
            moved = [each.copy() for each in calls]
            moved[n][:, at] += way * steps[axis] * halves[axis]
            ends.append(function.at(moved))
        found = np.nan_to_num((ends[1] - ends[0]).ravel() / steps[axis], posinf=0, neginf=0)
        limit = np.percentile(np.abs(found), 99)
        return np.asarray(found.clip(-limit, limit), float)

    slopes, rows = np.stack(list(map(slope, range(len(axes)))), -1), np.eye(len(axes))
    # Places come first, then such as time, and directions last.
    order = sorted(range(len(axes)), key=lambda axis: ranges[axes[axis][0]].type == DIRECTION)
    chosen = order[:3]
    places = [axis for axis in chosen if ranges[axes[axis][0]].name in own]
    for axis in (axis for axis in order if places and ranges[axes[axis][0]].name not in own):
        drift = np.linalg.lstsq(slopes[:, places], slopes[:, axis])[0]
        left = slopes[:, axis] - slopes[:, places] @ drift
        if np.square(left).sum() < 0.5 * np.square(slopes[:, axis]).sum():
            rows[places, axis], slopes[:, axis] = drift, left
    low, high = np.quantile(ts @ rows.T, [_LEFT_OUT, 1 - _LEFT_OUT], 0)
    spans = np.maximum((high - low) * (1 + 2 * _MARGIN), 1e-6)
    changes = np.sqrt(np.square(slopes).mean(0)) * spans + 1e-30
    over = [
        [float(f"{n:.5g}") for n in np.array([*rows[a], 0, -(low[a] + high[a]) / 2]) * 2 / spans[a]]
        for a in chosen
    ]
    sides = np.maximum(changes[chosen], _NARROWEST * changes[chosen].max()).tolist()
    return Window(over, sides, float(1 - changes[chosen].sum() / changes.sum()))


def candidates(
    signature: Signature, window: Window, whole: Window, shared: Description, limits: Given
) -> Iterator[tuple[Description, Network]]:
    """Those that fit the budget. `shared` has the keys that the user gave.

    Layers can make up for what lies outside the `window`. A table cannot, so it takes the `whole`.
    """
    kib, gpu_kib = limits.get("max_kib", DEFAULT_KIB), limits.get("max_gpu_kib")
    for shape in _shapes(signature, window, whole, 1024 * min(kib, gpu_kib or kib)):
        with suppress(ArgumentError):
            model = build_model(keys := {**shape, **shared}, signature, kib, None, gpu_kib)
            if model.cost <= limits.get("max_cost", model.cost):
                yield keys, model


def _shapes(
    signature: Signature, window: Window, whole: Window, nbytes: int
) -> Iterator[Description]:
    def grids(hidden: list[int], *levels: tuple[float, int]) -> dict[str, Any]:
        """Each level has its share of the bytes, and its channels."""
        own = window if hidden else whole
        room = 0.95 * nbytes - _LAYERS_BYTES * bool(hidden) - 256
        # Over one or two axes there are texels enough, and finer values are worth more.
        codec = UINT8 if len(own.sides) > 2 else FP16
        found = (largest_table(own.sides, n, codec, Room(*[room * part] * 2)) for part, n in levels)
        keys = {"hidden": hidden, "over": own.over, "grids": [each.as_keys() for each in found]}
        return keys | ({"bands": 0} if hidden else {})

    if len(directions(signature)) > 1:
        yield from angle_models(signature)
    channels = 4 if signature.outputs > 2 else signature.outputs
    if window.unexplained < 0.15:
        yield grids([], (1, channels))
    yield grids([8], (1, max(channels, 2 if window.unexplained > 0.15 else 1)))
    yield grids([16, 16], (0.85, max(channels, 2)), (0.15, 4))
    yield {"preset": "deep"}
