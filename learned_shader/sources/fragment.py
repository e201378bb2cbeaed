"""Runs a source's full-screen shader."""

from __future__ import annotations

import struct

import wgpu

from ..gpu.templates import bind_group, uniform_buffer
from ..gpu.textures import begin_drawing, frame_format
from .source import Source


class FragmentProgram(Source):
    """A module with the entry points and the uniform of `wgsl/scene.wgsl`."""

    def __init__(self, device: wgpu.GPUDevice, code: str) -> None:
        self._device = device
        module = device.create_shader_module(code=code)
        # Spelt out, so that a shader which wants other bindings is refused here and not in a frame.
        self._layout = device.create_bind_group_layout(
            entries=[{"binding": 0, "visibility": "VERTEX", "buffer": {"type": "uniform"}}]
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

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        jitter: tuple[float, float] = (0.0, 0.0),
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        values = struct.pack("5f12x", frame.width, frame.height, *jitter, parameter)
        call = uniform_buffer(self._device, values)
        render_pass = begin_drawing(encoder, frame.create_view(), timestamp_writes)
        render_pass.set_pipeline(self._pipeline)
        render_pass.set_bind_group(0, bind_group(self._device, self._layout, [call]))
        render_pass.draw(3)
        render_pass.end()
