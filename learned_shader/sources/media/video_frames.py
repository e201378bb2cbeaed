"""Turns FFmpeg's decoded frames into pixels, and keeps them for later."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from ...base.arrays import Floats
from ..frame_store import FrameStore
from .pixels import ORIENTATIONS, Samples, to_rgba

# The shares of red and blue in luma, by H.273's number for the matrix. FFmpeg takes a video that
# names none (2) to be BT.601, when writing as well as reading.
_BT601 = (0.299, 0.114)
_MATRICES = {
    1: (0.2126, 0.0722),
    2: _BT601,
    4: (0.30, 0.11),
    5: _BT601,
    6: _BT601,
    7: (0.212, 0.087),
    9: (0.2627, 0.0593),
}
# With SWS_ACCURATE_RND and SWS_FULL_CHR_H_INT, which older versions of PyAV have no names for.
_CAREFUL = Interpolation.BILINEAR | 0x40000 | 0x2000


def frame_orientation(frame: av.VideoFrame) -> int:
    """The display matrix, which may mirror as well as turn, as an EXIF orientation."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    down, across = (b, c) if transposed else (d, a)
    steps = (transposed, -1 if down < 0 else 1, -1 if across < 0 else 1)
    return next(number for number, known in ORIENTATIONS.items() if known == steps)


def frame_pixels(frame: av.VideoFrame, scaler: VideoReformatter) -> Floats:
    components = frame.format.components
    depth = max(component.bits for component in components)
    if not frame.format.name.startswith("yuv") or frame.colorspace not in _MATRICES:
        layout = "rgba" if depth <= 8 else "rgba64le"
        return to_rgba(scaler.reformat(frame, format=layout, interpolation=_CAREFUL).to_ndarray())

    # FFmpeg only spreads the chroma. Its own matrix rounds, and leaves a deep white short of 1.
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    family = "yuva" if len(components) == 4 else "yuvj" if "yuvj" in frame.format.name else "yuv"
    layout = f"{family}444p" + (f"{depth}le" if depth > 8 else "")
    planes = scaler.reformat(frame, format=layout, interpolation=_CAREFUL).planes
    luma, blue, red, *alpha = (
        plane_rows(plane).view("<u2" if depth > 8 else "u1")[:, : frame.width].astype(np.float32)
        for plane in planes
    )
    top, step = 2**depth - 1, 2 ** (depth - 8)
    black, white, swing = (0, top, top) if full_range else (16 * step, 235 * step, 224 * step)
    red_share, blue_share = _MATRICES[frame.colorspace]
    luma = (luma - black) / (white - black)
    red = (red - 128 * step) * (2 * (1 - red_share) / swing)
    blue = (blue - 128 * step) * (2 * (1 - blue_share) / swing)
    green = (red_share * red + blue_share * blue) / (red_share + blue_share - 1)
    pixels = np.empty((frame.height, frame.width, 4), np.float32)
    for channel, difference in enumerate((red, green, blue)):
        pixels[..., channel] = luma + difference
    pixels[..., 3] = alpha[0] / top if alpha else 1
    return pixels.clip(0, 1, out=pixels)


def plane_rows(plane: VideoPlane) -> Samples:
    return np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, -1)


class StoredFrames:
    """Puts FFmpeg's frames in a frame store as their planes, which are far smaller than floats.

    Reaching one frame can mean decoding hundreds, which are likely to be asked for in their turn.
    """

    def __init__(self) -> None:
        self._store = FrameStore()
        self._vessel: av.VideoFrame | None = None  # what `get` fills

    def offer(self, index: int, frame: av.VideoFrame) -> None:
        if frame.format.has_palette or min(plane.line_size for plane in frame.planes) <= 0:
            return
        with suppress(av.FFmpegError):
            # Scaling is the only way to a new frame that also knows where its chroma is sited.
            self._vessel = self._vessel or frame.reformat(frame.width + 2).reformat(frame.width)
            if _layout(frame) == _layout(self._vessel):
                for number, plane in enumerate(frame.planes):
                    self._store.offer((index, number), plane_rows(plane))

    def get(self, index: int) -> av.VideoFrame | None:
        """The frame is good until the next call."""
        for number, plane in enumerate(self._vessel.planes if self._vessel else ()):
            stored = self._store.get((index, number))
            if stored is None:
                return None
            # The decoder pads rows differently.
            used = min(stored.shape[1], plane.line_size)
            plane_rows(plane)[:, :used] = stored[:, :used]
        return self._vessel


def _layout(frame: av.VideoFrame) -> tuple[object, ...]:
    return frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range
