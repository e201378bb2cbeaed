"""Runs a shader whose origin is at the bottom left, as in OpenGL."""

from __future__ import annotations

import wgpu

from ...core.source import Values
from ...gpu.templates import bind_group, render
from ...gpu.textures import begin_drawing, create_frame, frame_format
from ..fragment import FragmentSource, Program


class BottomUpSource(FragmentSource):
    """Draws upside down, and then turns the picture over.

    Negating y in the shader would save a pass. But derivatives and mip levels come from blocks of
    2 x 2 pixels, which would then be counted from the wrong corner.
    """

    def __init__(self, device: wgpu.GPUDevice, program: Program) -> None:
        super().__init__(device, program)
        module = device.create_shader_module(code=render("sources/flip.wgsl"))
        self._flip = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": frame_format(device)}]},
        )
        self._drawn: wgpu.GPUTexture | None = None

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: tuple[float, float],
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        if self._drawn is None or self._drawn.size != frame.size:
            self._drawn = create_frame(self._device, (frame.width, frame.height))
        super()._render(encoder, self._drawn, values, (jitter[0], -jitter[1]), timestamp_writes)
        layout = self._flip.get_bind_group_layout(0)
        render_pass = begin_drawing(encoder, frame.create_view())
        render_pass.set_pipeline(self._flip)
        render_pass.set_bind_group(0, bind_group(self._device, layout, [self._drawn.create_view()]))
        render_pass.draw(3)
        render_pass.end()
