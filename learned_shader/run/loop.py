"""Renders a source and trains on it, through the public `Trainer` like any other host."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError, LearnedShaderError
from ..core.learner import Learner
from ..core.metrics import Metrics, Report
from ..core.scored_values import HeldOutFrames
from ..core.signature import ParameterRange
from ..core.source import Source
from ..core.sweep import frames_to_keep, nth_frame, steps_per_frame
from ..gpu.textures import check_frame_size, create_frame
from ..gpu.timing import PassTimer
from ..mlp.options import Options, RunOptions
from ..mlp.trainer import Trainer
from .evaluation import render_pixels, score_source
from .figures import comparison_png

_KEPT_BYTES = 2**29
# In widths of the range from zero. There, float32 still has about 128 values within the range.
_LARGEST_OFFSET = 2**16


class SourceError(LearnedShaderError):
    """The source could not give a frame. Training so far is unharmed."""


class Loop(ABC):
    """Chooses frames and renders them. A subclass shows them to its kind of trainer."""

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source,
        size: Size,
        trainer: Learner,
        options: RunOptions,
        span: ParameterRange,
        recipe: str,
        timer: PassTimer | None,
    ) -> None:
        check_frame_size(device, size)
        self.device = device
        self.source = source
        self.size = size
        self.trainer = trainer
        self.options = options
        self._recipe = recipe
        self._timer = timer or PassTimer(device, enabled=False)
        self.range = span
        self._held_out = HeldOutFrames(source, span, options.holdout)
        low, high = self.range
        if max(abs(low), abs(high)) > _LARGEST_OFFSET * (high - low):
            raise ArgumentError(
                f"A shader's float32 cannot tell apart the values from {low!r} to {high!r}. "
                "Use a range nearer to zero, and add the offset inside the shader."
            )
        self._capacity = min(
            frames_to_keep(recipe), max(1, _KEPT_BYTES // (16 * size[0] * size[1]))
        )
        self._rendered: dict[tuple[float, tuple[float, float]], wgpu.GPUTexture] = {}

    @abstractmethod
    def train(self, encoder: wgpu.GPUCommandEncoder, index: int, steps: int) -> None:
        """Records `steps` steps on frame number `index`."""

    @abstractmethod
    def steps_per_frame(self, total_steps: int) -> int: ...

    @abstractmethod
    def metrics(self, texture: wgpu.GPUTexture, parameter: float) -> Metrics: ...

    @abstractmethod
    def comparison(self, parameter: float) -> bytes:
        """A PNG of the source beside what has been learned."""

    def score(self, parameters: Sequence[float]) -> Report:
        return score_source(
            self.device, self.source, self.size, parameters, self.metrics, self._held_out
        )

    def parameter(self, index: int) -> float:
        return self._held_out.avoid(self.range.from_t(nth_frame(self._recipe, index).t))

    def render(
        self, encoder: wgpu.GPUCommandEncoder, index: int
    ) -> tuple[wgpu.GPUTexture, float, tuple[float, float]]:
        """Frame number `index`, with its parameter and jitter. It is rendered unless still kept."""
        jitter = nth_frame(self._recipe, index).jitter if self.source.continuous else (0.0, 0.0)
        parameter = self.parameter(index)
        frame = (parameter, jitter)
        if frame not in self._rendered:
            if len(self._rendered) < self._capacity:
                texture = create_frame(self.device, self.size)
            else:
                # Frames come round in a cycle, so the newest is the one needed last.
                _, texture = self._rendered.popitem()
            try:
                with self._timer.measure(encoder, "source_ms") as timestamp_writes:
                    self.source.render(encoder, texture, parameter, jitter, timestamp_writes)
            except LearnedShaderError as error:
                raise SourceError(str(error)) from error
            self._rendered[frame] = texture
        return self._rendered[frame], parameter, jitter


class RenderLoop(Loop):
    trainer: Trainer
    options: Options

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source,
        size: Size,
        trainer: Trainer,
        options: Options,
        timer: PassTimer | None = None,
    ) -> None:
        super().__init__(
            device, source, size, trainer, options, options.range, options.recipe, timer
        )

    def train(self, encoder: wgpu.GPUCommandEncoder, index: int, steps: int) -> None:
        texture, parameter, jitter = self.render(encoder, index)
        self.trainer.train(encoder, texture, parameter, steps, jitter=jitter)

    def steps_per_frame(self, total_steps: int) -> int:
        return steps_per_frame(self.options, total_steps, self.size)

    def metrics(self, texture: wgpu.GPUTexture, parameter: float) -> Metrics:
        return self.trainer.metrics(texture, parameter)

    def comparison(self, parameter: float) -> bytes:
        source, learned = (
            render_pixels(self.device, draw, self.size, parameter)
            for draw in (self.source.render, self.trainer.freeze().evaluate)
        )
        return comparison_png(source, learned, self.options.color_space)
