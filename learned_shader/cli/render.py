"""`learned-shader render`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..base import checks
from ..base.console import note
from ..base.errors import ArgumentError
from ..base.files import check_not_read
from ..core.kinds import NETWORK
from ..core.looping import as_asked
from ..core.options import checked
from ..core.precision import features_for
from ..core.reading import read_checkpoint
from ..core.source import Settings
from ..core.task import Request
from ..gpu.adapters import open_device
from ..gpu.offscreen import Draw, render_pixels
from ..mlp.shader import LearnedShader
from ..run.opening import admitted, open_request
from ..sources import names_checkpoint, refuse_options
from ..sources.media.animations import ANIMATION_EXTENSIONS, write_animation
from ..sources.media.images import EXTENSIONS, check_extension, write_image

_DEFAULT_FRAMES = 50


def run(
    subject: str,
    output: Path,
    parameter: float | None,
    frames: int | None,
    precision: str,
    **options: Any,
) -> None:
    check_extension(output, EXTENSIONS + ANIMATION_EXTENSIONS)
    animated = output.suffix.lower() in ANIMATION_EXTENSIONS
    if frames and frames > 1 and not animated:
        raise ArgumentError(f"--frames makes an animation; end {output} with .gif or .mp4.")
    if animated and parameter is not None:
        raise ArgumentError(
            "An animation sweeps the whole range. Leave out --parameter, or write a .png."
        )
    given = checked(options)
    if parameter is not None and "parameter_range" in given:
        raise ArgumentError("--range and --parameter both say what to draw. Leave out one.")
    settings = Settings.of(given)
    check_not_read(output, [Path(subject), *settings.files])

    device = open_device(given.get("adapter"), features_for(precision))
    draw: Draw
    if names_checkpoint(subject):
        refuse_options(list(settings.options), subject)
        saved = read_checkpoint(subject, NETWORK)
        request = Request(device, admitted(saved.kind, given, saved), None, saved=saved)
        player, color_space = saved.kind.player(request), saved.signature.color_space
        draw, size, parameter_range = (
            LearnedShader(device, saved, precision).evaluate,
            player.size,
            player.span,
        )
    else:
        if precision != "fp32":
            raise ArgumentError(f"--precision is for checkpoints, and {subject} is a source.")
        values = [] if parameter is None else [parameter]
        source = open_request(device, given, subject, parameters=values, revisits=False).target
        assert source
        check_not_read(output, source.files)
        size = settings.size or source.default_size
        source, parameter_range = as_asked(device, source, size, given)
        draw, color_space = source.render, source.color_space

    if animated:
        count = frames or _DEFAULT_FRAMES
        # A loop's end is its start, which must not show twice.
        ts = np.linspace(-1, 1, count, endpoint=not parameter_range.repeats)
        values = list(map(parameter_range.from_t, ts))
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
