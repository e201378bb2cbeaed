"""Draws a learned material: its maps at one level, or lit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.checks import Size
from ..gpu.offscreen import render_pixels, submit
from ..gpu.textures import read_texture
from ..kinds.drawing import Drawable
from ..kinds.task import Player
from ..signature.domains.surface import LEVEL
from ..signature.signature import Signature
from ..signature.space import ParameterSpace
from ..signature.uniforms import PARAMETER
from ..sources.materials.lighting import Lighting, Shot, sheet_size, surface_of

# Records commands that draw a material lit, at the sliders of a query.
DrawLit = Callable[[wgpu.GPUCommandEncoder, wgpu.GPUTexture, Shot, Any], None]

_LIGHTINGS: WeakKeyDictionary[Drawable, Lighting] = WeakKeyDictionary()


def at_level(query: Any, level: float) -> dict[str, Any]:
    sliders = query if isinstance(query, Mapping) else {}
    return {name: value for name, value in sliders.items() if name != PARAMETER} | {LEVEL: level}


def level_of(model: Drawable, level: int, query: Any = None) -> dict[str, NDArray[np.float16]]:
    """Each role's numbers. Four targets of FP16 are as many as every device can draw at once."""
    device, signature = model._device, model._signature
    surface = surface_of(signature)
    targets = [
        device.create_texture(
            size=(*surface.level_sizes[level], 1),
            format="rgba16float",
            usage="RENDER_ATTACHMENT|COPY_SRC",
        )
        for _ in range(signature.targets)
    ]
    submit(device, lambda encoder: model.evaluate(encoder, targets, at_level(query, level)))
    outputs = np.dstack([read_texture(device, each).astype(np.float16) for each in targets])
    for each in targets:
        each.destroy()
    return {role: outputs[..., own] for role, own in surface.channels.items()}


def lit(model: Drawable) -> DrawLit:
    if model not in _LIGHTINGS:
        _LIGHTINGS[model] = Lighting(model._device, model._function)

    def draw(encoder: wgpu.GPUCommandEncoder, frame: wgpu.GPUTexture, shot: Shot, at: Any) -> None:
        ts = model._signature.to_ts(at_level(at, 0.0))
        _LIGHTINGS[model].draw(encoder, frame, shot, ts, model._weight_bindings())

    return draw


def lit_pixels(device: wgpu.GPUDevice, draw: DrawLit, size: Size, shot: Shot, query: Any) -> Floats:
    return render_pixels(device, lambda e, frame, at: draw(e, frame, shot, at), size, query)


class SheetPlayer(Player):
    """The lit ball beside each map, with a pixel for each texel of the query's level."""

    def __init__(self, signature: Signature, space: ParameterSpace) -> None:
        super().__init__(sheet_size(surface_of(signature)), space.span, space)

    def draw(
        self,
        model: Any,
        encoder: wgpu.GPUCommandEncoder,
        frames: Mapping[str, wgpu.GPUTexture],
        parameter: Any,
        source_frame: Callable[[], wgpu.GPUTexture],
    ) -> None:
        level = parameter[PARAMETER] if isinstance(parameter, Mapping) else parameter
        lit(model)(encoder, frames["learned"], Shot("sheet", level), parameter)
