"""`learned-shader eval`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..base.checks import Size
from ..base.console import note
from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.reading import read_checkpoint
from ..gpu.adapters import open_device
from ..in_place import verdict as in_place
from ..in_place.task import InPlaceTask
from ..kinds.kind import kind_of
from ..kinds.precision import features_for
from ..materials.task import MaterialTask
from ..metrics.report import Metrics, Report
from ..mlp.shader import LearnedShader
from ..run.display_scorer import DisplayScorer
from ..run.evaluation import is_unseen, score_checkpoint
from ..run.frames import FrameCache
from ..run.opening import admitted, open_request
from ..run.verdict.judging import Candidate, Verdict
from ..run.verdict.measuring import measure, render_ahead
from ..signature.uniforms import parameter_text
from ..sources import source_bytes
from . import functions, material
from .output import say, say_json, say_table


def run(
    directory: Path,
    source: str,
    parameters: tuple[float, ...],
    no_verdict: bool,
    as_json: bool,
    precision: str,
    **options: Any,
) -> None:
    checkpoint = read_checkpoint(directory)
    kind, given = kind_of(checkpoint), admitted(kind_of(checkpoint), options, checkpoint)
    if parameters and "parameter_range" in given:
        raise ArgumentError("--range and --parameter both say where to score. Leave out one.")
    device = open_device(given.get("adapter"), ["timestamp-query", *features_for(precision)])
    task = kind.task(open_request(device, given, source, checkpoint))
    name = task.source.name
    if checkpoint.is_of_another_source(task.source.digest) and not checkpoint.format.takes_input:
        note(f"Warning: {directory} was learned from another source, or {name} has changed.")
    if isinstance(task, MaterialTask):
        if parameters:
            raise ArgumentError("A material is scored at every level. Leave out --parameter.")
        material.evaluate(task, kind.frozen(device, checkpoint, precision), not no_verdict, as_json)
        return
    span = task.span.part(given.get("parameter_range"), name)
    values, model = task.space.unseen(span, parameters), kind.frozen(device, checkpoint, precision)
    no_verdict |= checkpoint.format.takes_input
    frames = FrameCache(task, keeps=not no_verdict)
    if not (no_verdict or isinstance(task, InPlaceTask)):
        render_ahead(task, frames)
    display_scorer = DisplayScorer(
        task, frames, kind.options.of_checkpoint(checkpoint), task.whole_range(span)
    )
    report = score_checkpoint(task, checkpoint, model, values, display_scorer)

    def verdict() -> Verdict | in_place.Verdict:
        nbytes = source_bytes(source, task.original)
        if isinstance(task, InPlaceTask) and isinstance(model, LearnedShader):
            return in_place.judge(task, model, report, nbytes)
        return measure(task, checkpoint, model, nbytes, report, display_scorer, values)

    if as_json:
        say_json(report.as_json() | ({} if no_verdict else {"verdict": verdict().as_json()}))
        return
    _say_scores(report, None if is_unseen(task, checkpoint) else checkpoint)
    found = None if no_verdict else verdict()
    if isinstance(found, Verdict):
        _say_verdict(found, task.size, checkpoint)
    elif found:
        functions.say_verdict(found, task.size)


def _say_scores(report: Report, checkpoint: Checkpoint[Any] | None) -> None:
    """There is no `checkpoint` for a filter on another source than its own."""
    displayed, numbers = report.lines()
    say(f"{displayed}\n")
    if report.total.scored_on == "points":
        say(f"{numbers}. The largest error is {report.total.max_error:.4g}.")
        return
    rows = [["parameter", "pixels", "PSNR (dB)", "MSE", "max error"]]
    is_split = bool(checkpoint and checkpoint.holdout)
    for metrics in report.rows:
        own = _rows(parameter_text(metrics.parameter), metrics, is_split)
        # There are many settings, so each has one row.
        headline = "held out" if metrics.scored_on == "held_out" else "all"
        rows += (
            [[own[0][0], *row[1:]] for row in own if row[1] == headline] if report.worst else own
        )
    if len(report.rows) > 1:
        rows += _rows("together", report.total, is_split)
    say_table(rows, "><>>>")
    say()
    if checkpoint is None:
        say("This filter was learned from another source, so all pixels count.")
    elif not checkpoint.holdout:
        say("This model was trained on every pixel.")
    elif checkpoint.size not in (None, report.total.size):
        say("Training was at another size, so it held out other pixels than these.")
    say(numbers)


def _say_verdict(verdict: Verdict, size: Size, checkpoint: Checkpoint[Any]) -> None:
    def row(name: str, candidate: Candidate) -> list[str]:
        time = (
            "-" if candidate.ms is None else f"{candidate.ms:.{0 if candidate.ms >= 100 else 2}f}"
        )
        psnr = "exact" if candidate is verdict.source else f"{candidate.db:.2f}"
        return [name, time, psnr, f"{candidate.bytes:,}"]

    _say_looks(verdict, checkpoint)
    if checkpoint.signature.domain.is_scattered:
        say(f"\nCalling it at {size[0] * size[1]:,} random points on {verdict.adapter}:\n")
    else:
        say(f"\nDrawing {size[0]}x{size[1]} on {verdict.adapter}:\n")
    rows = [
        ["", "time (ms)", "PSNR (dB)", "bytes"],
        row("source", verdict.source),
        row("learned", verdict.learned),
        row(f"{verdict.rival}, {'x'.join(map(str, verdict.texture_size))}", verdict.texture),
    ]
    say_table(rows, "<>>>")
    say(f"\nReplace it? {verdict.sentence}")
    if verdict.advice:
        say(verdict.advice)


def _say_looks(verdict: Verdict, checkpoint: Checkpoint[Any]) -> None:
    textures = checkpoint.gpu_bytes
    grids = f", and {textures:,} bytes of textures" if textures else ""
    rivals = [
        ("learned", verdict.learned, f"{checkpoint.model.cost:,} multiply-adds a pixel{grids}"),
        (verdict.rival, verdict.texture, "a filtered texture"),
        ("H.264", verdict.video, "a decoder, an upload for each frame, and playing in order"),
    ]
    rows = [["", "PSNR", "worst frame", "gain", "flicker", "FLIP", "looks right", "the host needs"]]
    for name, each, needs in rivals:
        if each and (shown := each.display):
            decibels = (shown.psnr, shown.worst_frame, shown.gain)
            flicker = f"{each.playback.flicker:.1f}" if each.playback else "-"
            flip = "-" if shown.flip is None else f"{shown.flip:.3f}"
            answer = "yes" if shown.looks_right else "no"
            rows.append([name, *(f"{db:.1f}" for db in decibels), flicker, flip, answer, needs])
    say("\nAs a screen shows them. For FLIP lower is better; the rest are in dB:\n")
    say_table(rows, "<>>>>><<")


def _rows(label: str, metrics: Metrics, is_split: bool) -> list[list[str]]:
    sets = {"trained": metrics.trained, "held out": metrics.held_out, "all": metrics.all}
    rows = [
        ["", name, f"{errors.psnr:.2f}", f"{errors.mse:.3e}", f"{errors.max_error:.4g}"]
        for name, errors in sets.items()
        if errors and (is_split or name == "all")
    ]
    rows[0][0] = label
    return rows
