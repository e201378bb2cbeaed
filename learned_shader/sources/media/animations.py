"""Writes a run of frames as a GIF or an MP4."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.files import replacing
from .images import dithered, to_bytes

# A GIF counts in hundredths of a second, and can show this rate exactly.
FRAMES_PER_SECOND = 25

Images = Iterator[NDArray[np.uint8]]


def write_animation(path: Path, frames: Iterable[Floats], size: Size, color_space: str) -> None:
    images = (to_bytes(frame[..., :3], color_space) for frame in frames)
    with replacing(path) as draft:
        _WRITERS[path.suffix.lower()](draft, images, size)


def _write_gif(path: Path, images: Images, size: Size) -> None:
    # Not imageio, which takes only arrays, and so cannot be given dithered frames.
    frames = map(dithered, images)
    duration = 1000 // FRAMES_PER_SECOND
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def _write_mp4(path: Path, images: Images, size: Size) -> None:
    from .muxing import KINDS, Pictures, opened  # A GIF does not need PyAV.

    kind, rate = KINDS[".mp4"], Fraction(FRAMES_PER_SECOND)
    with opened(path, kind) as output:
        pictures = Pictures(output, kind, size, rate, 1 / rate)
        for index, image in enumerate(images):
            pictures.add(image, index, index + 1)
        pictures.finish()


_WRITERS = {".gif": _write_gif, ".mp4": _write_mp4}
ANIMATION_EXTENSIONS = tuple(_WRITERS)
