"""`learned-shader render`."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..base import checks
from ..base.errors import ArgumentError
from ..base.files import check_not_read
from ..core.reading import read_checkpoint
from ..core.source import Settings, Source
from ..gpu.adapters import open_device
from ..mlp.shader import LearnedShader
from ..run.evaluation import Draw, render_pixels
from ..sources import names_checkpoint
from ..sources.media.animations import ANIMATION_EXTENSIONS, write_animation
from ..sources.media.images import EXTENSIONS, check_extension, write_image
from .models import check_drawable
from .output import note
from .sources import open_and_warn

_DEFAULT_FRAMES = 50


def run(
    subject: str,
    output: Path,
    size: checks.Size | None,
    parameter: float | None,
    frames: int | None,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
) -> None:
    check_extension(output, EXTENSIONS + ANIMATION_EXTENSIONS)
    animated = output.suffix.lower() in ANIMATION_EXTENSIONS
    if frames and frames > 1 and not animated:
        raise ArgumentError(f"--frames makes an animation; end {output} with .gif or .mp4.")
    if animated and parameter is not None:
        raise ArgumentError(
            "An animation sweeps the whole range. Leave out --parameter, or write a .png."
        )
    check_not_read(output, [Path(subject), *channels.values()])
    device = open_device(adapter)
    draw: Draw
    settings = Settings(channels, uniforms, size, None if parameter is None else [parameter])
    if names_checkpoint(subject):
        settings.refuse_for(subject)
        checkpoint = read_checkpoint(subject)
        check_drawable(checkpoint.model)
        draw = LearnedShader(device, checkpoint).evaluate
        size = size or checkpoint.size or Source.default_size
        parameter_range, color_space = checkpoint.parameter_range, checkpoint.color_space
    else:
        source = open_and_warn(device, subject, settings)
        draw = source.render
        size = size or source.default_size
        parameter_range, color_space = source.default_range, source.color_space

    if animated:
        count = frames or _DEFAULT_FRAMES
        values = [parameter_range.from_t(t) for t in np.linspace(-1, 1, count)]
        with tqdm(values, unit="frame", leave=False, disable=None) as bar:
            pictures = (render_pixels(device, draw, size, value) for value in bar)
            write_animation(output, pictures, size, color_space)
        note(f"Wrote {output}: {count} frames of {size[0]}x{size[1]}")
        return

    value = (
        parameter_range.from_t(0) if parameter is None else checks.number("--parameter", parameter)
    )
    write_image(output, render_pixels(device, draw, size, value), color_space)
    note(f"Wrote {output}: {size[0]}x{size[1]} at parameter {value:g}")
