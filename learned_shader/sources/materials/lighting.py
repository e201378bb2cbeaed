"""Draws any material lit, through samplers that choose its mip levels as an engine's would."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import wgpu

from ...base.checks import Size
from ...codegen.languages import WGSL
from ...codegen.names import DEFAULT_NAME
from ...codegen.program import Result, Return, components
from ...gpu.filling import record_fill
from ...gpu.templates import bind_group, render, uniform_buffer
from ...signature.domains.surface import Surface
from ...signature.roles import ROLES
from ...signature.shader_function import ShaderFunction
from ...signature.signature import Signature

_CELL = 160


class Shot(NamedTuple):
    scene: str  # "ball", "floor", "wall", or "sheet": the ball beside each map
    level: float = 0.0  # that has a texel for each pixel in the middle
    centre: tuple[float, float] = (0.5, 0.5)  # the UV there


def surface_of(signature: Signature) -> Surface:
    assert isinstance(signature.domain, Surface)
    return signature.domain


def sheet_size(surface: Surface) -> Size:
    return _CELL * (2 + (len(surface.roles) + 1) // 2), 2 * _CELL


def whole_ball(surface: Surface, size: Size) -> Shot:
    """With all of the material on the side that shows, unless that would blur it."""
    return Shot("ball", max(math.log2(max(surface.size) / min(size)), -1))


def textured_function(signature: Signature) -> ShaderFunction:
    """Reads what `Maps.uploaded` gives, and then a `repeating_sampler`."""
    result = Result(f"{DEFAULT_NAME}_result", signature.outputs)
    outputs = components([(4, f"maps{at}") for at in range(signature.targets)])[: result.size]
    code = render(
        "sources/material_maps.wgsl",
        signature=signature,
        declarations=WGSL.result_declarations(result),
        result_type=WGSL.result_type(result),
        ending=WGSL.lines([Return(result, signature.domain.finishing(outputs))], DEFAULT_NAME),
    )
    return ShaderFunction(signature, code, signature.targets + 1, filtered=lambda: code)


class Lighting:
    """A function that is not `filtered` is told the level that a trilinear sampler would take."""

    def __init__(self, device: wgpu.GPUDevice, function: ShaderFunction) -> None:
        code = function.filtered() if function.filtered else function.code
        self._device, self._function = device, replace(function, code=code, per_call=None)
        self._pipelines: dict[tuple[str, str], wgpu.GPURenderPipeline] = {}

    def draw(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        shot: Shot,
        ts: Sequence[float],
        bindings: Sequence[Any],
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """In sRGB. Alpha is 0 where nothing of the material shows, but in a sheet."""
        device, function = self._device, self._function
        pipeline = self._pipeline(shot.scene, frame.format)
        pitch = (2**shot.level / side for side in surface_of(function.signature).size)
        own = struct.pack("6f8x", *shot.centre, *pitch, frame.width, frame.height)
        call, camera = (uniform_buffer(device, each) for each in (function.call_data(ts), own))
        group = bind_group(device, pipeline.get_bind_group_layout(0), [call, *bindings, camera])
        record_fill(device, encoder, pipeline, group, [frame.create_view()], timestamp_writes)

    def _pipeline(self, scene: str, format: str) -> wgpu.GPURenderPipeline:
        if (scene, format) not in self._pipelines:
            code = self._function.render(
                "sources/lighting.wgsl", scene=scene, roles=ROLES, depth=0.0
            )
            module = self._device.create_shader_module(code=code)
            self._pipelines[scene, format] = self._device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                fragment={"module": module, "targets": [{"format": format}]},
            )
        return self._pipelines[scene, format]
