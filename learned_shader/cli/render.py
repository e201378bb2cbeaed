"""`learned-shader render`."""

from __future__ import annotations

from pathlib import Path

from .. import checks
from ..checkpoint.format import read_checkpoint
from ..gpu.adapters import open_device
from ..inference.shader import LearnedShader
from ..loop.evaluation import Draw, render_pixels
from ..pictures.images import check_extension, write_image
from ..sources import names_checkpoint, open_source
from ..sources.scene import Scene
from .output import note


def run(
    subject: str,
    output: Path,
    size: checks.Size | None,
    parameter: float | None,
    adapter: str | None,
) -> None:
    check_extension(output)
    device = open_device(adapter)
    draw: Draw
    if names_checkpoint(subject):
        checkpoint = read_checkpoint(subject)
        draw = LearnedShader(device, checkpoint).evaluate
        size = size or checkpoint.size or Scene.default_size
        parameter_range, color_space = checkpoint.parameter_range, checkpoint.color_space
    else:
        source = open_source(device, subject)
        draw = source.render
        size = size or source.default_size
        parameter_range, color_space = source.default_range, source.color_space

    value = (
        parameter_range.from_t(0) if parameter is None else checks.number("--parameter", parameter)
    )
    write_image(output, render_pixels(device, draw, size, value), color_space)
    note(f"Wrote {output}: {size[0]}x{size[1]} at parameter {value:g}")
