"""Reads a KTX2 file's header. Khronos's own library is not to be had from pip."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import zstandard

from ..base.errors import LearnedShaderError
from .colors import Colors
from .dds import layout_warnings
from .formats import KTX2_SIGNATURE
from .pixels import Header, Samples, to_rgba, unpremultiply
from .texels import Texels

# After the signature: the format, the sides, layers and faces, the compression, where the colours
# and the keys are described, and where the largest level lies.
_HEADER = struct.Struct("<12sI4x5I4xII4x2I16x2Q8x")
_ZSTD, _ZLIB = 2, 3
_LINEAR, _PREMULTIPLIED = 1, 1
_HDR_TRANSFERS = (8, 9, 10, 11, 19)  # HLG and PQ
_WIDE_PRIMARIES = {
    4: "BT.2020",
    5: "CIE XYZ",
    6: "ACES",
    7: "ACEScc",
    8: "NTSC",
    10: "Display P3",
    11: "Adobe RGB",
}
_MOST_KEY_BYTES = 2**20
_ASTC = "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12"


def _vulkan_formats() -> Iterator[tuple[int, Texels]]:
    """Whole numbers read as normalized ones."""
    packed = "a4b4g4r4 a4r4g4b4 b5g6r5 r5g6b5 a1b5g5r5 a1r5g5b5 b5g5r5a1"
    yield from enumerate(map(Texels, packed.split()), 2)
    pair = ["unorm", "snorm"] * 3
    for first, layouts, kinds in (
        (9, "r8 r8g8 r8g8b8 b8g8r8 r8g8b8a8 b8g8r8a8 r8g8b8a8", [*pair, "unorm"]),
        (58, "b10g10r10a2 r10g10b10a2", pair),
        (70, "r16 r16g16 r16g16b16 r16g16b16a16", [*pair, "float"]),
        (98, "r32 r32g32 r32g32b32 r32g32b32a32", ["", "", "float"]),
        (122, "r11g11b10 r9g9b9e5", ["float"]),
        (131, "bc1rgb bc1 bc2 bc3", ["unorm"] * 2),
        (139, "bc4 bc5", pair[:2]),
        (143, "bc6", ["ufloat", "float"]),
        (145, "bc7 etc2 etc2a1 etc2a8", ["unorm"] * 2),
        (153, "eacr eacrg", ["unorm", ""]),
        (157, " ".join(f"astc{sides}" for sides in _ASTC.split()), ["unorm"] * 2),
    ):
        each = (Texels(layout, kind) for layout in layouts.split() for kind in kinds)
        yield from ((number, own) for number, own in enumerate(each, first) if own.numbers)


_FORMATS = dict(_vulkan_formats())


def ktx2_header(path: Path, file: BinaryIO) -> Header:
    """Of the largest mip level. A cube's faces, or a volume's slices, come in a column."""
    magic, format, width, height, depth, layers, faces, packing, colors_at, *places = (
        _HEADER.unpack(file.read(_HEADER.size))
    )
    keys_at, keys_length, start, length = places
    if magic != KTX2_SIGNATURE or faces not in (1, 6):
        raise ValueError("its header is broken")
    if not format or packing not in (0, _ZSTD, _ZLIB):
        raise LearnedShaderError(
            f"{path} is in a Basis Universal format, which cannot be read. Use the picture that it "
            "was made from, or convert it with `ktx transcode --target rgba8`."
        )
    if not (texels := _FORMATS.get(format)):
        raise NotImplementedError(f"Vulkan format {format}")
    file.seek(colors_at + 13)
    primaries, transfer, flags = file.read(3)
    file.seek(keys_at)
    keys = dict(_keys(file.read(min(keys_length, _MOST_KEY_BYTES))))
    size, count = (width, max(height, 1)), faces * max(depth, 1)
    each = texels.nbytes(size)

    def decode() -> Samples:
        if start + length > file.seek(0, 2):
            raise EOFError
        file.seek(start)
        # No more is unpacked than the header has room for.
        if packing == _ZSTD:
            data = (
                zstandard.ZstdDecompressor().stream_reader(file, closefd=False).read(count * each)
            )
        elif packing == _ZLIB:
            data = zlib.decompressobj().decompress(file.read(length), count * each)
        else:
            data = file.read(min(length, count * each))
        parts = [texels.decode(data[at * each : (at + 1) * each], size) for at in range(count)]
        ways = keys.get("KTXorientation", "rd")
        down, across = -1 if "u" in ways else 1, -1 if "l" in ways else 1
        pixels = to_rgba(np.concatenate([part[::down, ::across] for part in parts]))
        if swizzle := keys.get("KTXswizzle"):
            if parts[0].ndim == 2:
                pixels[..., 1:3] = 0
            planes = dict(zip("rgba01", [*np.moveaxis(pixels, -1, 0), 0, 1], strict=True))
            pixels = np.dstack(np.broadcast_arrays(*(planes[name] for name in swizzle[:4])))
        pixels = pixels.astype(np.float32, copy=False)
        if flags & _PREMULTIPLIED:
            unpremultiply(pixels)
        return pixels

    space = "linear" if transfer == _LINEAR else texels.color_space
    gamut = f"{_WIDE_PRIMARIES[primaries]} primaries" if primaries in _WIDE_PRIMARIES else ""
    colors = Colors(space == "linear", gamut, transfer in _HDR_TRANSFERS)
    warnings = layout_warnings(layers, depth)
    return Header((width, count * size[1]), space, 1, decode, colors, warnings=warnings)


def _keys(data: bytes) -> Iterator[tuple[str, str]]:
    at = 0
    while length := int.from_bytes(data[at : at + 4], "little"):
        key, _, value = data[at + 4 : at + 4 + length].decode("latin-1").partition("\0")
        yield key, value.rstrip("\0")
        at += 4 + length + -length % 4
