"""Exports that play by themselves: a Shadertoy shader and a web page."""

from __future__ import annotations

import base64
from typing import Any

from ..base.errors import ArgumentError
from ..codegen.languages import GLSL, PackedGlsl
from ..core.reading import Checkpoint
from ..encodings.grid_textures import grid_textures
from ..gpu.templates import render
from ..mlp.model import TINY
from ..mlp.program import emit, literal


def shadertoy(checkpoint: Checkpoint, name: str, out_of_range: str, stem: str) -> bytes:
    if checkpoint.model.grids:
        raise ArgumentError(
            "Shadertoy cannot load this model's grids. Export it as html, which embeds them, or "
            "train with --model wide, the best fit that can be pasted."
        )
    packed = PackedGlsl(**vars(GLSL), unpacker=f"{name}_4x4")
    language = GLSL if checkpoint.model == TINY else packed
    low, high = checkpoint.parameter_range
    seconds = _seconds_to_cross(checkpoint)
    return render(
        "targets/shadertoy.glsl",
        function=emit(checkpoint, language, name, out_of_range),
        name=name,
        **_picture(checkpoint),
        seconds=seconds,
        low=literal(low),
        speed=literal((high - low) / seconds),
    ).encode()


def page(checkpoint: Checkpoint, name: str, out_of_range: str, stem: str) -> bytes:
    low, high = checkpoint.parameter_range
    looks_around = checkpoint.model.domain == "direction"
    width, height = (None if looks_around else checkpoint.size) or (16, 9)
    shape = checkpoint.model.describe(" \N{RIGHTWARDS ARROW} ")
    captions = [
        f"Every pixel comes from a {shape}: {len(checkpoint.data):,} bytes of weights.",
        "Drag to look around." * looks_around,
        *(checkpoint.facts.get(key) for key in ("fixedState", "validation")),
    ]
    shader = render(
        "targets/page.glsl",
        function=emit(checkpoint, GLSL, name),
        name=name,
        **_picture(checkpoint),
    )
    settings = {
        "low": low,
        "high": high,
        "seconds": _seconds_to_cross(checkpoint),
        "mode": out_of_range,
        "name": name,
        "looksAround": looks_around,
        "grids": [
            {
                "size": grid.size,
                "channels": grid.channels,
                "base64": base64.b64encode(grid.data).decode(),
            }
            for grid in grid_textures(checkpoint)
        ],
    }
    return render(
        "targets/page.html",
        name=name,
        shader=shader,
        settings=settings,
        low=low,
        high=high,
        aspect=f"{width / height:.6f}",
        captions=[str(caption)[:300] for caption in captions if caption],
    ).encode(errors="replace")


def _picture(checkpoint: Checkpoint) -> dict[str, Any]:
    """What `picture.glsl` needs."""
    model = checkpoint.model
    if model.inputs or model.parameters > 1 or model.outputs > 4:
        raise ArgumentError(
            "A page that plays by itself has no G-buffer, one parameter and four channels, which "
            "is not enough for this model. Export it as wgsl, glsl or hlsl."
        )
    return {"model": model, "type": GLSL.type(model.outputs), "color_space": checkpoint.color_space}


def _seconds_to_cross(checkpoint: Checkpoint) -> float:
    """A range that could be in seconds plays in real time, and any other at a watchable pace."""
    span = checkpoint.parameter_range.high - checkpoint.parameter_range.low
    return span if 1 <= span <= 30 else 4.0
