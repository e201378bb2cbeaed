"""A program's float16 textures, which are read through a linear sampler that clamps."""

from __future__ import annotations

from dataclasses import dataclass

import wgpu

from ..base.arrays import Floats
from ..gpu.limits import require


@dataclass(frozen=True)
class Texture:
    texels: Floats  # depth x height x width x channels

    @property
    def size(self) -> tuple[int, ...]:
        return self.texels.shape[2::-1]

    @property
    def channels(self) -> int:
        return int(self.texels.shape[3])

    @property
    def dimensions(self) -> int:
        return 3 if self.size[2] > 1 else 2

    @property
    def format(self) -> str:
        return "rgba"[: self.channels] + "16float"

    @property
    def data(self) -> bytes:
        return self.texels.astype("<f2").tobytes()

    @property
    def scales(self) -> list[float]:
        """Times a coordinate from -1 to 1, plus 0.5, these reach the outermost texels' centres."""
        return [(side - 1) / (2 * side) for side in self.size[: self.dimensions]]

    def uploaded(self, device: wgpu.GPUDevice, data: bytes) -> wgpu.GPUTextureView:
        require(device, f"max-texture-dimension-{self.dimensions}d", max(self.size), "a grid")
        texture = device.create_texture(
            size=self.size,
            dimension=f"{self.dimensions}d",
            format=self.format,
            usage="TEXTURE_BINDING|COPY_DST",
        )
        layout = {"bytes_per_row": self.texels[0, 0].nbytes, "rows_per_image": self.size[1]}
        device.queue.write_texture({"texture": texture}, data, layout, self.size)
        return texture.create_view()
