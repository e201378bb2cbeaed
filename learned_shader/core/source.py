"""What the render loop needs from a source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from .options import OPTIONS, Given, Group, in_groups
from .signature import DEFAULT_RANGE, PARAMETER, Axis, Signature

# A value for each of a source's axes, by name.
Values = Mapping[str, float]

# A time that was added up, or held in float32, may fall short of a frame's start by this share.
_SLACK = 2**-22


@dataclass(frozen=True)
class Settings:
    """The source options that were given, and how the source will be drawn."""

    options: Given = field(default_factory=dict)
    # Where these are not the source's defaults, so that the probe can try the same.
    size: Size | None = None
    parameters: Sequence[float] | None = None  # the values, or the ends of their range
    revisits: bool = False  # the frames of the range are wanted many times, and in any order
    alpha: str = "mask"  # how it will be learned

    @classmethod
    def of(cls, given: Given) -> Settings:
        options = {name: value for name, value in in_groups(given, Group.SOURCE).items() if value}
        alpha = given.get("alpha") or "mask"
        return cls(options, given.get("size"), given.get("parameter_range"), alpha=alpha)

    def __getitem__(self, name: str) -> Any:
        return self.options.get(name, OPTIONS[name].default)

    @property
    def files(self) -> list[Path]:
        """Those that the options name."""
        named = self.options.items()
        return [path for name, value in named for path in OPTIONS[name].type.files(value)]


class Source(ABC):
    name: str
    digest: str  # SHA-256, in hex
    fixed_state: str
    color_space = "linear"
    default_size: Size = (960, 540)
    default_range: Axis = DEFAULT_RANGE
    other_axes: tuple[Axis, ...] = ()  # any values that it takes beside the parameter
    continuous = False  # it has values between pixel centres, and so honours `jitter`
    timed = False  # it draws in a pass, and so honours `timestamp_writes`
    stored = False  # its frames come from files, so it has no drawing time to save
    # Of an animation: the parameter at which each frame first shows, rising from 0. A frame stays
    # until the next, and the last until the end of `default_range`. Such a source keeps its frames.
    frame_times: Sequence[float] = ()
    files: Sequence[Path] = ()  # any that it has read, if they are more than the one named
    warnings: Sequence[str] = ()  # for the commands to pass on

    @property
    def signature(self) -> Signature:
        return Signature((self.default_range, *self.other_axes), color_space=self.color_space)

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: float | Values,
        jitter: tuple[float, float] = (0.0, 0.0),
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """Records commands that fill `frame`, which comes from `create_frame`.

        A bare number is the parameter. An axis that is not named is at the middle of its range.
        """
        middles = {axis.name: axis.from_t(0) for axis in (self.default_range, *self.other_axes)}
        named = values if isinstance(values, Mapping) else {PARAMETER: values}
        for name in named.keys() - middles.keys():
            raise ArgumentError(f"{self.name} takes {', '.join(middles)}; not {name!r}.")
        self._render(encoder, frame, {**middles, **named}, jitter, timestamp_writes)

    def render_anew(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        """For timing. It does a frame's whole work, even where `render` would give a kept one."""
        self.render(encoder, frame, parameter, timestamp_writes=timestamp_writes)

    @abstractmethod
    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: tuple[float, float],
        timestamp_writes: dict[str, object] | None,
    ) -> None: ...


def frame_at(times: Sequence[float], parameter: float) -> int:
    """The frame that is showing. Before the start that is the first, and after the end the last."""
    return max(bisect_right(times, parameter * (1 + _SLACK)) - 1, 0)
