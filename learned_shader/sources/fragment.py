"""Runs a source's full-screen shader."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.checks import Size
from ..core.signature import PARAMETER
from ..core.source import Source, Values
from ..gpu.templates import bind_group, render, uniform_buffer
from ..gpu.textures import frame_format
from .channels import Channel
from .strips import Strips

# Every component of a pixel whose loops the driver ended early, when `test_passes` asks.
CUT_SHORT = -54336.0  # exact in FP16


@dataclass(frozen=True)
class Program:
    """WGSL that defines `learned_shader_source`, as `wgsl/sources/source.wgsl` wants it."""

    code: str
    channels: Sequence[Channel] = ()  # a texture and a sampler each, from binding 1 on
    background: tuple[float, ...] = (0, 0, 0, 0)  # what `discard` leaves
    tables: NDArray[np.uint32] | None = None  # rows x columns x 4, bound after the channels


class FragmentSource(Source):
    continuous = timed = True

    def __init__(self, device: wgpu.GPUDevice, program: Program) -> None:
        self._device = device
        self._strips = Strips(device, program.background)
        code = program.code + render("sources/source.wgsl", cut_short=CUT_SHORT)
        module = device.create_shader_module(code=code)
        self._images = [item for channel in program.channels for item in channel.bindings(device)]
        # Spelt out, so that a shader which wants other bindings is refused here and not in a frame.
        kinds: list[dict[str, object]] = [{"texture": {}}, {"sampler": {}}] * len(program.channels)
        if program.tables is not None:
            kinds.append({"texture": {"sample_type": "uint"}})
            self._images.append(_table_view(device, program.tables))
        self._layout = device.create_bind_group_layout(
            entries=[
                {"binding": 0, "visibility": "VERTEX", "buffer": {"type": "uniform"}},
                *(
                    {"binding": binding, "visibility": "FRAGMENT", **kind}
                    for binding, kind in enumerate(kinds, 1)
                ),
            ]
        )
        self._pipeline = device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[self._layout]),
            vertex={"module": module, "entry_point": "learned_shader_vertex"},
            fragment={
                "module": module,
                "entry_point": "learned_shader_fragment",
                "targets": [{"format": frame_format(device)}],
            },
        )

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: tuple[float, float],
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        size = (frame.width, frame.height)
        self.render_window(encoder, frame, values[PARAMETER], size, jitter, 0, timestamp_writes)

    def render_window(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        size: Size,
        offset: tuple[float, float],
        test_passes: int,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """Fills `frame` with the part at `offset` of a picture of `size`."""
        values = struct.pack("6f8x", *size, *offset, parameter, test_passes)
        resources = [uniform_buffer(self._device, values), *self._images]
        group = bind_group(self._device, self._layout, resources)

        def prepare(render_pass: wgpu.GPURenderPassEncoder) -> None:
            render_pass.set_pipeline(self._pipeline)
            render_pass.set_bind_group(0, group)

        self._strips.draw(encoder, frame, prepare, timestamp_writes)


def _table_view(device: wgpu.GPUDevice, texels: NDArray[np.uint32]) -> wgpu.GPUTextureView:
    size = (texels.shape[1], texels.shape[0], 1)
    texture = device.create_texture(
        size=size, format="rgba32uint", usage="TEXTURE_BINDING|COPY_DST"
    )
    device.queue.write_texture(
        {"texture": texture}, texels, {"bytes_per_row": texels[0].nbytes}, size
    )
    return texture.create_view()
