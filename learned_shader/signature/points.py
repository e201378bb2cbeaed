"""The points at which a function is evaluated. A frame has one for each pixel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from .uniforms import Setting, Uniform

# Training's shares reach this far past each end and are clipped, so that the ends have samples.
MARGIN = 0.03


@dataclass(frozen=True)
class Scatter:
    """Random points, all over the ranges of the arguments that are not `held`."""

    seed: int
    held: Setting = field(default_factory=Setting)
    margin: float = 0.0

    def numbers(self, arguments: Sequence[Uniform], size: Size) -> Iterator[Floats]:
        random = np.random.Generator(np.random.PCG64(self.seed))
        for each in arguments:
            shares = random.random((size[1], size[0], len(each.controls)), np.float32)
            shares = (shares * (1 + 2 * self.margin) - self.margin).clip(0, 1)
            held = self.held.get(each.name)
            yield each.numbers(each.spread(shares)) if held is None else np.atleast_1d(held)


@dataclass(frozen=True)
class Slice:
    """The controls numbered in `plane` go to the right and upwards. The rest are as in `held`."""

    held: Setting = field(default_factory=Setting)
    plane: tuple[int, ...] = (0, 1)

    def numbers(self, arguments: Sequence[Uniform], size: Size) -> Iterator[Floats]:
        x, y = np.meshgrid(*((np.arange(side) + 0.5) / side for side in size))
        across, number = dict(zip(self.plane, (x, 1 - y), strict=False)), 0
        for each in arguments:
            start = each.positions(np.atleast_1d(self.held.get(each.name, each.default)))
            positions = np.tile(start, (*x.shape, 1))
            for at, control in enumerate(each.controls):
                if (share := across.get(number + at)) is not None:
                    positions[..., at] = control.low + share * (control.high - control.low)
            number += len(each.controls)
            yield each.numbers(positions)


Points = Scatter | Slice


class PointTextures:
    """Call `of` for a texture with each argument's values, by its name. It keeps the last few."""

    def __init__(self, device: wgpu.GPUDevice, arguments: Sequence[Uniform]) -> None:
        @lru_cache(2)
        def of(points: Points, size: Size) -> dict[str, wgpu.GPUTexture]:
            named = zip(arguments, points.numbers(arguments, size), strict=True)
            return {each.name: uploaded(device, numbers, size) for each, numbers in named}

        self.of = of


def uploaded(device: wgpu.GPUDevice, numbers: Floats, size: Size) -> wgpu.GPUTexture:
    texels = np.zeros((size[1], size[0], 4), np.float32)
    texels[..., : numbers.shape[-1]] = numbers
    texture = device.create_texture(
        size=(*size, 1), format="rgba32float", usage="TEXTURE_BINDING|COPY_DST"
    )
    layout = {"bytes_per_row": texels[0].nbytes}
    device.queue.write_texture({"texture": texture}, texels, layout, texture.size)
    return texture
