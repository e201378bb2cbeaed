"""Writes a run of frames as a GIF or an MP4."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.files import replacing
from .images import to_bytes

# A GIF counts in hundredths of a second, and can show this rate exactly.
FRAMES_PER_SECOND = 25
SRGB_CODES = 1, 13  # its primaries and its transfer, as H.273 numbers them

Images = Iterator[NDArray[np.uint8]]


def write_animation(path: Path, frames: Iterable[Floats], size: Size, color_space: str) -> None:
    images = (to_bytes(frame[..., :3], color_space) for frame in frames)
    with replacing(path) as draft:
        _WRITERS[path.suffix.lower()](draft, images, size)


def _write_gif(path: Path, images: Images, size: Size) -> None:
    # Not imageio, which takes only arrays, and so cannot be given dithered frames.
    def dithered(pixels: NDArray[np.uint8]) -> Image.Image:
        # Pillow dithers only to a palette that it is given, and smooth shaders band without it.
        image = Image.fromarray(pixels)
        return image.quantize(palette=image.quantize(256))

    frames = map(dithered, images)
    duration = 1000 // FRAMES_PER_SECOND
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def _write_mp4(path: Path, images: Images, size: Size) -> None:
    # Not imageio, whose PyAV plugin cannot choose the matrix that turns RGB into YUV.
    import av
    from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

    # Players want 4:2:0 chroma, which needs even sides, and guess the matrix unless told.
    padding = ((0, size[1] % 2), (0, size[0] % 2), (0, 0))
    scaler = VideoReformatter()
    try:
        with av.open(f"file:{path}", "w", "mp4", {"movflags": "+faststart"}) as container:
            stream = container.add_stream("libx264", FRAMES_PER_SECOND, {"crf": "16"})
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in size)
            codec.pix_fmt = "yuv420p"
            codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = SRGB_CODES
            for index, image in enumerate(images):
                frame = av.VideoFrame.from_ndarray(np.pad(image, padding, "edge"), "rgb24")
                frame = scaler.reformat(
                    frame,
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                )
                frame.pts = index
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise OSError(f"FFmpeg failed: {error.strerror}") from error


_WRITERS = {".gif": _write_gif, ".mp4": _write_mp4}
ANIMATION_EXTENSIONS = tuple(_WRITERS)
