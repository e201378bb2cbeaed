"""Which frames a run renders. All of it follows from the step number, so resuming is exact."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .recipes import BUCKETS

_CLASSIC_FRAMES = 13
# A long run renders one more frame for each this many samples.
SAMPLES_PER_FRAME = 2**19
# The R2 sequence's increments: successive multiples spread evenly over a square.
_R2 = (0.7548776662466927, 0.5698402909980532)


@dataclass(frozen=True)
class Frame:
    t: float
    jitter: tuple[float, float] = (0.0, 0.0)


def nth_frame(recipe: str, index: int) -> Frame:
    if recipe == "classic":
        return Frame(index % _CLASSIC_FRAMES / (_CLASSIC_FRAMES // 2) - 1)
    # Each sweep visits every replay bucket, in an order that leaves no wide gap at any point.
    # Later sweeps land between the values of earlier ones.
    sweep, place = divmod(index, BUCKETS)
    position = _bit_reversed(place) * BUCKETS + 0.99 * _centred(_bit_reversed(sweep))
    t = min(max(position / (BUCKETS - 1) * 2 - 1, -1.0), 1.0)
    return Frame(t, (_centred(index * _R2[0]), _centred(index * _R2[1])))


def frames_to_keep(recipe: str) -> int:
    """How many frames must be remembered for none to be rendered twice."""
    return _CLASSIC_FRAMES if recipe == "classic" else 1


def shared_steps(
    total_steps: int, samples_per_step: int, per_frame: int = SAMPLES_PER_FRAME
) -> int:
    """Each frame's share of the steps, with at least one sweep of frames."""
    frames = max(BUCKETS, math.ceil(total_steps * samples_per_step / per_frame))
    return max(1, total_steps // frames)


def _bit_reversed(index: int) -> float:
    """0, 1/2, 1/4, 3/4, 1/8 and so on."""
    bits = f"{index:b}"
    return int(bits[::-1], 2) / (1 << len(bits))


def _centred(value: float) -> float:
    """The signed distance from the nearest whole number."""
    return (value + 0.5) % 1 - 0.5
