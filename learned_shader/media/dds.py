"""Reads a DDS file's header. No one library takes all its formats at their full depth."""

from __future__ import annotations

import math
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL.DdsImagePlugin import DdsImageFile

from ..base.errors import LearnedShaderError
from .pillow import pillow_header
from .pixels import Header, Samples, to_rgba, unpremultiply
from .texels import Texels

# The signature, the height, width and depth, the levels, the pixel format, and what it holds.
_HEADER = struct.Struct("<4s8x2I4x2I48xI4s5I4xI12x")
_DX10 = struct.Struct("<I4x3I")
_HAS_ALPHA, _ONLY_ALPHA, _LETTERS, _PALETTE, _GREY, _SIGNED = 1, 2, 4, 0x20, 0x20000, 0x80000
_CUBE, _VOLUME, _DX10_CUBE, _PREMULTIPLIED = 0x200, 0x200000, 4, 2

# The DXGI numbers of each layout. One with no type, and one of whole numbers, reads as normalized.
_LAYOUTS: dict[str, dict[str, tuple[int, ...]]] = {
    "r32g32b32a32": {"float": (1, 2)},
    "r32g32b32": {"float": (5, 6)},
    "r16g16b16a16": {"float": (10,), "unorm": (9, 11, 12), "snorm": (13, 14)},
    "r32g32": {"float": (15, 16)},
    "r10g10b10a2": {"unorm": (23, 24, 25)},
    "r11g11b10": {"float": (26,)},
    "r8g8b8a8": {"unorm": (27, 28, 29, 30), "snorm": (31, 32)},
    "r16g16": {"float": (34,), "unorm": (33, 35, 36), "snorm": (37, 38)},
    "r32": {"float": (39, 40, 41)},
    "r8g8": {"unorm": (48, 49, 50), "snorm": (51, 52)},
    "r16": {"float": (54,), "unorm": (53, 55, 56, 57), "snorm": (58, 59)},
    "r8": {"unorm": (60, 61, 62), "snorm": (63, 64)},
    "a8": {"unorm": (65,)},
    "r9g9b9e5": {"float": (67,)},
    "bc1": {"unorm": (70, 71, 72)},
    "bc2": {"unorm": (73, 74, 75)},
    "bc3": {"unorm": (76, 77, 78)},
    "bc4": {"unorm": (79, 80), "snorm": (81,)},
    "bc5": {"unorm": (82, 83), "snorm": (84,)},
    "b5g6r5": {"unorm": (85,)},
    "b5g5r5a1": {"unorm": (86,)},
    "b8g8r8a8": {"unorm": (87, 90, 91)},
    "b8g8r8x8": {"unorm": (88, 92, 93)},
    "bc6": {"ufloat": (94, 95), "float": (96,)},
    "bc7": {"unorm": (97, 98, 99)},
    "b4g4r4a4": {"unorm": (115,)},
    "a4b4g4r4": {"unorm": (191,)},
}
_DXGI = {
    number: Texels(layout, kind)
    for layout, kinds in _LAYOUTS.items()
    for kind, numbers in kinds.items()
    for number in numbers
}
# The DXGI number for the four letters of an old header, or for Direct3D 9's number in their place.
_OLD = {b"DXT1": 71, b"DXT2": 74, b"DXT3": 74, b"DXT4": 77, b"DXT5": 77, b"ATI1": 80, b"ATI2": 83}
_OLD |= {b"BC4U": 80, b"BC4S": 81, b"BC5U": 83, b"BC5S": 84}
_OLD |= {
    old.to_bytes(4, "little"): new
    for old, new in {36: 11, 110: 13, 111: 54, 112: 34, 113: 10, 114: 41, 115: 16, 116: 2}.items()
}


def dds_header(path: Path, file: BinaryIO) -> Header:
    """Of the largest mip level. A cube's faces, or a volume's slices, come in a column."""
    magic, height, width, depth, levels, flags, letters, bits, *masks, holds = _HEADER.unpack(
        file.read(_HEADER.size)
    )
    if magic != b"DDS ":
        raise ValueError("its header is broken")
    if flags & _PALETTE:
        file.seek(0)
        return pillow_header(DdsImageFile(file))
    is_cube, layers, is_premultiplied = holds & _CUBE, 1, letters in (b"DXT2", b"DXT4")
    if not flags & _LETTERS:
        texels, name = _masked(flags, bits, masks), f"{bits} bits, with those masks"
    elif letters == b"DX10":
        number, more, layers, alpha = _DX10.unpack(file.read(_DX10.size))
        texels, name = _DXGI.get(number), f"DXGI format {number}"
        is_cube, is_premultiplied = more & _DX10_CUBE, alpha & 7 == _PREMULTIPLIED
    else:
        texels, name = _DXGI.get(_OLD.get(letters, 0)), repr(letters)[1:]
    if not texels:
        raise LearnedShaderError(
            f"{path} is in a DDS format that cannot be read ({name}). Convert it to BC7 or RGBA."
        )
    count, start = 6 if is_cube else max(depth, 1) if holds & _VOLUME else 1, file.tell()
    # Each face has all its levels before the next.
    sizes = [(max(width >> n, 1), max(height >> n, 1)) for n in range(min(max(levels, 1), 32))]
    step = sum(map(texels.nbytes, sizes if is_cube else sizes[:1]))

    def decode() -> Samples:
        parts = []
        for at in range(count):
            file.seek(start + at * step)
            parts.append(texels.decode(file.read(texels.nbytes(sizes[0])), sizes[0]))
        pixels = to_rgba(np.concatenate(parts))
        if is_premultiplied:
            unpremultiply(pixels)
        return pixels

    warnings = layout_warnings(layers, 1 if is_cube else count)
    return Header((width, count * height), texels.color_space, 1, decode, warnings=warnings)


def layout_warnings(layers: int, slices: int) -> tuple[str, ...]:
    said = {
        f"is an array of {layers:,} textures, and only the first is read.": layers > 1,
        f"is a volume, and is read with its {slices:,} slices in a column.": slices > 1,
    }
    return tuple(filter(said.get, said))


def _masked(flags: int, bits: int, masks: list[int]) -> Texels | None:
    """From the masks of red, green, blue and alpha in an old header."""
    if bits not in (8, 16, 24, 32):
        return None
    if flags & _GREY and bits == 8 and masks[3] == 0xFF00:
        bits = 16  # as some writers have grey and alpha
    if bits == 32 and masks[:3] in ([0x3FF00000, 0xFFC00, 0x3FF], [0x3FF, 0xFFC00, 0x3FF00000]):
        masks = [*masks[2::-1], masks[3]]  # D3DX wrote these the wrong way round, and all follow it
    named = dict(zip("lxxa" if flags & _GREY else "rgba", masks, strict=True))
    if not flags & (_HAS_ALPHA | _ONLY_ALPHA | _SIGNED):
        del named["a"]
    if flags & _GREY and not named["l"]:
        named["l"] = 2**bits - 1 & ~named.get("a", 0)
    layout, done = "", 0
    for name, mask in sorted(named.items(), key=lambda pair: pair[1]):
        if not mask or name == "x":
            continue
        low, width = int(math.log2(mask & -mask)), mask.bit_count()
        if low < done or mask != 2**width - 1 << low:
            return None
        layout, done = (
            layout + (f"x{low - done}" if low > done else "") + f"{name}{width}",
            low + width,
        )
    if not 0 < done <= bits:
        return None
    layout += f"x{bits - done}" if done < bits else ""
    # 32 bits of red can only be a float.
    return Texels(layout, "snorm" if flags & _SIGNED else "float" if layout == "r32" else "unorm")
