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
from ..checkpoint.checkpoint import Checkpoint
from ..options.table import OPTIONS, Given, Group, in_groups
from ..signature.axis import DEFAULT_RANGE, Axis
from ..signature.signature import Signature
from ..signature.uniforms import PARAMETER, Uniform
from .lattice import CENTRED, Jitter

# A value for the parameter and for each of a source's uniforms, by name.
Values = Mapping[str, Any]

ANY_MOMENT = (0.0, 0.0)  # the range over which a timeless source is learned
LINEAR_LIGHT = "in linear light"  # in the `fixed_state` of a shader that could have been sRGB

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
    any_pictures: bool = False  # a folder need not be a run of frames, as for an upscaler
    # Of the source that a checkpoint was learned from, so that it is opened the same way.
    learned_space: str | None = None
    learned_digest: str | None = None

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
    credit = ""  # what it declares of its authors and its licence
    original: Mapping[str, Any] | None = None  # what an export needs to take its place
    domain_name = "picture"  # its row among the domains, as far as that decides its task
    color_space = "linear"
    default_size: Size = (960, 540)
    default_range: Axis = DEFAULT_RANGE
    uniforms: tuple[Uniform, ...] = ()  # those that `vary` keeps adjustable
    continuous = False  # it has values between pixel centres, and so honours `jitter`
    sparse = False  # it can draw just the pixels of the `lattice` in `jitter`
    timed = False  # it draws in a pass, and so honours `timestamp_writes`
    stored = False  # its frames come from files, so it has no drawing time to save
    assorted = False  # its frames are unrelated pictures, small and quick to draw
    timeless = False  # it takes a parameter, but its picture is known not to depend on it
    # Of an animation: the parameter at which each frame first shows, rising from 0. A frame stays
    # until the next, and the last until the end of `default_range`. Such a source keeps its frames.
    frame_times: Sequence[float] = ()
    files: Sequence[Path] = ()  # all that it has read
    kept_file: Path | None = None  # one of those that an export will write back
    warnings: Sequence[str] = ()  # for the commands to pass on

    @property
    def signature(self) -> Signature:
        span = self.default_range.over(ANY_MOMENT if self.timeless else None, self.name)
        return Signature((span,), color_space=self.color_space, uniforms=self.uniforms)

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Any,
        jitter: tuple[float, float] | Jitter = CENTRED,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """Records commands that fill `frame`, which comes from `create_frame`.

        `values` is a `FrameQuery`, or any mapping. What it does not name is at its default.
        """
        middles = {PARAMETER: self.default_range.from_t(0)}
        defaults = {**middles, **{each.name: each.default for each in self.uniforms}}
        named = values if isinstance(values, Mapping) else {PARAMETER: values}
        for name in named.keys() - defaults.keys():
            raise ArgumentError(f"{self.name} takes {', '.join(defaults)}; not {name!r}.")
        self._render(encoder, frame, {**defaults, **named}, Jitter(*jitter), timestamp_writes)

    def implied(self) -> Given:
        """The options with which it is learned, unless others are given."""
        return {}

    def as_hdr(self) -> Source:
        """In linear light and unclamped, if nothing has yet said what its numbers are."""
        return self

    def inputs(self, values: Any, size: Size) -> dict[str, wgpu.GPUTexture] | None:
        """What a model must be given to draw that frame, beside its parameters."""
        return None

    def render_anew(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: Any,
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
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None: ...


class Retimed(Source):
    """Shows another source's pictures, at other times than their own."""

    def __init__(self, source: Source, span: Axis) -> None:
        self._source, self.default_range = source, span
        self.name, self.digest, self.fixed_state = source.name, source.digest, source.fixed_state
        self.color_space, self.default_size = source.color_space, source.default_size
        self.uniforms, self.files, self.warnings = source.uniforms, source.files, source.warnings
        self.continuous, self.sparse = source.continuous, source.sparse
        self.timed, self.stored, self.credit = source.timed, source.stored, source.credit
        self.original = source.original


class Moment(Retimed):
    """A still. Its span says of when."""

    def __init__(self, source: Source, span: Axis) -> None:
        super().__init__(source, span)
        if not source.timeless:
            self.fixed_state += f"; stopped at {span.moment:.9g}"

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        then = {**values, PARAMETER: self.default_range.moment}
        self._source.render(encoder, frame, then, jitter, timestamp_writes)


def was_learned(saved: Checkpoint[Any], how: str) -> bool:
    """Whether a clause of its source's `fixed_state` started with those words."""
    return f"; {how}" in str(saved.metadata.get("fixedState"))


def frame_at(times: Sequence[float], parameter: float) -> int:
    """The frame that is showing. Before the start that is the first, and after the end the last."""
    return max(bisect_right(times, parameter * (1 + _SLACK)) - 1, 0)
