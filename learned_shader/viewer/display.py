"""Draws a view's panels."""

from __future__ import annotations

import struct

import wgpu

from ..gpu.templates import bind_group, render, uniform_buffer
from .session import Session
from .view import Rect, View

_BACKGROUND = (0.07, 0.07, 0.085, 1.0)


class Display:
    def __init__(self, device: wgpu.GPUDevice, format: str) -> None:
        self._device = device
        self._pipelines = {}
        for shows in ("source", "learned", "error"):
            code = render("display.wgsl", shows=shows, depth=0.0, alpha="mask")
            module = device.create_shader_module(code=code)
            self._pipelines[shows] = device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                fragment={"module": module, "targets": [{"format": format}]},
            )

    def draw(
        self, target: wgpu.GPUTexture, pixel_ratio: float, view: View, session: Session
    ) -> None:
        encoder = self._device.create_command_encoder()
        attachment = {"load_op": "clear", "clear_value": _BACKGROUND, "store_op": "store"}
        render_pass = encoder.begin_render_pass(
            color_attachments=[{"view": target.create_view(), **attachment}]
        )
        frames = [session.source_frame.create_view(), session.learned_frame.create_view()]
        for panel in view.panels():
            box = Rect(*(round(edge * pixel_ratio) for edge in panel.visible))
            box &= Rect(0, 0, target.width, target.height)
            if box.is_empty:
                continue
            values = struct.pack(
                "5f2I4x",
                *(value * pixel_ratio for value in (*panel.origin, panel.scale)),
                view.error_gain,
                2**view.exposure,
                session.model.color_space == "linear",
                view.mark_held_out,
            )
            pipeline = self._pipelines[panel.shows]
            # An automatic layout has only the bindings that its shader uses.
            used = frames[:1] if panel.shows == "source" else frames
            resources = [uniform_buffer(self._device, values), *used]
            render_pass.set_pipeline(pipeline)
            render_pass.set_bind_group(
                0, bind_group(self._device, pipeline.get_bind_group_layout(0), resources)
            )
            render_pass.set_scissor_rect(
                box.left, box.top, box.right - box.left, box.bottom - box.top
            )
            render_pass.draw(3)
        render_pass.end()
        self._device.queue.submit([encoder.finish()])
