"""Makes a source repeat in time, and checks whether one repeats in space."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.console import note
from ..base.errors import ArgumentError
from ..gpu.offscreen import render_pixels
from ..gpu.textures import record_upload
from .lattice import Jitter
from .options import Given
from .signature import PARAMETER, Axis
from .source import Source, Values, frame_at

DEFAULT_FADE = 0.25

_STEPS = 120  # in a shader's period, when its seam is compared with a usual step
# A seam passes if it is no more than this many usual steps. A shader's two ends are one moment,
# while a clip's are a frame apart.
_SHADER_SEAM, _CLIP_SEAM, _TILE_SEAM = 0.5, 1.5, 2.0
_UNSEEN = 1 / 255  # a difference too small to matter


class Looped(Source):
    """Over the last `fade` of its period L, it goes from the picture at t to that at t - L."""

    def __init__(self, device: wgpu.GPUDevice, source: Source, span: Axis, fade: float) -> None:
        self._device, self._source, self._fade = device, source, fade
        self.default_range = replace(span, repeats=True)
        self.name, self.digest, self.color_space = source.name, source.digest, source.color_space
        self.default_size, self.uniforms = source.default_size, source.uniforms
        self.continuous, self.sparse, self.stored = source.continuous, source.sparse, source.stored
        self.frame_times, self.timed = source.frame_times, source.timed and not fade
        self.fixed_state = source.fixed_state + f"; looped by a fade of {fade:g}" * bool(fade)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        (low, high), time = self.default_range, values[PARAMETER]
        period = high - low
        if not low <= time <= high:
            time = low + (time - low) % period
        progress = 1 - (high - time) / (self._fade * period) if self._fade else 0
        if progress <= 0:
            now = {**values, PARAMETER: time}
            self._source.render(encoder, frame, now, jitter, timestamp_writes)
            return

        def draw(encoder: wgpu.GPUCommandEncoder, own: wgpu.GPUTexture, at: float) -> None:
            self._source.render(encoder, own, {**values, PARAMETER: at}, jitter)

        size = frame.width, frame.height
        late, early = (render_pixels(self._device, draw, size, at) for at in (time, time - period))
        # It starts and ends gently, so that the speed has no jump either.
        share = progress**2 * (3 - 2 * progress)
        with np.errstate(all="ignore"):
            record_upload(self._device, encoder, frame, late + share * (early - late))


def as_asked(
    device: wgpu.GPUDevice, source: Source, size: Size, given: Given
) -> tuple[Source, Axis]:
    """The source and its range, with the options `parameter_range`, `loop`, `fade` and `tile`."""
    span = source.default_range.over(given.get("parameter_range"), source.name)
    if given.get("loop"):
        source = _looped(device, source, size, span, given.get("fade", DEFAULT_FADE))
        span = source.default_range
    elif "fade" in given:
        raise ArgumentError("--fade says how a loop is closed, so it goes with --loop.")
    if given.get("tile"):
        _check_edges(render_pixels(device, source.render, size, span.from_t(0)), source.name)
    return source, span


def _looped(device: wgpu.GPUDevice, source: Source, size: Size, span: Axis, fade: float) -> Source:
    if source.signature.function:
        raise ArgumentError("A function has no time to loop over. Leave out --loop.")
    if span.still:
        raise ArgumentError(f"{source.name} is a still, so it cannot loop. Leave out --loop.")
    if _repeats(device, source, size, span):
        return Looped(device, source, span, 0)
    if source.frame_times and span.high > source.default_range.low:
        # A clip has nothing before its start, and the fade looks back from the loop's.
        earliest = (source.default_range.low + fade * span.high) / (1 + fade)
        span = replace(span, low=max(span.low, earliest))
    note(
        f"{source.name} does not repeat, so the loop from {span.low:g} to {span.high:g} fades into "
        f"its start over the last {fade:.0%}."
    )
    return Looped(device, source, span, fade)


def _repeats(device: wgpu.GPUDevice, source: Source, size: Size, span: Axis) -> bool:
    """A uniform may set the speed, so each is also tried away from its middle."""
    others = ({each.name: each.along(share)} for each in source.uniforms for share in (0.13, 0.91))
    return all(_repeats_at(device, source, size, span, values) for values in ({}, *others))


def _repeats_at(
    device: wgpu.GPUDevice, source: Source, size: Size, span: Axis, values: Values
) -> bool:
    def at(time: float) -> Floats:
        return render_pixels(device, source.render, size, {**values, PARAMETER: time})

    times = source.frame_times
    low, high = span
    step = (high - low) / _STEPS
    limit, second, last_but_one = _SHADER_SEAM, low + step, high - step
    if times:
        # A frame that starts at the very end of the range is never shown.
        first, last = frame_at(times, low), frame_at(times, high - step / 1000)
        limit, high = _CLIP_SEAM, times[last]
        second, last_but_one = times[min(first + 1, last)], times[max(last - 1, first)]
    start, end = at(low), at(high)
    usual = max(_distance(start, at(second)), _distance(end, at(last_but_one)))
    return _distance(start, end) <= limit * usual


def _check_edges(pixels: Floats, name: str) -> None:
    def matches(lines: Floats) -> bool:
        pairs = (lines[:1], lines[1:2]), (lines[-1:], lines[-2:-1])
        usual = max(_distance(*pair) for pair in pairs) if len(lines) > 1 else 0
        return _distance(lines[0], lines[-1]) <= _TILE_SEAM * usual + _UNSEEN

    edges = {"left and right": pixels.swapaxes(0, 1), "top and bottom": pixels}
    if unlike := [which for which, lines in edges.items() if not matches(lines)]:
        note(
            f"Warning: the {' edges, and the '.join(unlike)} edges of {name} do not match. "
            "The tiles will meet, but with a blurred line between them."
        )


def _distance(one: Floats, other: Floats) -> float:
    """Root mean square, over the numbers that are finite."""
    with np.errstate(all="ignore"):
        squares = np.square(one.astype(np.float64) - other)
    return float(np.sqrt(np.where(np.isfinite(squares), squares, 0).mean()))
