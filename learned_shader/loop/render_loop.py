"""Renders a source and trains on it, through the public `Trainer` like any other host."""

from __future__ import annotations

import wgpu

from ..checks import Size
from ..errors import ArgumentError, LearnedShaderError
from ..gpu.textures import check_frame_size, create_frame
from ..gpu.timing import PassTimer
from ..sources.source import Source
from ..training.options import Options
from ..training.trainer import Trainer
from .frames import frames_to_keep, nth_frame
from .scored_values import HeldOutFrames

_KEPT_BYTES = 2**29
# In widths of the range from zero. There, float32 still has about 128 values within the range.
_LARGEST_OFFSET = 2**16


class SourceError(LearnedShaderError):
    """The source could not give a frame. Training so far is unharmed."""


class RenderLoop:
    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source,
        size: Size,
        trainer: Trainer,
        options: Options,
        timer: PassTimer | None = None,
    ) -> None:
        check_frame_size(device, size)
        self._device = device
        self._source = source
        self._size = size
        self._trainer = trainer
        self._recipe = options.recipe
        self._timer = timer or PassTimer(device, enabled=False)
        self._range = options.range
        self._held_out = HeldOutFrames(source, options.range, options.holdout)
        low, high = self._range
        if max(abs(low), abs(high)) > _LARGEST_OFFSET * (high - low):
            raise ArgumentError(
                f"A shader's float32 cannot tell apart the values from {low!r} to {high!r}. "
                "Use a range nearer to zero, and add the offset inside the shader."
            )
        self._capacity = min(
            frames_to_keep(options.recipe), max(1, _KEPT_BYTES // (16 * size[0] * size[1]))
        )
        self._rendered: dict[tuple[float, tuple[float, float]], wgpu.GPUTexture] = {}

    def train(self, encoder: wgpu.GPUCommandEncoder, index: int, steps: int) -> None:
        """Records `steps` steps on frame number `index`."""
        texture, parameter, jitter = self.render(encoder, index)
        self._trainer.train(encoder, texture, parameter, steps, jitter=jitter)

    def parameter(self, index: int) -> float:
        return self._held_out.avoid(self._range.from_t(nth_frame(self._recipe, index).t))

    def render(
        self, encoder: wgpu.GPUCommandEncoder, index: int
    ) -> tuple[wgpu.GPUTexture, float, tuple[float, float]]:
        """Frame number `index`, with its parameter and jitter. It is rendered unless still kept."""
        jitter = nth_frame(self._recipe, index).jitter if self._source.continuous else (0.0, 0.0)
        parameter = self.parameter(index)
        frame = (parameter, jitter)
        if frame not in self._rendered:
            if len(self._rendered) < self._capacity:
                texture = create_frame(self._device, self._size)
            else:
                # Frames come round in a cycle, so the newest is the one needed last.
                _, texture = self._rendered.popitem()
            try:
                with self._timer.measure(encoder, "source_ms") as timestamp_writes:
                    self._source.render(encoder, texture, parameter, jitter, timestamp_writes)
            except LearnedShaderError as error:
                raise SourceError(str(error)) from error
            self._rendered[frame] = texture
        return self._rendered[frame], parameter, jitter
