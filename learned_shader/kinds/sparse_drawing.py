"""Draws a function on a lattice: some of a picture's pixels, for a part of the work."""

from __future__ import annotations

import struct
from typing import Any

import wgpu

from ..gpu.filling import record_fill
from ..gpu.templates import bind_group, uniform_buffer
from ..sampling.lattice import Lattice
from .drawing import Drawable


def draw_sparsely(
    drawable: Drawable,
    encoder: wgpu.GPUCommandEncoder,
    frame: wgpu.GPUTexture,
    parameter: Any,
    lattice: Lattice,
) -> None:
    """`frame` has the lattice's size."""
    device, key = drawable._device, f"sparse {frame.format}"
    if key not in drawable._pipelines:
        code = drawable._function.render(
            "kinds/draw.wgsl", depth=1.0, decode_srgb=[False], is_sparse=True
        )
        module = device.create_shader_module(code=code)
        drawable._pipelines[key] = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": frame.format}]},
        )
    pipeline, ts = drawable._pipelines[key], drawable._signature.to_ts(parameter)
    call = uniform_buffer(device, drawable._function.call_data(ts))
    places = struct.pack("5f12x", *lattice.whole, *lattice.corner, lattice.pitch)
    resources = [call, *drawable._weight_bindings(), uniform_buffer(device, places)]
    group = bind_group(device, pipeline.get_bind_group_layout(0), resources)
    record_fill(device, encoder, pipeline, group, [frame.create_view()], None)
