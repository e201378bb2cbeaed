"""What `render` and `eval` do for a material."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ..base import checks
from ..base.console import note
from ..base.errors import ArgumentError
from ..kinds.task import Request
from ..materials.drawing import level_of, lit, lit_pixels
from ..materials.report import MaterialReport
from ..materials.scoring import score, scored_settings
from ..materials.task import MaterialTask, check_options, player
from ..media.images import check_extension, write_image
from ..media.pixels import with_four_channels
from ..mlp.shader import LearnedShader
from ..signature.roles import ROLES
from ..sources.materials.lighting import Shot, surface_of, whole_ball
from ..sources.materials.source import MaterialSource
from .output import say, say_json, say_table

_BALL_SIZE = (512, 512)


def render(
    request: Request, output: Path, role: str | None, level: int | None, precision: str
) -> None:
    """Of the request's checkpoint, or else of its source."""
    device, given, source, saved = request.device, request.given, request.target, request.saved
    check_extension(output)
    check_options(given)
    if saved:
        model, query = LearnedShader(device, saved, precision), player(request).space.at(0.0)
        surface, draw = surface_of(saved.signature), lit(model)
    else:
        assert isinstance(source, MaterialSource)
        source.resize(given.get("size", source.default_size) if role else source.default_size)
        query = source.signature.space(source.default_range, given.get("uniforms")).at(0.0)
        surface, draw = source.surface, source.draw
    if level is not None:
        checks.integer("--level", level, 0, surface.levels - 1)
    if role is None:
        size = given.get("size", _BALL_SIZE)
        shot = whole_ball(surface, size) if level is None else Shot("ball", level)
        pixels = lit_pixels(device, draw, size, shot, query)
        pixels[..., 3] = 1
        write_image(output, pixels, "srgb")
        note(f"Wrote {output}: a lit ball, {size[0]}x{size[1]}")
        return

    if role not in surface.roles:
        raise ArgumentError(f"The material has no {role} map. It has {', '.join(surface.roles)}.")
    if given.get("size", surface.size) != surface.size:
        raise ArgumentError("A map has the size of its level. Give --level, and leave out --size.")
    if isinstance(source, MaterialSource):
        numbers = source.maps(query).numbers(role, level or 0)
    else:
        numbers = level_of(model, level or 0, query)[role].astype(np.float32)
    is_exr = output.suffix.lower() == ".exr"
    if role in (each[0] for each in surface.spans) and output.suffix.lower() not in (
        ".exr",
        ".npy",
    ):
        note(f"Warning: {role} goes beyond 0 to 1, where {output} clips it. An .exr would not.")
    # Data must go through no curve: an EXR is written as linear, and the other formats as sRGB.
    space = "linear" if is_exr and not ROLES[role].is_color else "srgb"
    write_image(output, with_four_channels(numbers, 1), space, 16 if role == "height" else 8)
    note(f"Wrote {output}: {role}, {numbers.shape[1]}x{len(numbers)} at level {level or 0}")


def evaluate(task: MaterialTask, model: Any, has_verdict: bool, as_json: bool) -> None:
    from ..materials.verdict import TIMED_SIZE, judge  # late, with its encoders

    queries = scored_settings(task.space)
    report = score(task.source, model, queries)
    if as_json:
        own = (
            {"verdict": judge(task.source, model, report, queries).as_json()} if has_verdict else {}
        )
        say_json(report.as_json() | own)
        return
    _say_scores(report)
    if not has_verdict:
        return
    verdict = judge(task.source, model, report, queries)
    blocks = verdict.blocks
    rivals = [
        ("learned", report.total.psnr, report.display, report.gpu_bytes, verdict.learned_ms),
        (
            "{}, {}x{}".format(blocks.formats, *blocks.size),
            blocks.psnr,
            verdict.blocks_lit,
            blocks.nbytes,
            verdict.plain_ms,
        ),
    ]
    rows = [["", "maps (dB)", "lit (dB)", "FLIP", "looks right", "bytes", "time (ms)"]]
    for name, psnr, shown, nbytes, ms in rivals:
        assert shown
        flip = "-" if shown.flip is None else f"{shown.flip:.3f}"
        looks = [f"{shown.psnr:.1f}", flip, "yes" if shown.looks_right else "no"]
        rows.append([name, f"{psnr:.1f}", *looks, f"{nbytes:,}", f"{ms:.2f}"])
    say("\nIn the same bytes, and lighting {}x{} on {}:\n".format(*TIMED_SIZE, verdict.adapter))
    say_table(rows, "<>>><>>")
    say(f"\nThe network takes {verdict.cost:,} multiply-adds a pixel.")
    say(f"\nReplace it? {verdict.sentence}")


def _say_scores(report: MaterialReport) -> None:
    say("\n".join(report.lines()) + "\n")
    angles = {"normal": f"{report.degrees or 0:.2f} degrees out, on average"}
    roles = [[role, f"{psnr:.2f}", angles.get(role, "")] for role, psnr in report.roles.items()]
    say_table([["map", "PSNR (dB)", ""], *roles], "<><")
    say()
    levels = [[str(r.parameter), "{}x{}".format(*r.size), f"{r.psnr:.2f}"] for r in report.rows]
    say_table([["level", "size", "PSNR (dB)"], *levels], ">>>")
