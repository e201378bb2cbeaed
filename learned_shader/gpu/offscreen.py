"""Draws by itself, with no host to supply an encoder."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from .textures import create_frame, read_texture

# Records commands that fill a frame for a parameter, as `Source.render` does.
Draw = Callable[[wgpu.GPUCommandEncoder, wgpu.GPUTexture, Any], None]


def submit(device: wgpu.GPUDevice, record: Callable[[wgpu.GPUCommandEncoder], object]) -> None:
    encoder = device.create_command_encoder()
    record(encoder)
    device.queue.submit([encoder.finish()])


def fill(device: wgpu.GPUDevice, draw: Draw, frame: wgpu.GPUTexture, parameter: Any) -> None:
    submit(device, lambda encoder: draw(encoder, frame, parameter))


def render_pixels(device: wgpu.GPUDevice, draw: Draw, size: Size, parameter: Any) -> Floats:
    frame = create_frame(device, size)
    fill(device, draw, frame, parameter)
    return read_texture(device, frame)
