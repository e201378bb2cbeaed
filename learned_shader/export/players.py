"""Exports that play by themselves: a Shadertoy shader and a web page."""

from __future__ import annotations

from ..checkpoint.format import Checkpoint
from ..gpu.templates import render
from .emitter import emit, literal
from .languages import GLSL


def shadertoy(checkpoint: Checkpoint, name: str, out_of_range: str) -> bytes:
    low, high = checkpoint.parameter_range
    seconds = _seconds_to_cross(checkpoint)
    return render(
        "export/shadertoy.glsl",
        function=emit(checkpoint, GLSL, name, out_of_range),
        name=name,
        color_space=checkpoint.color_space,
        seconds=seconds,
        low=literal(low),
        speed=literal((high - low) / seconds),
    ).encode()


def page(checkpoint: Checkpoint, name: str, out_of_range: str) -> bytes:
    low, high = checkpoint.parameter_range
    width, height = checkpoint.size or (16, 9)
    shape = " \N{RIGHTWARDS ARROW} ".join(map(str, checkpoint.model.shape))
    captions = [
        f"Every pixel comes from a {shape} network with {len(checkpoint.data):,} bytes of weights.",
        *(checkpoint.facts.get(key) for key in ("fixedState", "validation")),
    ]
    shader = render(
        "export/page.glsl",
        function=emit(checkpoint, GLSL, name),
        name=name,
        color_space=checkpoint.color_space,
    )
    settings = {
        "low": low,
        "high": high,
        "seconds": _seconds_to_cross(checkpoint),
        "mode": out_of_range,
        "uniform": f"{name}_parameter",
    }
    return render(
        "export/page.html",
        name=name,
        shader=shader,
        settings=settings,
        low=low,
        high=high,
        aspect=f"{width / height:.6f}",
        captions=[str(caption)[:300] for caption in captions if caption],
    ).encode(errors="replace")


def _seconds_to_cross(checkpoint: Checkpoint) -> float:
    """A range that could be in seconds plays in real time, and any other at a watchable pace."""
    span = checkpoint.parameter_range.high - checkpoint.parameter_range.low
    return span if 1 <= span <= 30 else 4.0
