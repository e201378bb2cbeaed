"""Runs a source's full-screen shader."""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.checks import Size
from ..codegen.expressions import literal
from ..codegen.textures import Texture
from ..gpu.templates import bind_group, render, uniform_buffer
from ..sampling.lattice import CENTRED, Jitter
from ..sampling.source import Source, Values
from ..signature.uniforms import PARAMETER, Uniform
from .buffers import PICTURE, Buffer, BufferChannel, Surface
from .channels import Channel
from .strips import Prepare, Strips

# Every component of a pixel whose loops the driver ended early, when `test_passes` asks.
CUT_SHORT = -54336.0  # exact in FP16


@dataclass(frozen=True)
class Program:
    """WGSL that defines `learned_shader_source`, as `wgsl/sources/source.wgsl` wants it."""

    code: str
    channels: Sequence[Channel | BufferChannel] = ()  # a texture and a sampler each, from binding 1
    tables: NDArray[np.uint32] | None = None  # rows x columns x 4, bound after the channels
    target: Buffer = PICTURE
    uniforms: Sequence[Uniform] = ()  # that each call sets; `varied_codes` reads them
    grids: Sequence[
        Sequence[Texture]
    ] = ()  # of learned functions: each a group, from 1, as `emit` has it
    points: int = 0  # a function's textures of arguments, bound last; `point_codes` reads them

    @property
    def buffers(self) -> list[BufferChannel]:
        return [channel for channel in self.channels if isinstance(channel, BufferChannel)]


class Call(NamedTuple):
    """Asks for the part at `offset` of a picture of `size`."""

    size: Size
    parameter: float
    offset: tuple[float, float] = (0.0, 0.0)
    test_passes: int = 0
    values: Values | None = None  # of the program's uniforms, unless they are at their defaults
    pitch: int = 2  # as a lattice's
    points: Sequence[wgpu.GPUTexture] = ()
    picture: Size | None = None  # the size of the final one, if this is for a buffer

    @classmethod
    def of(cls, size: Size, values: Values, jitter: Jitter = CENTRED) -> Call:
        """For a frame of `size`."""
        whole, (x, y), pitch = jitter.lattice if jitter.lattice.pitch else (size, (0, 0), 2)
        return cls(whole, values[PARAMETER], (x + jitter.x, y + jitter.y), 0, values, pitch)


def varied_codes(uniforms: Sequence[Uniform]) -> dict[str, list[str]]:
    """WGSL for each component of each, as a float."""
    numbers = (f"learned_shader_varied[{at // 4}][{at % 4}]" for at in itertools.count())
    return {
        each.name: [
            next(numbers) if at in each.varying else literal(each.low[at])
            for at in range(each.size)
        ]
        for each in uniforms
    }


def point_codes(arguments: Sequence[Uniform]) -> dict[str, list[str]]:
    """The same for a function's arguments."""
    return {
        each.name: [f"learned_shader_point[{number}][{at}]" for at in range(each.size)]
        for number, each in enumerate(arguments)
    }


