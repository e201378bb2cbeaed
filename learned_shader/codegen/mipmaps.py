"""A program's textures that have mip levels, and are read through a trilinear sampler that repeats.

Their values are kept as block compression has them: level after level, in blocks of 4 x 4 texels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.checks import Size
from .textures import TexelCodec

SIDE = 4  # of a block
BLOCK_COMPRESSION = "texture-compression-bc"  # the device feature
BC5, RGBA4 = "bc5-rg-unorm", "rgba4unorm"
_NIBBLES = np.array([12, 8, 4, 0], np.uint16)


def level_sizes(size: Size) -> list[Size]:
    """As every graphics API has them, down to one texel."""
    width, height = size
    return [(max(width >> n, 1), max(height >> n, 1)) for n in range(max(size).bit_length())]


def block_counts(size: Size) -> Size:
    return math.ceil(size[0] / SIDE), math.ceil(size[1] / SIDE)


def first_blocks(size: Size) -> list[int]:
    """Of each level, and then the count of all."""
    return list(accumulate((math.prod(block_counts(s)) for s in level_sizes(size)), initial=0))


def as_levels(size: Size, blocks: NDArray[Any]) -> list[NDArray[Any]]:
    """Each is height x width x channels."""
    levels = []
    for (width, height), own in zip(level_sizes(size), _split(size, blocks), strict=True):
        across, down = block_counts((width, height))
        rows = own.reshape(down, across, SIDE, SIDE, -1).swapaxes(1, 2)
        levels.append(rows.reshape(down * SIDE, across * SIDE, -1)[:height, :width])
    return levels


def _split(size: Size, blocks: NDArray[Any]) -> list[NDArray[Any]]:
    return np.split(blocks, first_blocks(size)[1:-1])


@dataclass(frozen=True)
class Mipmaps:
    format: str  # BC5 or RGBA4
    size: Size
    codec: TexelCodec
    values: Floats  # blocks x 16 x channels

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])

    @property
    def levels(self) -> list[bytes]:
        """A texel of RGBA4 is a little-endian number of 16 bits, with red at the top."""
        if self.format == BC5:
            return list(map(self.codec.pack, _split(self.size, self.values)))
        return [((each >> 4) << _NIBBLES).sum(-1).astype("<u2").tobytes() for each in self.fallback]

    @property
    def nbytes(self) -> int:
        return self.values.size // 2 if self.format == BC5 else self.fallback_bytes // 2

    @property
    def fallback(self) -> list[NDArray[np.uint8]]:
        """The levels in eight bits, for a host that lacks the format."""
        return as_levels(self.size, self.codec.texels(self.values))

    @property
    def fallback_bytes(self) -> int:
        return self.channels * sum(map(math.prod, level_sizes(self.size)))

    @property
    def fallback_format(self) -> str:
        return "rgba"[: self.channels] + "8unorm"

    def uploaded(self, device: wgpu.GPUDevice) -> wgpu.GPUTextureView:
        if self.format == BC5 and BLOCK_COMPRESSION in device.features:
            counts = map(block_counts, level_sizes(self.size))
            blocks = [
                np.frombuffer(data, np.uint8).reshape(down, across, -1)
                for data, (across, down) in zip(self.levels, counts, strict=True)
            ]
            return uploaded_levels(device, self.format, blocks, SIDE)
        return uploaded_levels(device, self.fallback_format, self.fallback)


def uploaded_levels(
    device: wgpu.GPUDevice, format: str, levels: Sequence[NDArray[Any]], side: int = 1
) -> wgpu.GPUTextureView:
    """Each level has rows and columns of blocks with that `side`."""
    sizes = [(side * each.shape[1], side * each.shape[0], 1) for each in levels]
    texture = device.create_texture(
        size=sizes[0], format=format, mip_level_count=len(levels), usage="TEXTURE_BINDING|COPY_DST"
    )
    for number, (level, size) in enumerate(zip(levels, sizes, strict=True)):
        place, layout = {"texture": texture, "mip_level": number}, level[0].nbytes
        device.queue.write_texture(place, level.tobytes(), {"bytes_per_row": layout}, size)
    return texture.create_view()


def repeating_sampler(device: wgpu.GPUDevice) -> wgpu.GPUSampler:
    filters = dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear")
    return device.create_sampler(address_mode_u="repeat", address_mode_v="repeat", **filters)
