"""Splits a PNG file, animated or not, into patches."""

from __future__ import annotations

import io
import struct
import zlib
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import PngImagePlugin

from ...base.checks import Size
from .flipbook import Disposal, Pages, Patch
from .formats import check_pixels, skip, take
from .packages import require
from .pillow import exif_orientation, rgba_bytes
from .pixels import Samples

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_DISPOSALS: tuple[Disposal, ...] = ("keep", "clear", "restore")
_SAMPLES_PER_PIXEL = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
# Where each starts, and its steps.
_INTERLACED_PASSES = (
    *((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)),
    *((0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)),
)
_DEEP_CHANNELS = {"gray16be": 1, "ya16be": 2, "rgb48be": 3, "rgba64be": 4}


def png_pages(path: Path, file: BinaryIO) -> Pages:
    _, header = _read_chunk(file, len(_SIGNATURE))
    width, height, depth = struct.unpack(">IIB4x", header)
    check_pixels(path, width, height)
    colors: dict[bytes, bytes] = {}
    still: list[int] = []
    frames: list[tuple[bytes, list[int]]] = []
    animated, orientation = False, 1
    for name, place in list(_chunks(file)):
        if name in (b"PLTE", b"tRNS"):
            colors[name] = _read_chunk(file, place)[1]
        elif name == b"eXIf":
            orientation = exif_orientation(_read_chunk(file, place)[1])
        elif name == b"acTL":
            animated = True
        elif name == b"fcTL" and animated:
            frames.append((_read_chunk(file, place)[1], []))
        elif name in (b"IDAT", b"fdAT"):
            (frames[-1][1] if frames else still).append(place)

    decode = partial(_decode, header[8:], colors)
    patches = []
    for control, places in frames:
        across, down, left, top, ticks, rate, disposal, blends = struct.unpack(">4x4I2H2B", control)
        if not across * down or left + across > width or top + down > height:
            raise ValueError("a frame lies outside the picture")
        size, delay = (across, down), Fraction(ticks, rate or 100)
        patch = partial(decode, size, places)
        patches.append(Patch(patch, size, (left, top), delay, bool(blends), _DISPOSALS[disposal]))
    size = (width, height)
    patches = patches or [Patch(partial(decode, size, still), size)]
    return Pages(size, patches, orientation, "uint16" if depth == 16 else "uint8")


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    name = b""
    while name != b"IEND":
        place = file.tell()
        length, name = struct.unpack(">I4s", take(file, 8))
        skip(file, length + 4)
        yield name, place


def _read_chunk(file: BinaryIO, place: int) -> tuple[bytes, bytes]:
    file.seek(place)
    length, name = struct.unpack(">I4s", take(file, 8))
    data = take(file, length)
    if int.from_bytes(take(file, 4)) != zlib.crc32(data, zlib.crc32(name)):
        raise ValueError("a checksum is wrong")
    return name, data


def _chunk(name: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)


def _decode(
    layout: bytes, colors: dict[bytes, bytes], size: Size, places: list[int], file: BinaryIO
) -> Samples:
    """Decodes one patch, as a file of its own."""
    parts = (_read_chunk(file, place) for place in places)
    packed = b"".join(data[4:] if name == b"fdAT" else data for name, data in parts)
    # Pillow would leave missing rows black. It is handed them unpacked, so as not to work twice.
    length = _unpacked_length(layout, size)
    rows = zlib.decompressobj().decompress(packed, length)
    if len(rows) < length:
        raise ValueError("rows are missing")
    chunks = {
        b"IHDR": struct.pack(">II", *size) + layout,
        **colors,
        b"IDAT": zlib.compress(rows, 0),
        b"IEND": b"",
    }
    alone = _SIGNATURE + b"".join(_chunk(name, data) for name, data in chunks.items())
    depth, grey = layout[0], layout[1] == 0
    if depth == 16:
        return _decode_deep(alone)
    image = PngImagePlugin.PngImageFile(io.BytesIO(alone))
    if grey and b"tRNS" in colors:
        # Pillow stretches shallow greys to eight bits, but not the one that is transparent.
        image.info["transparency"] = int.from_bytes(colors[b"tRNS"]) * 255 // (2**depth - 1)
    return rgba_bytes(image)


def _unpacked_length(layout: bytes, size: Size) -> int:
    bits = layout[0] * _SAMPLES_PER_PIXEL[layout[1]]
    length = 0
    for left, top, across, down in _INTERLACED_PASSES if layout[4] else [(0, 0, 1, 1)]:
        if width := len(range(left, size[0], across)):
            length += (1 + (width * bits + 7) // 8) * len(range(top, size[1], down))
    return length


def _decode_deep(data: bytes) -> Samples:
    # Pillow would drop the low byte, and OpenImageIO reads only from files.
    require("av", "Reading a 16-bit PNG")
    import av

    from .video_frames import plane_rows

    decoder = av.CodecContext.create("png", "r")
    decoder.options = {"err_detect": "explode"}
    (frame,) = decoder.decode(av.Packet(data)) + decoder.decode(None)
    channels = _DEEP_CHANNELS[frame.format.name]
    rows = plane_rows(frame.planes[0]).view(">u2")
    samples = rows[:, : frame.width * channels].reshape(frame.height, frame.width, channels)
    rgba = np.full((frame.height, frame.width, 4), 2**16 - 1, np.uint16)
    rgba[..., :3] = samples[..., : 3 if channels > 2 else 1]
    if channels % 2 == 0:
        rgba[..., 3] = samples[..., -1]
    return rgba
