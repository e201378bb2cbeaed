"""Writes a run of frames as a GIF or an MP4."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..checks import Size
from ..errors import LearnedShaderError
from ..files import replacing
from ..model import Floats
from .images import to_bytes

# A GIF counts in hundredths of a second, and can show this rate exactly.
FRAMES_PER_SECOND = 25

Images = Iterator[NDArray[np.uint8]]


def write_animation(path: Path, frames: Iterable[Floats], size: Size, color_space: str) -> None:
    images = (to_bytes(frame[..., :3], color_space) for frame in frames)
    with replacing(path) as draft:
        _WRITERS[path.suffix.lower()](draft, images, size)


def _write_gif(path: Path, images: Images, size: Size) -> None:
    def dithered(pixels: NDArray[np.uint8]) -> Image.Image:
        # Pillow dithers only to a palette that it is given, and smooth shaders band without it.
        image = Image.fromarray(pixels)
        return image.quantize(palette=image.quantize(256))

    frames = map(dithered, images)
    duration = 1000 // FRAMES_PER_SECOND
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def _write_mp4(path: Path, images: Images, size: Size) -> None:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        ffmpeg = get_ffmpeg_exe()
    except (ImportError, RuntimeError):
        raise LearnedShaderError(
            "MP4 needs FFmpeg. In the project's directory, run: "
            'pip install ".[video]". A .gif works without it.'
        ) from None
    command = [
        *(ffmpeg, "-y", "-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24"),
        *("-s", "{}x{}".format(*size), "-r", str(FRAMES_PER_SECOND), "-i", "-"),
        # Players want 4:2:0 chroma, which needs even sides, and guess the matrix unless told.
        *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"),
        *("-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"),
        *("-c:v", "libx264", "-crf", "16", "-movflags", "+faststart", f"file:{path}"),
    ]
    # imageio's own writer does not report FFmpeg's exit status, so a full disk would go unnoticed.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):
            for image in images:
                encoder.stdin.write(image.tobytes())
        _, log = encoder.communicate()
    if encoder.returncode:
        raise OSError(
            f"FFmpeg failed: {log.decode(errors='replace').strip() or encoder.returncode}"
        )


_WRITERS = {".gif": _write_gif, ".mp4": _write_mp4}
ANIMATION_EXTENSIONS = tuple(_WRITERS)
