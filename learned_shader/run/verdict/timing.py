"""Times rivals' draws against each other."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple

import wgpu

from ...gpu.timing import PassTimer, wall_milliseconds
from ...signature.space import FrameQuery

_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS = 5, 50, 1.0
# More than Python and the driver add to a draw, which the wall clock counts and the GPU's does not.
_OVERHEAD_MS = 20.0


class Time(NamedTuple):
    """Of one draw, in milliseconds."""

    wall: float
    gpu: float | None


# Draws at a parameter.
Timed = Callable[[FrameQuery], Time]


def median_times(
    rivals: Sequence[Timed], parameters: Sequence[FrameQuery]
) -> tuple[str, list[float]]:
    """The clock, and each rival's time. They take turns, so that the machine's changes of pace
    fall on all alike. The GPU's clock is used only if it makes sense for them all."""
    for draw in rivals:
        draw(parameters[0])  # which compiles it
    rounds, deadline = [], time.perf_counter() + _SECONDS
    for parameter in islice(cycle(parameters), _MOST_ROUNDS):
        rounds.append([draw(parameter) for draw in rivals])
        if len(rounds) >= _FEWEST_ROUNDS and time.perf_counter() > deadline:
            break
    by_rival = list(zip(*rounds, strict=True))
    wall = [statistics.median(each.wall for each in times) for times in by_rival]
    gpu = [statistics.median(each.gpu or 0.0 for each in times) for times in by_rival]
    is_complete = all(each.gpu for times in by_rival for each in times)
    pairs = zip(gpu, wall, strict=True)
    agree = all((outer - _OVERHEAD_MS) / 2 < inner <= outer for inner, outer in pairs)
    return ("gpu", gpu) if is_complete and agree else ("wall", wall)


def timed(
    device: wgpu.GPUDevice, timer: PassTimer, draw: Callable[[wgpu.GPUCommandEncoder, Any], None]
) -> Time:
    """`draw` takes the timestamp writes for its pass."""

    def record(encoder: wgpu.GPUCommandEncoder) -> None:
        with timer.measure(encoder, "draw") as timestamp_writes:
            draw(encoder, timestamp_writes)

    return Time(wall_milliseconds(device, record), timer.milliseconds().get("draw"))
