"""A traced function by itself, called at any points of its region."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import ArgumentError
from ..codegen.expressions import literal
from ..gpu.offscreen import submit
from ..gpu.textures import blank_frame, read_texture
from ..signature.points import Scatter, uploaded
from ..signature.uniforms import Uniform
from ..sources.buffers import PICTURE
from ..sources.fragment import Call, Stage, point_codes
from ..sources.function import padded
from ..sources.passes import surfaces_for
from ..sources.tracing.site import Site
from ..sources.wgsl.uniforms import built
from .region import Held

_ROW = 256
_MOST_UNLIKE = 0.02  # of the traced calls, that may give something else when they are made again


class Function:
    def __init__(
        self, device: wgpu.GPUDevice, site: Site, ranges: Sequence[Uniform], held: Held, size: Size
    ) -> None:
        """`size` is the picture's."""
        assert site.result
        self._device, self._site, self._size = device, site, size
        self.ranges, self.outputs = ranges, site.result.size
        # As constants they would be folded, and might then round in another way.
        zero = "min(learned_shader_b.x, 0.0)"
        codes = point_codes(ranges) | {k: [f"{literal(n)} + {zero}" for n in v] for k, v in held}
        values = {v.code: built(v.type, codes[k]) for k, v in site.arguments.items() if k in codes}
        passed = ", ".join(values.pop(name, "false") for name, _ in site.parameters)
        call = padded(f"learned_shader_original({passed})", self.outputs)
        program = site.wrapped("alone", stubs_entry=True, variables=values, call=call)
        program = replace(program, points=len(ranges), target=PICTURE)
        self._stage = Stage(device, program)
        self._surfaces = surfaces_for(device, [program], (1, 1))

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        points: Sequence[wgpu.GPUTexture],
    ) -> None:
        prepare = self._stage.prepared(Call(self._size, 0.0, points=points), self._surfaces)
        self._stage.strips.draw(encoder, frame, prepare, None)

    def at(self, arguments: Sequence[Floats]) -> Floats:
        """Each has a row for each call, as the result does."""
        count = len(arguments[0])
        size = _ROW, math.ceil(count / _ROW)
        rows = (np.resize(each, (*size[::-1], each.shape[1])) for each in arguments)
        points, frame = (
            [uploaded(self._device, each, size) for each in rows],
            blank_frame(self._device, size),
        )
        submit(self._device, lambda encoder: self.render(encoder, frame, points))
        return read_texture(self._device, frame).reshape(-1, 4)[:count, : self.outputs]

    def check(self, arguments: Mapping[str, Floats], results: Floats) -> None:
        """Against calls that the shader made."""
        errors = np.abs(self.at([arguments[each.name] for each in self.ranges]) - results).max(1)
        limit = 0.02 * float(np.ptp(np.percentile(results, [1, 99])) or np.abs(results).max())
        if np.mean(~(errors <= limit)) > _MOST_UNLIKE:
            site = self._site
            raise ArgumentError(
                f"{site.file}:{site.place.line}: {site.name} cannot be learned: the same numbers "
                "do not always give the same result. It may read a buffer, an image's mip levels, "
                "or a matrix, array or struct that changes. Pass what changes as an argument."
            )

    def idle(self, arguments: Mapping[str, Floats]) -> set[str]:
        """The uniforms and globals that change nothing, even far past their ranges. Many shaders
        read the frame's number only to keep a compiler from unrolling their loops."""
        given, found = [arguments[each.name] for each in self.ranges], set()
        usual = self.at(given)
        for at, each in enumerate(self.ranges):
            if each.name in self._site.place.arguments:
                continue
            others = (given[at][::-1], 37 * given[at] + 101)
            results = (self.at([*given[:at], own, *given[at + 1 :]]) for own in others)
            if all(np.array_equal(usual, other, equal_nan=True) for other in results):
                found.add(each.name)
        return found

    def is_distance(self) -> bool:
        """Whether it is one number that changes about as fast as its one place does."""
        first = self.ranges[0]
        if self.outputs > 1 or first.type != "float" or first.size < 2:
            return False
        place, *rest = (each[0] for each in Scatter(0).numbers(self.ranges, (_ROW, 1)))
        step = 1e-4 * float(np.subtract(first.high, first.low).max())
        here, *near = (
            self.at([place + way, *rest]) for way in step * np.eye(first.size + 1, first.size, -1)
        )
        slopes = np.linalg.norm(np.hstack(near) - here, axis=1) / step
        low, high = np.percentile(np.nan_to_num(slopes), [25, 75])
        return bool(low > 0.4 and high < min(1.5 * low, 1.5))
