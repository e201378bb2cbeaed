"""Scores whatever stands in for a source over a run of frames, as someone would watch it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...base.checks import Size
from ...core.metrics import pixel_errors
from ...core.signature import Axis
from ...core.source import Source, frame_at

FRAME_RATE = 60
_MOST_FRAMES, _MOST_PIXELS = 1800, 2**29
_OFFSET = 0.37  # within a frame's time, which keeps clear of the frames that training uses


@dataclass(frozen=True)
class Playback:
    """Each is a PSNR, so higher is better."""

    psnr: float
    worst_frame: float
    flicker: float  # of the differences from one frame to the next


def played_parameters(source: Source, span: Axis, size: Size) -> tuple[list[float], bool]:
    """A clip's own frames, or 60 a second; and whether that is all of them.

    Of a run too long to hold, frames are skipped evenly.
    """
    if times := source.frame_times:
        shown = times[frame_at(times, span.low) + 1 : frame_at(times, span.high) + 1]
        edges = np.unique([span.low, *shown, span.high]).clip(span.low, span.high)
        values = (edges[1:] + edges[:-1]) / 2
    else:
        count = round(FRAME_RATE * span.seconds)
        values = span.low + (np.arange(count) + _OFFSET) / count * (span.high - span.low)
    step = math.ceil(len(values) / min(_MOST_FRAMES, _MOST_PIXELS // math.prod(size)))
    return values[::step].tolist(), step == 1


def playback(wanted: Iterable[Floats], found: Iterable[Floats], peak: float) -> Playback | None:
    """`wanted` has NaN in the pixels that do not count. None if no two frames share any."""
    frames, changes, before = [], [], None
    with np.errstate(all="ignore"):
        for right, given in zip(wanted, found, strict=True):
            error = np.nan_to_num(given[..., : right.shape[-1]]).astype(np.float64) - right
            frames.append(_squares(error))
            changes.append(_squares(error - before) if before is not None else (0.0, 0))
            before = error
    if not any(count for _, count in changes):
        return None

    def psnr(*sums: tuple[float, int]) -> float:
        total, count = map(sum, zip(*sums, strict=True))
        return pixel_errors(count, total / count, 0, peak).psnr

    return Playback(psnr(*frames), min(psnr(each) for each in frames if each[1]), psnr(*changes))


def _squares(errors: Floats) -> tuple[float, int]:
    counted = errors[~np.isnan(errors)]
    return float(np.square(counted).sum()), counted.size
