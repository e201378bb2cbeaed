"""Shows a GLSL shader's passes as its host would."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
import wgpu

from ...base.arrays import Floats
from ...base.console import note
from ...gpu.templates import bind_group, render
from ...gpu.textures import begin_drawing, blank_frame, frame_format, read_texture, record_upload
from ...media.frame_store import Frame
from ...sampling.lattice import CENTRED, Jitter
from ...sampling.source import Source, Values
from ...signature.uniforms import PARAMETER
from ..feedback import FRAME_TIMES, Feedback
from ..fragment import Call, Program, Stage
from ..passes import Run
from .framebuffer import CANVAS, Framebuffer

_FRAMES_INSPECTED = 8  # After those, only the 16th, the 32nd and so on are.
_FAR_ABOVE_WHITE = 2.0


class Canvas(Source):
    """Where y goes up, it draws upside down, as OpenGL does, and then turns the picture over.

    Negating y in the shader would save a pass. But derivatives and mip levels come from blocks of
    2 x 2 pixels, which would then be counted from the wrong corner.
    """

    def __init__(
        self,
        device: wgpu.GPUDevice,
        programs: Sequence[Program],
        name: str,
        has_feedback: bool = False,
        framebuffer: Framebuffer = CANVAS,
    ) -> None:
        self._device, self.name = device, name
        self._stages = [Stage(device, program) for program in programs]
        # A buffer has nothing between its pixels.
        self.continuous, self.timed = len(programs) == 1, not has_feedback
        self.uniforms = tuple(programs[-1].uniforms)
        self.sparse = self.continuous
        self.frame_times = FRAME_TIMES if has_feedback else ()
        self._run: Run | None = None
        self._picture: wgpu.GPUTexture | None = None
        self._frames, self._has_had_nan = 0, False
        self._take(framebuffer)

    def _take(self, framebuffer: Framebuffer) -> None:
        device = self._device
        self._framebuffer, self.color_space = framebuffer, framebuffer.color_space
        self._may_be_hdr = framebuffer.is_guessed  # and that has not been said yet
        has_feedback = bool(self.frame_times)
        self.feedback = (
            Feedback(device, self._stages, self.name, self._read) if has_feedback else None
        )
        module = device.create_shader_module(
            code=render("sources/show.wgsl", framebuffer=framebuffer)
        )
        self._showing = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": frame_format(device)}]},
        )

    def as_hdr(self) -> Source:
        if not self._framebuffer.is_guessed:
            return self
        linear = copy(self)
        linear._take(self._framebuffer._replace(is_linear=True, is_guessed=False))
        return linear

    def with_pass(self, number: int, program: Program) -> Source:
        other = copy(self)
        other._stages = list(self._stages)
        other._stages[number] = Stage(self._device, program)
        # It has nothing to warn of that this one has not.
        other._run, other._may_be_hdr, other._has_had_nan = None, False, True
        return other

    def render_anew(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: Any,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        if self.feedback:
            size = frame.width, frame.height
            picture = blank_frame(self._device, size)
            self.feedback.draw_next(picture, size)
            self._show(encoder, picture, frame)
        else:
            named = parameter if isinstance(parameter, Mapping) else {PARAMETER: parameter}
            call = Call.of((frame.width, frame.height), {PARAMETER: 0.0, **named})
            self._draw(encoder, frame, call, timestamp_writes, inspects=False)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        if self.feedback:
            kept = self.feedback.frame(values[PARAMETER], (frame.width, frame.height))
            record_upload(self._device, encoder, frame, self._framebuffer.unpacked(kept))
            return
        self._frames += 1
        is_due = self._frames <= _FRAMES_INSPECTED or self._frames.bit_count() == 1
        if not self._framebuffer.y_down:
            jitter = Jitter(jitter.x, -jitter.y, jitter.lattice.flipped())
        call = Call.of((frame.width, frame.height), values, jitter if self.continuous else CENTRED)
        has_more_to_say = self._may_be_hdr or not self._has_had_nan
        self._draw(encoder, frame, call, timestamp_writes, is_due and has_more_to_say)

    def _draw(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        call: Call,
        timestamp_writes: dict[str, object] | None,
        inspects: bool,
    ) -> None:
        size = frame.width, frame.height
        if not (self._run and self._picture and self._run.size == size):
            self._run = Run(self._device, self._stages, size)
            self._picture = blank_frame(self._device, size)
        if len(self._stages) == 1 and not inspects:
            picture, stage = self._picture, self._stages[0]
            stage.strips.draw(encoder, picture, stage.prepared(call), timestamp_writes)
        else:
            # This runs ahead of `encoder`, which may still have to show the last picture.
            picture = blank_frame(self._device, size)
            self._run.draw(call, picture, timestamp_writes)
        if inspects:
            self._inspect(read_texture(self._device, picture), call.parameter)
        self._show(encoder, picture, frame)

    def _show(
        self, encoder: wgpu.GPUCommandEncoder, picture: wgpu.GPUTexture, frame: wgpu.GPUTexture
    ) -> None:
        layout = self._showing.get_bind_group_layout(0)
        render_pass = begin_drawing(encoder, frame.create_view())
        render_pass.set_pipeline(self._showing)
        render_pass.set_bind_group(0, bind_group(self._device, layout, [picture.create_view()]))
        render_pass.draw(3)
        render_pass.end()

    def _read(self, picture: wgpu.GPUTexture, parameter: float) -> Frame:
        pixels = read_texture(self._device, picture)
        self._inspect(pixels, parameter)
        return self._framebuffer.packed(pixels)

    def _inspect(self, pixels: Floats, parameter: float) -> None:
        colors = pixels[..., :3]
        peak = colors.max(initial=0, where=np.isfinite(colors)) if self._may_be_hdr else 0
        if peak >= _FAR_ABOVE_WHITE:
            self._may_be_hdr = False
            note(
                f"Warning: {self.name} goes up to {peak:.3g} at time {parameter:g}, and is clamped "
                "to 1 as sRGB. If its numbers are linear light, add --color-space linear, or train "
                "with --transform log. If the clamp is meant, add --color-space srgb."
            )
        if not self._has_had_nan and (is_nan := np.isnan(colors)).any():
            self._has_had_nan = True
            note(
                f"Warning: {is_nan.any(-1).sum():,} of the {is_nan[..., 0].size:,} pixels of "
                f"{self.name} are NaN at time {parameter:g}. They are drawn black here, and may "
                "differ on another GPU. Look for 0 / 0, or sqrt, log or pow of a negative number."
            )
