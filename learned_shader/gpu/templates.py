"""Fills in the shader files in `wgsl/` and builds pipelines from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jinja2
import wgpu

from ..base.checks import HELD_OUT_TILE, MASKED, STEPS_AHEAD
from ..base.resources import KERNELS
from .storage import NUMBER_COLUMNS

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(KERNELS),
    undefined=jinja2.StrictUndefined,
    line_statement_prefix="$$",
    keep_trailing_newline=True,
    autoescape=False,
)
_ENVIRONMENT.globals.update(
    NUMBER_COLUMNS=NUMBER_COLUMNS,
    HELD_OUT_TILE=HELD_OUT_TILE,
    STEPS_AHEAD=STEPS_AHEAD,
    MASKED=MASKED,
)


def render(template: str, /, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def compute_pipeline(device: wgpu.GPUDevice, code: str, label: str = "") -> wgpu.GPUComputePipeline:
    """`label` is its name in GPU debuggers."""
    module = device.create_shader_module(code=code)
    return device.create_compute_pipeline(
        label=label, layout="auto", compute={"module": module, "entry_point": "main"}
    )


def bind_group(
    device: wgpu.GPUDevice, layout: wgpu.GPUBindGroupLayout, resources: Sequence[Any]
) -> wgpu.GPUBindGroup:
    """Binds `resources` at 0, 1, 2 and so on. None leaves a gap."""
    entries = [{"binding": at, "resource": item} for at, item in enumerate(resources) if item]
    return device.create_bind_group(layout=layout, entries=entries)


def uniform_buffer(device: wgpu.GPUDevice, data: bytes) -> wgpu.GPUBuffer:
    """A buffer for one call's arguments.

    Queue writes all run before a submitted encoder does, so calls that shared one buffer would
    all see the last call's values.
    """
    return device.create_buffer_with_data(data=data, usage=wgpu.BufferUsage.UNIFORM)
