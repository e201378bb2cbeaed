"""How long `train` runs unless told, and on how many frames."""

from __future__ import annotations

import math

from ..base.checks import Size
from ..sampling.playing import FRAME_RATE
from ..sampling.source import Source
from ..signature.axis import Axis
from .model import Network

_GRID_STEPS, _GRID_BATCH = 6000, 4096
_FEWEST_STEPS = 1500
_SAMPLES_PER_BYTE = 128
# Compressed grids have many more values for their bytes, unless the picture is small.
_MORE_IF_COMPRESSED, _SAMPLES_PER_VALUE = 4, 96
_MOST_STEPS, _LARGEST_BATCH = 12_000, 16_384
_FEWEST_FRAMES, _MOST_FRAMES, _WHOLE_PIXELS = 256, 2048, 2**26  # where uniforms vary
_MOST_PLAYED, _FEWEST_BETWEEN = 256, 32  # frames
_CYCLES = (128, 256, 512, 1024)
# With fewer than these, a model learns its frames by heart and does worse between them.
_FRAMES_PER_KEYFRAME, _PIXELS_PER_VALUE = 4, 14


def default_length(recipe: str, model: Network, is_chosen: bool = False) -> tuple[int, int]:
    """Steps and batch size. `is_chosen` is for a model that `auto` found."""
    if recipe == "classic":
        return 4001, 256
    if not model.trainable:
        return 20_000 if model.is_large else 12_000, 1024
    if not (model.quantizers or is_chosen):
        return _GRID_STEPS, _GRID_BATCH
    samples, batch_size = _SAMPLES_PER_BYTE * model.file_size, _GRID_BATCH
    if model.is_compressed:
        samples = min(_MORE_IF_COMPRESSED * samples, _SAMPLES_PER_VALUE * model.encoding_size)
    while batch_size < _LARGEST_BATCH and samples > 1.5 * _MOST_STEPS * batch_size:
        batch_size *= 2
    return min(max(round(samples // batch_size, -2), _GRID_STEPS), _MOST_STEPS), batch_size


def halved(steps: int, batch_size: int, times: int) -> tuple[int, int]:
    """A run with grids, cut to half its samples that many times, or until it is short."""
    for _ in range(times):
        if batch_size > _GRID_BATCH:
            batch_size //= 2
        elif steps >= 2 * _FEWEST_STEPS:
            steps //= 2
    return steps, batch_size


def frames_for(source: Source, size: Size) -> int:
    """A source with uniforms is seen at many settings, or at fewer if each takes a whole frame."""
    whole = max(_WHOLE_PIXELS // math.prod(size), _FEWEST_FRAMES)
    return _MOST_FRAMES if source.sparse else min(whole, _MOST_FRAMES)


def cycle_for(model: Network, size: Size) -> int:
    """The intervals between the frames that a run renders once, and then goes round."""
    depth = max((encoding.depth for encoding in model.trainable.values()), default=1)
    needed = max(
        _FRAMES_PER_KEYFRAME * (depth - 1),
        _PIXELS_PER_VALUE * model.encoding_size / math.prod(size),
    )
    return next((cycle for cycle in _CYCLES if cycle >= needed), _CYCLES[-1])


def played_cycle(span: Axis) -> tuple[int, int]:
    """The intervals between a range's frames as it is played, and those of a cycle through them.

    That is at 60 a second, or at a whole fraction of it if the range is long.
    """
    count = 1 if span.still else round(FRAME_RATE * span.seconds)
    played = round(count / math.ceil(count / _MOST_PLAYED))
    return played, played + max(played, _FEWEST_BETWEEN)
