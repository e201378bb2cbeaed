"""Decodes the texel formats of GPUs, as DDS and KTX2 files hold them."""

from __future__ import annotations

import math
import re
import struct
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import texture2ddecoder
from PIL import Image

from ..base.checks import Size
from .packages import require
from .pixels import Samples

_BC6H = {"ufloat": 95, "float": 96}  # as a DDS file numbers them


class Texels(NamedTuple):
    """Channels with their bits, from the lowest, or a kind of block.

    Beside r, g, b and a, a channel may be l for grey, e for a shared exponent, or x for unused.
    """

    layout: str  # such as b5g6r5, bc7 or astc6x5
    numbers: str = "unorm"  # or snorm, float or ufloat

    @property
    def color_space(self) -> str:
        """If its file does not say."""
        return "srgb" if self.numbers == "unorm" else "linear"

    @property
    def _channels(self) -> list[tuple[str, int]]:
        """None if it has blocks."""
        found = re.findall(r"([rgbalex])(\d+)", self.layout)
        is_plain = "".join(map("".join, found)) == self.layout
        return [(name, int(bits)) for name, bits in found] if is_plain else []

    @property
    def _block(self) -> tuple[int, int, int]:
        """Its width, height and bytes."""
        if self._channels:
            return 1, 1, sum(bits for _, bits in self._channels) // 8
        if self.layout.startswith("astc"):
            width, height = map(int, self.layout[4:].split("x"))
            return width, height, 16
        return 4, 4, 8 if self.layout in ("bc1", "bc1rgb", "bc4", "etc2", "etc2a1", "eacr") else 16

    def nbytes(self, size: Size) -> int:
        width, height, each = self._block
        return math.ceil(size[0] / width) * math.ceil(size[1] / height) * each

    def decode(self, data: bytes, size: Size) -> Samples:
        """Signed numbers go from -1 to 1. One channel is grey, and two are red and green."""
        if len(data) < self.nbytes(size):
            raise EOFError
        data = data[: self.nbytes(size)]
        planes = self._plain(data, size) if self._channels else self._blocks(data, size)
        if len(planes) == 1:
            return next(iter(planes.values()))
        zero = np.zeros_like(next(iter(planes.values())))
        names = "l" if "l" in planes else "rgb"
        return np.dstack([planes.get(name, zero) for name in names + "a" * ("a" in planes)])

    def _plain(self, data: bytes, size: Size) -> dict[str, Samples]:
        channels, octets = self._channels, np.frombuffer(data, np.uint8).reshape(*size[::-1], -1)
        if (widths := {bits for _, bits in channels}) in ({8}, {16}, {32}):
            whole = np.moveaxis(octets.view(f"<u{max(widths) // 8}"), -1, 0)
            codes = list(whole)
        else:
            words = np.pad(octets, ((0, 0), (0, 0), (0, 4 - octets.shape[2]))).view("<u4")[..., 0]
            ends = np.cumsum([bits for _, bits in channels]).tolist()
            codes = [
                words >> (end - bits) & (2**bits - 1)
                for (_, bits), end in zip(channels, ends, strict=True)
            ]
        named = {n: (own, bits) for (n, bits), own in zip(channels, codes, strict=True) if n != "x"}
        if "e" in named:
            scale = np.exp2(named.pop("e")[0].astype(np.float32) - 24)
            return {name: own * scale for name, (own, _) in named.items()}
        return {name: self._numbers(own, bits) for name, (own, bits) in named.items()}

    def _numbers(self, codes: Samples, bits: int) -> Samples:
        if self.numbers == "unorm":
            return np.asarray(codes.astype(np.float32) / (2**bits - 1))
        if self.numbers == "snorm":
            signed = codes.astype(np.int32) - (codes.astype(np.int32) >> (bits - 1) << bits)
            return np.asarray(np.maximum(signed.astype(np.float32) / (2 ** (bits - 1) - 1), -1))
        if bits < 16:  # FP16 with no sign, and without its last bits
            codes = (codes << (15 - bits)).astype(np.uint16)
        return np.asarray(codes.view(f"f{codes.itemsize}"), np.float32)

    def _blocks(self, data: bytes, size: Size) -> dict[str, Samples]:
        layout = self.layout
        names = {"bc4": "r", "eacr": "r", "bc5": "rg", "eacrg": "rg"}.get(layout, "rgba")
        if layout == "bc6":
            pixels = _bc6h(data, size, _BC6H[self.numbers])
        elif self.numbers == "snorm":
            pixels = _signed_blocks(data, size, len(names))
        elif layout.startswith("bc"):
            mode = {"r": "L", "rg": "RGB"}.get(names, "RGBA")
            image = Image.frombytes(mode, size, data, "bcn", int(layout[2]), layout[:3].upper())
            pixels = np.atleast_3d(np.asarray(image))
        else:
            sides = self._block[:2] if layout.startswith("astc") else ()
            decode = getattr(texture2ddecoder, f"decode_{'astc' if sides else layout}")
            bgra = np.frombuffer(decode(data, *size, *sides), np.uint8)
            pixels = bgra.reshape(*size[::-1], 4)[..., [2, 1, 0, 3]]
        names = "rgb" if layout == "bc1rgb" else names
        return dict(zip(names, np.moveaxis(pixels, -1, 0), strict=False))


def _signed_blocks(data: bytes, size: Size, channels: int) -> Samples:
    """BC4 or BC5. The libraries give these as bytes, if at all."""
    rows, columns = (math.ceil(side / 4) for side in size[::-1])
    ends = np.frombuffer(data, np.int8).reshape(-1, 8)[:, :2].astype(np.float32)
    first, last = np.hsplit(np.maximum(ends / 127, -1), 2)
    palettes = np.where(
        ends[:, :1] > ends[:, 1:],
        first + (last - first) * np.array([0, 7, 1, 2, 3, 4, 5, 6], np.float32) / 7,
        first + (last - first) * np.array([0, 5, 1, 2, 3, 4, 0, 0], np.float32) / 5,
    )
    palettes[ends[:, 0] <= ends[:, 1], 6:] = -1, 1
    codes = np.frombuffer(data, "<u8")[:, None] >> np.arange(
        16, 64, 3, dtype=np.uint64
    ) & np.uint64(7)
    blocks = np.take_along_axis(palettes, codes.astype(np.uint8), 1)
    pixels = blocks.reshape(rows, columns, channels, 4, 4).transpose(0, 3, 1, 4, 2)
    return pixels.reshape(4 * rows, 4 * columns, channels)[: size[1], : size[0]]


def _bc6h(data: bytes, size: Size, number: int) -> Samples:
    """Only OpenImageIO keeps its range, and that takes nothing but a file."""
    require("OpenImageIO", "Reading BC6H")
    from .oiio import oiio_header

    fields = (b"DDS ", 124, 0x81007, *size[::-1], len(data), 32, 4, b"DX10", 0x1000, number, 3, 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "blocks.dds")
        path.write_bytes(struct.pack("<4s5I52x2I4s20xI16x2I4xI4x", *fields) + data)
        with oiio_header(path, ".dds") as header:
            return header.decode()
