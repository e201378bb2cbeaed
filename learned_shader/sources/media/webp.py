"""Splits a WebP file, animated or not, into patches."""

from __future__ import annotations

import io
import struct
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import BinaryIO

from PIL import WebPImagePlugin

from ...base.checks import Size
from .flipbook import Disposal, Pages, Patch
from .formats import check_pixels, skip, take
from .pillow import exif_orientation, rgba_bytes
from .pixels import Samples

_HAS_ALPHA = 0x10
_FRAME_HEADER = 16


def webp_pages(path: Path, file: BinaryIO) -> Pages:
    end = 8 + _number(take(file, 12)[4:8])
    size = _canvas_size(take(file, 4), file.read(14)[4:])
    check_pixels(path, *size)
    patches = []
    orientation = 1
    file.seek(12)
    while file.tell() < end:
        name, length = struct.unpack("<4sI", take(file, 8))
        start = file.tell()
        if name == b"ANMF":
            patches.append(_patch(take(file, _FRAME_HEADER), file.tell(), length, size))
        elif name == b"EXIF":
            orientation = exif_orientation(take(file, length))
        file.seek(start)
        skip(file, length + length % 2)
    return Pages(size, patches or [Patch(partial(_decode, b"", 12, end - 12), size)], orientation)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _canvas_size(name: bytes, data: bytes) -> Size:
    if len(data) < 10:
        raise EOFError
    if name == b"VP8X":
        return _number(data[4:7]) + 1, _number(data[7:10]) + 1
    if name == b"VP8L":
        bits = _number(data[1:5])
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return _number(data[6:8]) & 0x3FFF, _number(data[8:10]) & 0x3FFF


def _patch(header: bytes, start: int, length: int, canvas: Size) -> Patch:
    x, y, across, down, delay = (_number(header[at : at + 3]) for at in range(0, 15, 3))
    origin, size = (2 * x, 2 * y), (across + 1, down + 1)
    if origin[0] + size[0] > canvas[0] or origin[1] + size[1] > canvas[1]:
        raise ValueError("a frame lies outside the picture")
    prefix = struct.pack("<4sII", b"VP8X", 10, _HAS_ALPHA) + header[6:12]
    decode = partial(_decode, prefix, start, length - _FRAME_HEADER)
    disposal: Disposal = "clear" if header[15] & 1 else "keep"
    return Patch(decode, size, origin, Fraction(delay, 1000), not header[15] & 2, disposal)


def _decode(prefix: bytes, start: int, length: int, file: BinaryIO) -> Samples:
    """Decodes one patch, as a file of its own."""
    file.seek(start)
    body = b"WEBP" + prefix + take(file, length)
    alone = b"RIFF" + struct.pack("<I", len(body)) + body
    return rgba_bytes(WebPImagePlugin.WebPImageFile(io.BytesIO(alone)))
