"""Which frames a run renders. All of it follows from the step number, so resuming is exact."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..optim.recipes import BUCKETS

# At which a source is looked at before a model is chosen for it.
PREVIEW_TS = tuple((2 * at + 1) / 32 - 1 for at in range(32))

_CLASSIC_FRAMES = 13
# A long run renders one more frame for each this many samples.
SAMPLES_PER_FRAME = 2**19
# The R2 sequence's increments: successive multiples spread evenly over a square.
_R2 = (0.7548776662466927, 0.5698402909980532)
_GOLDEN = 0.6180339887498949
_PLAYED_PER_BETWEEN = 3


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


def nth_of_cycle(intervals: int, index: int) -> Frame:
    """For a run that goes round `intervals` + 1 evenly spaced frames, and renders each once.

    `intervals` is a power of two. A longer cycle has all the frames of a shorter one, and both have
    those of a preview.
    """
    place = index % (intervals + 1)
    t = 1.0 if place == intervals else 2 * _bit_reversed(place) - 1
    if t in PREVIEW_TS or place == intervals:
        return Frame(t)
    return Frame(t, (_centred(place * _R2[0]), _centred(place * _R2[1])))


def nth_played(intervals: int, between: int, index: int) -> Frame:
    """For a run that goes round the frames of its range as it would be played, at pixel centres.

    Every fourth frame is instead one of `between` others, which lie between the frames and between
    the pixels. Those keep the model from inventing detail there.
    """
    turn, place = divmod(index, _PLAYED_PER_BETWEEN + 1)
    if place < _PLAYED_PER_BETWEEN:
        return Frame(2 * _scattered(index - turn, intervals + 1) / intervals - 1)
    number = _scattered(turn, between)
    position = (number + 0.5) * intervals // between + 0.2 + 0.6 * (number * _GOLDEN % 1)
    jitter = _centred((number + 1) * _R2[0]), _centred((number + 1) * _R2[1])
    return Frame(2 * position / intervals - 1, jitter)


def frames_to_keep(recipe: str) -> int:
    """How many frames must be remembered for none to be rendered twice."""
    return _CLASSIC_FRAMES if recipe == "classic" else 1


def shared_steps(
    total_steps: int, samples_per_step: int, per_frame: int = SAMPLES_PER_FRAME
) -> int:
    """Each frame's share of the steps, with at least one sweep of frames."""
    frames = max(BUCKETS, math.ceil(total_steps * samples_per_step / per_frame))
    return max(1, total_steps // frames)


def _scattered(index: int, count: int) -> int:
    """Each number below `count` in turn, in an order that leaves no wide gap at any point."""
    stride = round(count * _GOLDEN)
    while math.gcd(stride, count) > 1:
        stride += 1
    return index * stride % count


def _bit_reversed(index: int) -> float:
    """0, 1/2, 1/4, 3/4, 1/8 and so on."""
    bits = f"{index:b}"
    return int(bits[::-1], 2) / (1 << len(bits))


def _centred(value: float) -> float:
    """The signed distance from the nearest whole number."""
    return (value + 0.5) % 1 - 0.5
