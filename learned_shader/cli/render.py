"""`learned-shader render`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import wgpu
from tqdm import tqdm

from ..base import checks
from ..base.arrays import Floats
from ..base.console import note
from ..base.errors import ArgumentError
from ..base.files import check_not_read
from ..checkpoint.overwriting import check_not_source
from ..checkpoint.reading import read_checkpoint
from ..gpu.adapters import open_device
from ..gpu.offscreen import Draw, render_pixels
from ..kinds.kind import kind_of
from ..kinds.precision import features_for
from ..kinds.task import Request
from ..media.animations import ANIMATION_EXTENSIONS, write_animation
from ..media.folders import is_pattern
from ..media.images import EXTENSIONS, check_extension, write_image
from ..media.timing import FRAMES_PER_SECOND, Timing
from ..mlp.shader import LearnedShader
from ..options.kinds import NETWORK
from ..options.table import Given, checked
from ..run.inputs import files_read
from ..run.opening import admitted, open_request
from ..run.output_folder import filling
from ..sampling.looping import looped_source
from ..sampling.source import Settings
from ..signature.axis import Axis
from ..signature.domains.surface import Surface
from ..signature.space import FrameQuery, ParameterSpace
from ..signature.uniforms import Uniform, Value
from ..signature.varying import Declared, choose
from ..sources import names_checkpoint, refuse_options
from . import material

_SHORTEST = 1e-4  # seconds of a clip's frame that must lie in the range, for it to be shown
_PLACING = ("uniforms", "vary")  # the source options that also say where to draw a checkpoint


def run(
    subject: str,
    output: Path,
    parameter: float | None,
    frames: int | None,
    show: str | None,
    level: int | None,
    precision: str,
    **options: Any,
) -> None:
    check_extension(output, EXTENSIONS + ANIMATION_EXTENSIONS)
    animated = output.suffix.lower() in ANIMATION_EXTENSIONS or is_pattern(output)
    if frames and frames > 1 and not animated:
        raise ArgumentError(
            f"--frames makes an animation; end {output} with .gif or .mp4, or number its frames, "
            f"as in {output.stem}.%04d{output.suffix}."
        )
    if animated and parameter is not None:
        raise ArgumentError(
            "An animation sweeps the whole range. Leave out --parameter, or write a .png."
        )
    given = checked(options)
    # With --loop, the range says what the period is.
    if parameter is not None and "parameter_range" in given and not given.get("loop"):
        raise ArgumentError("--range and --parameter both say what to draw. Leave out one.")
    settings = Settings.of(given)
    check_not_read(output, [Path(subject), *settings.files])

    device = open_device(given.get("adapter"), features_for(precision))
    request = _request(device, subject, output, given, parameter, precision)
    saved, source = request.saved, request.target
    if (saved.signature.domain.name if saved else source and source.domain_name) == Surface.name:
        if parameter is not None:
            raise ArgumentError("A material has levels, and no parameter. Give --level.")
        if is_pattern(output):
            raise ArgumentError(f"A material has no frames to number, as {output.name} asks.")
        material.render(request, output, show, level, precision)
        return
    if show or level is not None:
        raise ArgumentError(f"--show and --level are for materials, and {subject} is not one.")

    draw: Draw
    frame_times: Sequence[float] = ()
    if saved:
        player, model = kind_of(saved).player(request), LearnedShader(device, saved, precision)
        size, signature, space = player.size, saved.signature, player.space
        declared = {
            u.name: Declared(u.type, u.size, u.low, u.low, u.high) for u in signature.adjustable
        }
        moving = choose(declared, settings["vary"], subject)

        def draw(
            encoder: wgpu.GPUCommandEncoder, frame: wgpu.GPUTexture, query: FrameQuery
        ) -> None:
            player.draw(model, encoder, {"learned": frame}, query, lambda: frame)

    else:
        assert source
        size = settings.size or source.default_size
        source, span = looped_source(device, source, size, given)
        draw, signature = source.render, source.signature
        space = signature.space(span, settings["uniforms"])
        moving, frame_times = source.uniforms, source.frame_times

    def picture(query: FrameQuery) -> Floats:
        pixels = render_pixels(device, draw, size, query)
        return pixels if output.suffix.lower() in (".exr", ".npy") else signature.displayed(pixels)

    span = space.span
    if animated:
        ts, timing = _schedule(span, frames, frame_times)
        queries = [space.at(span.from_t(t), _swept(moving, space, t)) for t in ts]
        with tqdm(queries, unit="frame", leave=False, disable=None) as bar:
            pictures = map(picture, bar)
            if is_pattern(output):
                names = [output.name % (at + 1) for at in range(len(ts))]
                with filling(output.parent, names, files_read(request), True, saved) as drafts:
                    for name, pixels in zip(names, pictures, strict=True):
                        write_image(drafts / name, pixels, signature.color_space)
            else:
                write_animation(output, pictures, timing, size, signature.color_space)
        note(f"Wrote {output}: {len(ts):,} frames of {size[0]}x{size[1]}, in {timing.duration:g} s")
        return

    value = span.from_t(0) if parameter is None else checks.number("--parameter", parameter)
    query = space.at(value)
    write_image(output, picture(query), signature.color_space)
    note(f"Wrote {output}: {size[0]}x{size[1]} {space.describe(query)}")


def _request(
    device: wgpu.GPUDevice,
    subject: str,
    output: Path,
    given: Given,
    parameter: float | None,
    precision: str,
) -> Request:
    """With the checkpoint or the source that `subject` names."""
    if names_checkpoint(subject):
        refuse_options(
            [name for name in Settings.of(given).options if name not in _PLACING], subject
        )
        saved = read_checkpoint(subject, NETWORK)
        check_not_source(output, (), saved)
        return Request(device, admitted(kind_of(saved), given, saved), None, saved=saved)
    if precision != "fp32":
        raise ArgumentError(f"--precision is for checkpoints, and {subject} is a source.")
    values = [] if parameter is None else [parameter]
    request = open_request(device, given, subject, parameters=values, revisits=False)
    assert request.target
    check_not_read(output, request.target.files)
    return request


def _schedule(
    span: Axis, count: int | None, frame_times: Sequence[float]
) -> tuple[list[float], Timing]:
    """Each frame's place in the range, from -1 to 1, and when it shows.

    A clip's range is in seconds, however long. Any other plays as its export would.
    """
    low, length = span.low, span.high - span.low
    if frame_times and not count:
        starts = [time - low for time in frame_times if _SHORTEST < time - low < length - _SHORTEST]
        own = Timing([0.0, *starts], length)
        return [(start + end) / length - 1 for start, end in own.spans], own
    seconds = length if frame_times else span.seconds
    if count and (span.still or seconds != length):
        seconds = count / FRAMES_PER_SECOND  # There is no real time to keep.
    elif seconds != length:
        note(
            f"The range {low:g} to {span.high:g} is not taken to be seconds, so it plays in "
            f"{seconds:g}. With --frames N, it plays at {FRAMES_PER_SECOND} frames a second."
        )
    count = count or round(FRAMES_PER_SECOND * seconds)
    # A loop's end is its start, which must not show twice.
    ts = np.linspace(-1, 1, count, endpoint=not span.repeats).tolist()
    return ts, Timing.even(count, seconds)


def _swept(uniforms: Sequence[Uniform], space: ParameterSpace, t: float) -> dict[str, Value]:
    """Each goes from its low to its high and, in a loop, back again."""
    share = 1 - abs(t) if space.span.repeats else (t + 1) / 2
    return {each.name: each.along(share) for each in uniforms if each.name not in space.held}
