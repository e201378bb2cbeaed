"""One function of a shader file, as a source. Each pixel of a frame is a call of it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import LearnedShaderError
from ..gpu.offscreen import render_pixels
from ..sampling.lattice import CENTRED, Jitter
from ..sampling.source import Source, Values
from ..signature.axis import STILL
from ..signature.domains.arguments import Arguments
from ..signature.points import Points, PointTextures, Scatter, Slice
from ..signature.signature import Signature
from ..signature.uniforms import Setting, Uniform
from .fragment import Call, Program, Stage

_MEASURED_SIZE = (128, 128)
_OUTLIERS = 0.1  # percent, at each end, that may lie outside the range of the results

# What a function can take and give, for the messages that refuse any other.
PURE = "To be learned, a function takes numbers or vectors, and returns a float or a vector."


class FunctionSource(Source):
    default_size, default_range = (512, 512), STILL
    timed = True

    def __init__(
        self, device: wgpu.GPUDevice, program: Program, signature: Signature, file_name: str
    ) -> None:
        self._device, self._stage, self._signature = device, Stage(device, program), signature
        self._textures = PointTextures(device, signature.domain.arguments)
        self.name = f"{signature.source_options['function']} of {file_name}"
        self.fixed_state = f"The function {self.name}"

    @cached_property
    def signature(self) -> Signature:
        frame = render_pixels(self._device, self.render, _MEASURED_SIZE, Scatter(0))
        results = frame[..., : self._signature.outputs]
        if not np.isfinite(results).all(-1).any():
            raise LearnedShaderError(
                f"{self.name} is NaN or infinite at all of {results[..., 0].size:,} random points. "
                "Check the ranges of its arguments, and the uniforms that it reads."
            )
        return replace(self._signature, results=range_of(results))

    def inputs(self, values: Any, size: Size) -> dict[str, wgpu.GPUTexture]:
        if not isinstance(values, Points):
            values = Slice(Setting(values if isinstance(values, Mapping) else {}))
        return self._textures.of(values, size)

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Any,
        jitter: tuple[float, float] | Jitter = CENTRED,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        points = self.inputs(values, (frame.width, frame.height))
        self._render(encoder, frame, points, CENTRED, timestamp_writes)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        call = Call(Source.default_size, 0.0, points=tuple(values.values()))
        self._stage.strips.draw(encoder, frame, self._stage.prepared(call), timestamp_writes)


def function_signature(name: str, arguments: Sequence[Uniform], outputs: int) -> Signature:
    return Signature((STILL,), Arguments(name, tuple(arguments)), outputs)


def padded(call: str, outputs: int) -> str:
    """The arguments that make a result into a vector of four, with an alpha of 1."""
    return ", ".join([call, *("0.0", "0.0", "0.0", "1.0")[outputs:]])


def range_of(results: Floats) -> tuple[float, float]:
    """Round numbers, so that another driver's last bits do not change the model."""
    results = results[np.isfinite(results)]
    low, high = np.percentile(np.asarray(results, np.float64), [_OUTLIERS, 100 - _OUTLIERS])
    if low == high:
        low, high = float(results.min(initial=0)), float(results.max(initial=0))
    low = 0.0 if 0 <= low <= high / 2 else low
    step = 2.0 ** math.ceil(math.log2(max(high - low, 1e-30) / 4)) if high > low else 1.0
    start = math.floor(low / step) * step
    return start, max(math.ceil(high / step) * step, start + step)
