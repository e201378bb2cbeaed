"""Images that a shader samples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import ArgumentError
from .media.images import to_linear

FILTERS = ("mipmap", "linear", "nearest")
WRAPS = {"repeat": "repeat", "clamp": "clamp-to-edge"}
_LARGEST_HALF = 65504.0


@dataclass(frozen=True)
class Sampling:
    """Shadertoy's settings for a channel, with the site's defaults."""

    filter: str = "mipmap"
    wrap: str = "repeat"
    vflip: bool = True  # puts the image's bottom row at v = 0
    srgb: bool = False  # decodes the image to linear


@dataclass(frozen=True)
class Channel:
    name: str
    pixels: Floats  # height x width x 4, top row first
    sampling: Sampling

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    def bindings(self, device: wgpu.GPUDevice) -> tuple[wgpu.GPUTextureView, wgpu.GPUSampler]:
        sampling, limit = self.sampling, device.limits["max-texture-dimension-2d"]
        if max(self.size) > limit:
            raise ArgumentError(f"{self.name} is too large: this adapter allows {limit:,} a side.")
        pixels = np.nan_to_num(self.pixels[::-1] if sampling.vflip else self.pixels)
        is_bytes = np.allclose(np.rint(pixels.clip(0, 1) * 255), pixels * 255, rtol=0, atol=1e-3)
        if sampling.srgb:
            pixels = to_linear(pixels, "srgb")
        # FP16 is the finest format that every device can filter.
        in_half = sampling.srgb or not is_bytes
        levels = list(_mipmaps(pixels)) if sampling.filter == "mipmap" else [pixels]
        texture = device.create_texture(
            size=(*self.size, 1),
            format="rgba16float" if in_half else "rgba8unorm",
            mip_level_count=len(levels),
            usage="TEXTURE_BINDING|COPY_DST",
        )
        for number, level in enumerate(levels):
            if in_half:
                data = level.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16, "C")
            else:
                data = np.rint(level * 255).astype(np.uint8, "C")
            device.queue.write_texture(
                {"texture": texture, "mip_level": number},
                data,
                {"bytes_per_row": data[0].nbytes},
                (level.shape[1], level.shape[0], 1),
            )
        filter = "nearest" if sampling.filter == "nearest" else "linear"
        sampler = device.create_sampler(
            address_mode_u=WRAPS[sampling.wrap],
            address_mode_v=WRAPS[sampling.wrap],
            mag_filter=filter,
            min_filter=filter,
            mipmap_filter="linear" if sampling.filter == "mipmap" else "nearest",
        )
        return texture.create_view(), sampler


def _mipmaps(level: Floats) -> Iterator[Floats]:
    """Each level is a bilinear sampling of the last, as OpenGL drivers make them."""
    yield level
    while max(level.shape[:2]) > 1:
        for _ in range(2):
            count = max(len(level) // 2, 1)
            centres = (np.arange(count) + 0.5) * len(level) / count - 0.5
            above = centres.astype(int)
            below = np.minimum(above + 1, len(level) - 1)
            share = (centres - above).astype(np.float32)[:, None, None]
            level = (level[above] * (1 - share) + level[below] * share).swapaxes(0, 1)
        yield level
