"""Encodes frames into a video or an animation with PyAV.

Not with imageio, whose PyAV plugin cannot choose the matrix that turns RGB into YUV.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from ...base.checks import Size
from .images import dithered

SRGB_CODES = 1, 13  # its primaries and its transfer, as H.273 numbers them


class Kind(NamedTuple):
    container: str
    codec: str
    pixels: str
    codec_options: dict[str, str]
    container_options: dict[str, str]
    sound: str | None = None  # the codec for a track that the container cannot take as it is


_H264 = ("libx264", "yuv420p", {"crf": "16"})
KINDS = {
    ".mp4": Kind("mp4", *_H264, {"movflags": "+faststart"}, "aac"),
    ".mov": Kind("mov", *_H264, {"movflags": "+faststart"}, "aac"),
    ".mkv": Kind("matroska", *_H264, {}, "aac"),
    ".webm": Kind("webm", "libvpx-vp9", "yuv420p", {"crf": "18", "b": "0"}, {}, "libopus"),
    ".gif": Kind("gif", "gif", "pal8", {"global_palette": "0", "gifflags": "0"}, {}),
    ".apng": Kind("apng", "apng", "rgba", {}, {"plays": "0"}),
    ".webp": Kind("webp", "libwebp_anim", "bgra", {"lossless": "1"}, {"loop": "0"}),
}
KINDS[".png"] = KINDS[".apng"]


@contextmanager
def opened(path: Path, kind: Kind, options: Mapping[str, str] | None = None) -> Iterator[Any]:
    """`options` are the container's, beside those of its kind."""
    chosen = {**kind.container_options, **(options or {})}
    try:
        with av.open(f"file:{path}", "w", kind.container, chosen) as output:
            yield output
    except av.FFmpegError as error:
        raise OSError(f"FFmpeg failed: {error.strerror}") from error


class Pictures:
    """A container's track of pictures. Their times are whole numbers of `tick` seconds."""

    def __init__(
        self,
        output: Any,
        kind: Kind,
        size: Size,
        rate: Fraction,
        tick: Fraction,
        color_codes: tuple[int, int] = SRGB_CODES,
    ) -> None:
        self._output, self._pixels, self._tick = output, kind.pixels, tick
        self._scaler, self._lengths = VideoReformatter(), dict[int, int]()
        self._stream = output.add_stream(kind.codec, rate, kind.codec_options)
        codec, is_video = self._stream.codec_context, kind.pixels == "yuv420p"
        # Players want 4:2:0 chroma, which needs even sides, and guess the matrix unless told.
        codec.width, codec.height = (side + side % 2 * is_video for side in size)
        codec.pix_fmt, codec.time_base, self._stream.time_base = kind.pixels, tick, tick
        if is_video:
            codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = color_codes

    def add(self, image: NDArray[np.uint8], start: int, end: int) -> None:
        """`image` is RGBA, or for a video it may be RGB."""
        frame = self._frame(image)
        frame.pts, frame.time_base, self._lengths[start] = start, self._tick, end - start
        self._mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._mux(self._stream.encode(None))

    def _mux(self, packets: Iterable[Any]) -> None:
        for packet in packets:
            packet.duration = self._lengths.pop(packet.pts, packet.duration)
            self._output.mux(packet)

    def _frame(self, image: NDArray[np.uint8]) -> av.VideoFrame:
        if self._pixels == "pal8":
            # The last colour is kept for what is transparent.
            opaque = dithered(image[..., :3], 255)
            colors = np.reshape(opaque.getpalette() or [], (-1, 3))[:255]
            palette = np.zeros((256, 4), np.uint8)
            palette[:255, 0], palette[: len(colors), 1:] = 255, colors
            indices = np.where(image[..., 3] < 128, 255, np.asarray(opaque)).astype(np.uint8)
            return av.VideoFrame.from_ndarray((indices, palette), "pal8")  # type: ignore[arg-type]
        if self._pixels != "yuv420p":
            frame = av.VideoFrame.from_ndarray(image, "rgba")
            return self._scaler.reformat(frame, format=self._pixels)
        padding = [(0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)]
        return self._scaler.reformat(
            av.VideoFrame.from_ndarray(np.pad(image[..., :3], padding, "edge"), "rgb24"),
            format=self._pixels,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
