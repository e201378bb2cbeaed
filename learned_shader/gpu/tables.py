"""Two-dimensional arrays that kernels share. `wgsl/table.wgsl` is the shader side."""

from __future__ import annotations

import numpy as np
import wgpu

from ..model import Floats
from .textures import read_texture

_BUFFER = wgpu.BufferUsage
_TEXTURE = wgpu.TextureUsage


class Table:
    """A storage buffer or, where the driver reads those faster, a storage texture."""

    def __init__(
        self, device: wgpu.GPUDevice, columns: int, rows: int, in_texture: bool, channels: int = 4
    ) -> None:
        """Each entry is a vec4, or with one channel a single number."""
        self._device = device
        self.columns = columns
        self.rows = rows
        self.nbytes = columns * rows * channels * 4
        self.resource: wgpu.GPUBuffer | wgpu.GPUTextureView
        if in_texture:
            self.resource = device.create_texture(
                size=(columns, rows, 1),
                format="rgba"[:channels] + "32float",
                usage=_TEXTURE.STORAGE_BINDING
                | _TEXTURE.TEXTURE_BINDING
                | _TEXTURE.COPY_SRC
                | _TEXTURE.COPY_DST,
            ).create_view()
        else:
            self.resource = device.create_buffer(
                size=self.nbytes,
                usage=_BUFFER.STORAGE | _BUFFER.UNIFORM | _BUFFER.COPY_SRC | _BUFFER.COPY_DST,
            )

    def write(self, values: Floats) -> None:
        data = np.ascontiguousarray(values, np.float32)
        if isinstance(self.resource, wgpu.GPUBuffer):
            self._device.queue.write_buffer(self.resource, 0, data)
        else:
            texture = self.resource.texture
            self._device.queue.write_texture(
                {"texture": texture},
                data,
                {"bytes_per_row": self.nbytes // self.rows},
                texture.size,
            )

    def read(self) -> Floats:
        """Every number, flat. Waits for the work submitted so far."""
        if isinstance(self.resource, wgpu.GPUBuffer):
            return np.frombuffer(self._device.queue.read_buffer(self.resource), np.float32).copy()
        return read_texture(self._device, self.resource.texture).reshape(-1)
