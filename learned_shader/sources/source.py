"""What the render loop needs from a source."""

from __future__ import annotations

from typing import Protocol

import wgpu

from ..checks import Size
from ..parameter import ParameterRange


class Source(Protocol):
    name: str
    digest: str  # SHA-256, in hex
    fixed_state: str
    color_space: str
    default_size: Size
    default_range: ParameterRange
    continuous: bool  # it has values between pixel centres, and so honours `jitter`

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        jitter: tuple[float, float] = (0.0, 0.0),
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """Records commands that fill `frame`, which comes from `create_frame`."""
