"""How a function's results are scaled for learning, by how they are spread."""

from __future__ import annotations

import math

import numpy as np

from ..base.arrays import Floats
from ..signature.domains.traced import Traced
from ..signature.uniforms import DIRECTION
from ..sources.function import range_of

_RESTING = 0.01  # of the results
_LONG_TAIL = 200  # times the usual result


def ends_of(results: Floats) -> tuple[float | None, float | None]:
    """The floor and the ceiling, where many results rest on one. What is never negative has a floor
    too, for its shader may take a root of it, or add it up along a ray."""
    least, most = results.min(), results.max()
    if least == most:
        return None, None
    floor, ceiling = (
        float(str(end)) if np.mean(results == end) > _RESTING else None for end in (least, most)
    )
    if _has_long_tail(results):
        return 0.0, None
    return 0.0 if floor is None and 0 <= least < most / 8 else floor, ceiling


def scale_of(results: Floats, domain: Traced) -> tuple[tuple[float, float], str]:
    """What is learned as 0 and 1, and the transform. `results` are of the calls that matter."""
    results = results[np.isfinite(results).all(1)]
    if domain.floor == 0 and domain.ceiling is None and _has_long_tail(results):
        return (0.0, 2.0 ** math.ceil(math.log2(_usual(results)))), "log"
    low, high = range_of(results)
    low = low if domain.floor is None else domain.floor
    high = high if domain.ceiling is None else domain.ceiling
    is_light = results.shape[1] >= 3 and low == 0 and domain.ceiling is None
    is_sky = is_light and sum(each.type == DIRECTION for each in domain.ranges) > 1
    return (low, high if high > low else low + max(abs(low), 1)), "log" if is_sky else "linear"


def _has_long_tail(results: Floats) -> bool:
    """As an exponential has, or a huge number that stands for "never"."""
    (low, high), usual = np.percentile(results, [0.5, 99.5]), _usual(results)
    return bool(low > -usual / _LONG_TAIL and high > usual * _LONG_TAIL)


def _usual(results: Floats) -> float:
    between = results[(results > 0) & (results < results.max())]
    return float(np.median(between)) if len(between) else math.inf
