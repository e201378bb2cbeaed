"""A program's textures as standard files. None has a colour space to convert from."""

from __future__ import annotations

import io
import struct
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arrays import rounded_up
from ..base.errors import LearnedShaderError
from ..codegen.mipmaps import BC5, RGBA4, Mipmaps
from ..codegen.textures import Texture
from ..media.formats import KTX2_SIGNATURE

_CHANNEL_IDS, _SIGNED_FLOAT = (0, 1, 2, 15), 0xC0
_HEADER_BYTES, _LEVEL_BYTES = 80, 24


class _Format(NamedTuple):
    vulkan: int
    bits: int  # of a channel, in a texel or a block
    channels: Sequence[int]  # from the lowest bits
    word: int = 1  # the bytes that go together when their order is swapped
    is_float: bool = False
    model: int = 1  # Khronos's number for RGBA, or for a kind of block
    side: int = 1


_FORMATS = {
    "r8unorm": _Format(9, 8, [0]),
    "rg8unorm": _Format(16, 8, [0, 1]),
    "rgba8unorm": _Format(37, 8, [0, 1, 2, 3]),
    "r16float": _Format(76, 16, [0], 2, is_float=True),
    "rg16float": _Format(83, 16, [0, 1], 2, is_float=True),
    "rgba16float": _Format(97, 16, [0, 1, 2, 3], 2, is_float=True),
    RGBA4: _Format(2, 4, [3, 2, 1, 0], 2),
    BC5: _Format(141, 64, [0, 1], model=132, side=4),
}


def ktx2(texture: Texture) -> bytes:
    """Khronos's container, which holds any of them as it is."""
    width, height, depth = texture.size
    return _ktx2(texture.format, (width, height, depth if depth > 1 else 0), [texture.data])


def mipmapped_ktx2(mipmaps: Mipmaps, is_fallback: bool = False) -> bytes:
    if is_fallback:
        levels = [each.tobytes() for each in mipmaps.fallback]
        return _ktx2(mipmaps.fallback_format, (*mipmaps.size, 0), levels)
    return _ktx2(mipmaps.format, (*mipmaps.size, 0), mipmaps.levels)


def _ktx2(format: str, sides: Sequence[int], levels: Sequence[bytes]) -> bytes:
    own = _FORMATS[format]
    flags, ends = 0, struct.pack("<2I", 0, 2 ** min(own.bits, 32) - 1)
    if own.is_float:
        flags, ends = _SIGNED_FLOAT, struct.pack("<2f", -1, 1)
    samples = b"".join(
        struct.pack("<HBB4x", own.bits * at, own.bits - 1, flags | _CHANNEL_IDS[channel]) + ends
        for at, channel in enumerate(own.channels)
    )
    # Version 2 of the basic block, with BT.709's primaries and a linear transfer.
    texel, length, last = own.bits * len(own.channels) // 8, 24 + len(samples), own.side - 1
    block = struct.pack(
        "<I4xHH3Bx2B2xB7x", 4 + length, 2, length, own.model, 1, 1, last, last, texel
    )
    first = _HEADER_BYTES + _LEVEL_BYTES * len(levels)
    rest, entries = bytearray(block + samples), []
    for level in reversed(levels):  # The smallest comes first.
        start = rounded_up(first + len(rest), max(texel, 4))
        rest += bytes(start - first - len(rest)) + level
        entries.append(struct.pack("<3Q", start, len(level), len(level)))
    header = KTX2_SIGNATURE + struct.pack("<9I", own.vulkan, own.word, *sides, 0, 1, len(levels), 0)
    return header + struct.pack("<2I24x", first, 4 + length) + b"".join(entries[::-1]) + rest


def as_image(texture: Texture) -> Texture:
    """A 2D one with the three or four channels that image files have."""
    missing = max(3 - texture.channels, 0)
    return Texture(np.pad(texture.texels, [(0, 0)] * 3 + [(0, missing)]))


def image_file(image: Texture, bottom_up: bool = False) -> tuple[str, bytes]:
    """The extension and the bytes: PNG for eight bits, and otherwise OpenEXR."""
    rows = np.ascontiguousarray(image.texels[0, :: -1 if bottom_up else 1])
    if image.is_bytes:
        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(rows).save(file, "PNG")
        return "png", file.getvalue()
    try:
        import OpenImageIO
    except ImportError:
        raise LearnedShaderError(
            "Grids of 16 bits are written as EXR, which needs the package OpenImageIO. Install "
            "it, or train with grids of 8 bits."
        ) from None
    with tempfile.TemporaryDirectory() as folder:
        path, buffer = Path(folder, "grid.exr"), OpenImageIO.ImageBuf(rows)
        # Otherwise it would record the time, and no two exports would be alike.
        buffer.specmod().attribute("DateTime", "")
        if not buffer.write(str(path), OpenImageIO.HALF):
            raise OSError(buffer.geterror())
        return "exr", path.read_bytes()
