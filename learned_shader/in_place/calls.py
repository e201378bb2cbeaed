"""Draws a shader over its range, and records what one of its functions is called with.

Each pixel gives one of its calls. That call's result is nudged, to see what it does to the pixel.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import wgpu
from tqdm import tqdm

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import ArgumentError, LearnedShaderError
from ..gpu.textures import blank_frame, frame_format, read_texture
from ..sampling.lattice import WHOLE, Jitter, Lattice
from ..sampling.sweep import nth_frame
from ..signature.points import uploaded
from ..signature.signature import Signature
from ..signature.space import ParameterSpace
from ..signature.uniforms import PARAMETER
from ..sources.buffers import PICTURE
from ..sources.fragment import Call, Stage
from ..sources.passes import Run
from ..sources.tracing.site import Site

# Calls from a march fill a volume, so points near them do as well, and fewer are needed.
_MARCHING = 32  # calls a pixel
_CALLS, _MARCHED_CALLS, _FIRST_CALLS = 2**20, 2**18, 2**15
_FIRST_FRAMES, _FRAMES, _FRAMES_WITH_SLIDERS = 64, 128, 1024
_NUDGES = (-7.0, -3.0)  # powers of two, of the spread of the results


@dataclass(frozen=True)
class Calls:
    """Each array has a row for each call that was recorded."""

    arguments: dict[str, Floats]
    counts: Floats  # of the calls in its pixel, which it stands for
    effects: Floats  # the change in the pixel, over that in the result
    per_pixel: float
    checked: tuple[dict[str, Floats], Floats]  # a few of them, with their results


def trace(
    device: wgpu.GPUDevice, site: Site, shown: Signature, space: ParameterSpace, size: Size
) -> Calls:
    """`shown` and `space` are the picture's."""
    tracer = _Tracer(device, site, shown, space, size)
    # A first look shows which numbers change at all, and how large the results are.
    everything = range(1, tracer.numbers + tracer.outputs + 1)
    counts, first, per_pixel = tracer.recorded(0, _FIRST_FRAMES, _FIRST_CALLS, everything, 0.0)
    numbers, results = np.hsplit(first, [tracer.numbers])
    if not len(first):
        raise ArgumentError(
            f"{site.name} is never called with finite numbers in the range, so there is nothing "
            "to trace. Check --range, and the uniforms that switch it on."
        )
    changing = np.flatnonzero(np.ptp(numbers, axis=0) > 0)
    spread = float(np.ptp(np.percentile(results, [2, 98])) or np.abs(results).max() or 1)
    frames = _FRAMES_WITH_SLIDERS if space.uniforms else _FRAMES
    wanted = _MARCHED_CALLS if per_pixel >= _MARCHING else _CALLS
    wanted = min(wanted, 16 * math.prod(size) * (8 if space.uniforms else 1))
    counts, rest, _ = tracer.recorded(_FIRST_FRAMES, frames, wanted, [0, *(changing + 1)], spread)
    columns = [np.broadcast_to(each, len(rest)) for each in numbers[0]]
    for at, column in zip(changing, rest.T[1:], strict=True):
        columns[at] = column
    checked = tracer.named(list(numbers.T)), results
    return Calls(tracer.named(columns), counts, rest[:, 0], per_pixel, checked)


class _Tracer:
    def __init__(
        self,
        device: wgpu.GPUDevice,
        site: Site,
        shown: Signature,
        space: ParameterSpace,
        size: Size,
    ) -> None:
        if frame_format(device) != "rgba32float":
            raise LearnedShaderError(
                "OpenGL's frames are too coarse to trace in. Try another --adapter."
            )
        self._device, self._site, self._space, self._size = device, site, space, size
        codes = [
            code if type.size == 1 else f"{code}[{at}]"
            for code, type in site.arguments.values()
            for at in range(type.size)
        ]
        program = site.wrapped(
            "trace", numbers=codes, is_light=shown.is_light, has_alpha=shown.alpha
        )
        programs = [*site.shader.programs[:-1], replace(program, points=3, target=PICTURE)]
        self._stages, self._runs = [Stage(device, each) for each in programs], dict[Size, Run]()
        assert site.result
        self.numbers, self.outputs = len(codes), site.result.size

    def named(self, columns: Sequence[Floats]) -> dict[str, Floats]:
        rest = iter(columns)
        sizes = {name: each.type.size for name, each in self._site.arguments.items()}
        return {name: np.stack([next(rest) for _ in range(n)], -1) for name, n in sizes.items()}

    def recorded(
        self, first: int, frames: int, pixels: int, wanted: Sequence[int], spread: float
    ) -> tuple[Floats, Floats, float]:
        """The calls' counts, the `wanted` numbers of each, and the mean count over all pixels."""
        if self._stages[1:]:  # Buffers are drawn whole.
            frames = min(max(pixels // math.prod(self._size), 8), frames)
        numbers = tqdm(
            range(first, first + frames), "Tracing", unit="frame", leave=False, disable=None
        )
        rows = np.concatenate(
            [self._frame(n, max(pixels // frames, 16), wanted, spread) for n in numbers]
        )
        kept = rows[(rows[:, 0] > 0) & np.isfinite(rows).all(1)]
        return kept[:, 0], kept[:, 1:], float(np.nan_to_num(rows[:, 0]).mean())

    def _frame(self, number: int, pixels: int, wanted: Sequence[int], spread: float) -> Floats:
        random, frame = np.random.Generator(np.random.PCG64(number)), nth_frame("tuned", number)
        query: Any = self._space.nth(time := self._time(frame.t), number)
        lattice = WHOLE if self._stages[1:] else Lattice.over(self._size, number, pixels)
        jitter = Jitter(*frame.jitter, lattice) if lattice.pitch else Jitter()
        size = jitter.size_for(self._size)
        call = Call.of(size, {PARAMETER: time, **(query if self._space.uniforms else {})}, jitter)

        def drawn(*points: Any) -> Floats:
            if size not in self._runs:
                self._runs[size] = Run(self._device, self._stages, size)
            textures = [uploaded(self._device, np.asarray(each), size) for each in points]
            self._runs[size].draw(
                call._replace(points=textures), picture := blank_frame(self._device, size)
            )
            return read_texture(self._device, picture)

        plain = drawn([-1, 0, 1], [0], [0])
        chance, power, side = random.random((3, *size[::-1]))
        nudge = spread * 2 ** np.interp(power, (0, 1), _NUDGES) * np.sign(side - 0.5)
        chosen = np.dstack([np.floor(chance * plain[..., 3]), nudge])
        parts = np.dstack([drawn(chosen, plain, each) for each in _fours(wanted)])[
            ..., : len(wanted)
        ]
        if wanted[0] == 0:
            parts[..., 0] = np.nan_to_num(parts[..., 0]) / np.maximum(np.abs(nudge), 1e-30)
        rows = np.dstack([plain[..., 3], parts]).reshape(-1, 1 + len(wanted))
        return rows[random.permutation(len(rows))[: 2 * pixels]]

    def _time(self, t: float) -> float:
        span = self._space.span
        return span.from_t(t) if span.moment is None else span.moment


def _fours(numbers: Sequence[int]) -> Iterator[Sequence[int]]:
    return (numbers[at : at + 4] for at in range(0, len(numbers), 4))
