"""What the render loop needs from a source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from .signature import DEFAULT_RANGE, ParameterRange


@dataclass(frozen=True)
class Settings:
    """What `--channel` and `--uniform` give a Shadertoy shader, and how a shader will be drawn."""

    channels: Mapping[int, Path] = field(default_factory=dict)
    uniforms: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # Where these are not the source's defaults, so that the probe can try the same.
    size: Size | None = None
    parameters: Sequence[float] | None = None  # the values, or the ends of their range

    def refuse_for(self, subject: str) -> None:
        if self.channels or self.uniforms:
            raise ArgumentError(
                f"--channel and --uniform are for Shadertoy shaders, and {subject} is not one."
            )


class Source(ABC):
    name: str
    digest: str  # SHA-256, in hex
    fixed_state: str
    color_space = "linear"
    default_size: Size = (960, 540)
    default_range: ParameterRange = DEFAULT_RANGE
    continuous = False  # it has values between pixel centres, and so honours `jitter`
    timed = False  # it draws in a pass, and so honours `timestamp_writes`
    stored = False  # its frames come from files, so it has no drawing time to save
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