class Stage:
    """A program that is ready to draw. `discard` leaves zero, unless its target persists."""

    def __init__(self, device: wgpu.GPUDevice, program: Program) -> None:
        self._device, self.program = device, program
        self.strips = Strips(device, None if program.target.persists else (0, 0, 0, 0))
        self._vectors = math.ceil(sum(len(each.varying) for each in program.uniforms) / 4)
        code = program.code + render(
            "sources/source.wgsl",
            cut_short=CUT_SHORT,
            vectors=self._vectors,
            takes_picture="var<private> learned_shader_picture" in program.code,
            points=program.points,
            first_point=1 + 2 * len(program.channels) + (program.tables is not None),
        )
        module = device.create_shader_module(code=code)
        # Spelt out, so that a shader which wants other bindings is refused here and not in a frame.
        kinds: list[dict[str, object]] = []
        self._resources: list[wgpu.GPUTextureView | wgpu.GPUSampler | Buffer] = []
        for channel in program.channels:
            floats = "float" if channel.is_filterable else "unfilterable-float"
            kinds.append({"texture": {"sample_type": floats, "view_dimension": channel.dimension}})
            kinds.append({"sampler": {} if channel.is_filterable else {"type": "non-filtering"}})
            image = channel.view(device) if isinstance(channel, Channel) else channel.buffer
            self._resources += [image, channel.sampling.sampler(device)]
        if program.tables is not None:
            kinds.append({"texture": {"sample_type": "uint"}})
            self._resources.append(_table_view(device, program.tables))
        kinds += [{"texture": {"sample_type": "unfilterable-float"}}] * program.points
        self._layout = device.create_bind_group_layout(
            entries=[
                {"binding": 0, "visibility": "VERTEX", "buffer": {"type": "uniform"}},
                *(
                    {"binding": binding, "visibility": "FRAGMENT", **kind}
                    for binding, kind in enumerate(kinds, 1)
                ),
            ]
        )
        self._grids = [_grid_group(device, each) for each in program.grids]
        layouts = [self._layout, *(layout for layout, _ in self._grids)]
        self._pipeline = device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=layouts),
            vertex={"module": module, "entry_point": "learned_shader_vertex"},
            fragment={
                "module": module,
                "entry_point": "learned_shader_fragment",
                "targets": [{"format": program.target.format_on(device)}],
            },
        )

    def prepared(self, call: Call, surfaces: Mapping[Buffer, Surface] | None = None) -> Prepare:
        given, numbers = call.values or {}, [0.0] * 4 * self._vectors
        varied = [
            np.atleast_1d(given.get(each.name, each.default))[at]
            for each in self.program.uniforms
            for at in each.varying
        ]
        numbers[: len(varied)] = varied
        own = (*call.size, *call.offset, call.parameter, call.test_passes, call.pitch)
        values = struct.pack(f"7f4x2f8x{len(numbers)}f", *own, *call.picture or call.size, *numbers)
        images = (
            (surfaces or {})[each].latest() if isinstance(each, Buffer) else each
            for each in self._resources
        )
        resources = [uniform_buffer(self._device, values), *images]
        resources += [texture.create_view() for texture in call.points[: self.program.points]]
        group = bind_group(self._device, self._layout, resources)

        def prepare(render_pass: wgpu.GPURenderPassEncoder) -> None:
            render_pass.set_pipeline(self._pipeline)
            for number, each in enumerate([group, *(own for _, own in self._grids)]):
                render_pass.set_bind_group(number, each)

        return prepare


class FragmentSource(Source):
    continuous = sparse = timed = True

    def __init__(self, device: wgpu.GPUDevice, program: Program) -> None:
        self._stage, self.uniforms = Stage(device, program), tuple(program.uniforms)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        prepare = self._stage.prepared(Call.of((frame.width, frame.height), values, jitter))
        self._stage.strips.draw(encoder, frame, prepare, timestamp_writes)


def _grid_group(
    device: wgpu.GPUDevice, textures: Sequence[Texture]
) -> tuple[wgpu.GPUBindGroupLayout, wgpu.GPUBindGroup]:
    kinds: list[dict[str, object]] = [
        {"texture": {"view_dimension": f"{each.dimensions}d"}} for each in textures
    ]
    kinds.append({"sampler": {}})
    layout = device.create_bind_group_layout(
        entries=[
            {"binding": binding, "visibility": "FRAGMENT", **kind}
            for binding, kind in enumerate(kinds)
        ]
    )
    sampler = device.create_sampler(mag_filter="linear", min_filter="linear")
    views = [each.uploaded(device, each.data) for each in textures]
    return layout, bind_group(device, layout, [*views, sampler])


def _table_view(device: wgpu.GPUDevice, texels: NDArray[np.uint32]) -> wgpu.GPUTextureView:
    size = (texels.shape[1], texels.shape[0], 1)
    texture = device.create_texture(
        size=size, format="rgba32uint", usage="TEXTURE_BINDING|COPY_DST"
    )
    device.queue.write_texture(
        {"texture": texture}, texels, {"bytes_per_row": texels[0].nbytes}, size
    )
    return texture.create_view()
