"""What the render loop needs from a source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import wgpu

from ..checks import Size
from ..parameter import DEFAULT_RANGE, ParameterRange


class Source(ABC):
    name: str
    digest: str  # SHA-256, in hex
    fixed_state: str
    color_space = "linear"
    default_size: Size = (960, 540)
    default_range: ParameterRange = DEFAULT_RANGE
    continuous = False  # it has values between pixel centres, and so honours `jitter`
    still = False  # it ignores the parameter
    # Of an animation: the parameter at which each frame first shows, rising from 0. A frame stays
    # until the next, and the last until the end of `default_range`.
    frame_times: Sequence[float] = ()
    warnings: Sequence[str] = ()  # for the commands to pass on

    @abstractmethod
    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        jitter: tuple[float, float] = (0.0, 0.0),
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """Records commands that fill `frame`, which comes from `create_frame`."""
