"""What one pass of a shader draws and another reads."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..gpu.templates import bind_group, render
from ..gpu.textures import begin_drawing, frame_format
from .channels import Sampling

FLOAT32 = "rgba32float"
_TEXEL_BYTES = {FLOAT32: 16, "rgba16float": 8, "rgba8unorm": 4}


@dataclass(frozen=True)
class Buffer:
    name: str = ""  # the picture itself has none
    format: str = FLOAT32
    is_cube: bool = False
    persists: bool = False  # from one frame to the next
    # Gives its size from the picture's. It must be possible to pickle it.
    sizing: Callable[[Size], Size] | None = field(default=None, compare=False)

    @property
    def faces(self) -> int:
        return 6 if self.is_cube else 1

    def size_in(self, picture: Size) -> Size:
        return self.sizing(picture) if self.sizing else picture

    def format_on(self, device: wgpu.GPUDevice) -> str:
        return frame_format(device) if self.format == FLOAT32 else self.format


PICTURE = Buffer()


@dataclass(frozen=True)
class BufferChannel:
    """Takes the place of a `Channel`."""

    name: str
    buffer: Buffer
    wanted: Sampling
    can_filter_float32: bool

    extent = None

    @property
    def dimension(self) -> str:
        return "cube" if self.buffer.is_cube else "2d"

    @property
    def is_filterable(self) -> bool:
        return self.can_filter_float32 or self.buffer.format != FLOAT32

    @property
    def is_filtered_in_code(self) -> bool:
        return self.wanted.blends and not self.is_filterable

    @property
    def sampling(self) -> Sampling:
        """Its sampler's settings."""
        if not self.is_filtered_in_code:
            return self.wanted
        filter = "nearestmipmapnearest" if self.wanted.between_levels else "nearest"
        return replace(self.wanted, filter=filter, magnified=None)


class Storage(NamedTuple):
    """What a buffer needs. With two copies, one is read while the other is drawn."""

    buffer: Buffer
    size: Size
    copies: int
    has_mipmaps: bool

    @property
    def nbytes(self) -> int:
        texels = math.prod(self.size) * self.buffer.faces * self.copies
        return texels * _TEXEL_BYTES[self.buffer.format] * (4 if self.has_mipmaps else 3) // 3


class Surface:
    """A buffer's textures, which start at zero."""

    def __init__(self, device: wgpu.GPUDevice, storage: Storage) -> None:
        buffer, size, copies, has_mipmaps = storage
        limit = device.limits["max-texture-dimension-2d"]
        if max(size) > limit:
            raise ArgumentError(
                f"{buffer.name} is {size[0]}x{size[1]}; this adapter allows {limit:,} a side."
            )
        self._device, self.size = device, size
        self._dimension = "cube" if buffer.is_cube else "2d"
        self._textures = [
            device.create_texture(
                size=(*size, buffer.faces),
                format=buffer.format_on(device),
                mip_level_count=max(size).bit_length() if has_mipmaps else 1,
                usage="RENDER_ATTACHMENT|TEXTURE_BINDING",
            )
            for _ in range(copies)
        ]
        self._halving = self._halving_pipeline() if has_mipmaps else None

    def latest(self) -> wgpu.GPUTextureView:
        return self._textures[0].create_view(dimension=self._dimension)

    def target(self, face: int, level: int = 0) -> wgpu.GPUTextureView:
        return self._textures[-1].create_view(
            dimension="2d",
            base_mip_level=level,
            mip_level_count=1,
            base_array_layer=face,
            array_layer_count=1,
        )

    def finish(self) -> None:
        """Makes what was drawn the latest."""
        if self._halving:
            self._draw_mipmaps(self._halving)
        self._textures.reverse()

    def _halving_pipeline(self) -> wgpu.GPURenderPipeline:
        device = self._device
        module = device.create_shader_module(
            code=render("sources/mipmap.wgsl", dimension=self._dimension)
        )
        return device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": self._textures[0].format}]},
        )

    def _draw_mipmaps(self, pipeline: wgpu.GPURenderPipeline) -> None:
        device, texture = self._device, self._textures[-1]
        samplers = [Sampling("linear").sampler(device)] if self._dimension == "cube" else []
        encoder = device.create_command_encoder()
        for level in range(1, texture.mip_level_count):
            larger = texture.create_view(
                dimension=self._dimension, base_mip_level=level - 1, mip_level_count=1
            )
            group = bind_group(device, pipeline.get_bind_group_layout(0), [larger, *samplers])
            for face in range(texture.depth_or_array_layers):
                render_pass = begin_drawing(encoder, self.target(face, level))
                render_pass.set_pipeline(pipeline)
                render_pass.set_bind_group(0, group)
                render_pass.draw(3, 1, 0, face)
                render_pass.end()
        device.queue.submit([encoder.finish()])
