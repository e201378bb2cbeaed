"""Draws a view's panels."""

from __future__ import annotations

import struct

import wgpu

from ..gpu.templates import bind_group, render, uniform_buffer
from .session import Session
from .view import FIELD, Rect, View

_BACKGROUND = (0.07, 0.07, 0.085, 1.0)
_INSPECTING_SCALE = 4  # screen pixels per frame pixel


class Display:
    def __init__(self, device: wgpu.GPUDevice, format: str) -> None:
        self._device = device
        self._format = format
        self._pipelines: dict[tuple[object, ...], wgpu.GPURenderPipeline] = {}

    def draw(
        self, target: wgpu.GPUTexture, pixel_ratio: float, view: View, session: Session
    ) -> None:
        encoder = self._device.create_command_encoder()
        attachment = {"load_op": "clear", "clear_value": _BACKGROUND, "store_op": "store"}
        render_pass = encoder.begin_render_pass(
            color_attachments=[{"view": target.create_view(), **attachment}]
        )
        frames = {pane: [frame.create_view()] for pane, frame in session.frames.items()}
        frames["error"] = frames["source"] + frames["learned"]
        for panel in view.panels():
            box = Rect(*(round(edge * pixel_ratio) for edge in panel.visible))
            box &= Rect(0, 0, target.width, target.height)
            if box.is_empty:
                continue
            values = struct.pack(
                "8f",
                *(value * pixel_ratio for value in (*panel.origin, panel.scale)),
                view.error_gain,
                2**view.exposure,
                *((view.camera.yaw, view.camera.pitch, FIELD) if view.camera else (0, 0, 0)),
            )
            pipeline = self._pipeline(
                is_error=panel.shows == "error",
                color_space=session.color_space_of(panel.shows),
                has_alpha=session.signature.alpha,
                is_grey=not session.signature.domain.gives_colors
                and session.signature.picture.outputs == 1,
                results=session.signature.results,
                looks_around=view.camera is not None,
                in_tiles=session.options.in_tiles,
                square_pixels=panel.scale * pixel_ratio >= _INSPECTING_SCALE and not view.camera,
                mark_held_out=view.mark_held_out,
            )
            resources = [uniform_buffer(self._device, values), *frames[panel.shows]]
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

    def _pipeline(self, **options: object) -> wgpu.GPURenderPipeline:
        key = tuple(options.values())
        if key not in self._pipelines:
            code = render("viewer/display.wgsl", depth=0.0, alpha="mask", **options)
            module = self._device.create_shader_module(code=code)
            self._pipelines[key] = self._device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                fragment={"module": module, "targets": [{"format": self._format}]},
            )
        return self._pipelines[key]
