"""`learned-shader eval`."""

from __future__ import annotations

from pathlib import Path

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..conv.checkpoint import FilterCheckpoint
from ..core.checkpoint import Stored
from ..core.metrics import Metrics, Report
from ..core.reading import read_either
from ..core.scored_values import unseen_parameters
from ..core.source import Settings
from ..gpu.adapters import open_device
from ..run.evaluation import score_checkpoint
from ..run.verdict.judging import Candidate, Verdict
from ..run.verdict.measuring import measure
from ..sources import source_bytes
from . import filters
from .models import check_drawable
from .output import note, say, say_json, say_table
from .sources import open_and_warn


def run(
    directory: Path,
    source: str,
    input: str | None,
    size: Size | None,
    parameters: tuple[float, ...],
    no_verdict: bool,
    as_json: bool,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
) -> None:
    checkpoint = read_either(directory)
    if isinstance(checkpoint, FilterCheckpoint):
        settings = Settings(channels, uniforms, size, parameters or None)
        scale = checkpoint.model.scale
        pair = filters.open_pair(open_device(adapter), source, input, scale, settings, checkpoint)
        report = filters.score(checkpoint, pair, parameters)
        if as_json:
            say_json(report.as_json())
        else:
            _say_scores(
                report, None if checkpoint.is_of_another_source(pair.digest) else checkpoint
            )
        return
    if input:
        raise ArgumentError(f"--input is for filters, and {directory} does not hold one.")
    check_drawable(checkpoint.model)
    device = open_device(adapter, ["timestamp-query"])
    settings = Settings(
        channels, uniforms, size or checkpoint.size, parameters or checkpoint.parameter_range
    )
    opened = open_and_warn(device, source, settings)
    if checkpoint.is_of_another_source(opened.digest):
        note(f"Warning: {directory} was learned from another source, or {opened.name} has changed.")
    size = size or checkpoint.size or opened.default_size
    values = parameters or unseen_parameters(checkpoint.parameter_range)
    report = score_checkpoint(device, checkpoint, opened, size, values)

    def verdict() -> Verdict:
        return measure(device, checkpoint, opened, source_bytes(source, settings), report)

    if as_json:
        say_json(report.as_json() | ({} if no_verdict else {"verdict": verdict().as_json()}))
        return
    _say_scores(report, checkpoint)
    if not no_verdict:
        _say_verdict(verdict(), size)


def _say_scores(report: Report, checkpoint: Stored | None) -> None:
    """There is no `checkpoint` for a filter on another source than its own."""
    rows = [["parameter", "pixels", "PSNR (dB)", "MSE", "max error"]]
    for metrics in report.rows:
        rows += _rows(f"{metrics.parameter:.8g}", metrics, bool(checkpoint))
    if len(report.rows) > 1:
        rows += _rows("together", report.total, bool(checkpoint))
    say_table(rows, "><>>>")
    say()
    if checkpoint is None:
        say("This filter was learned from another source, so all pixels count.")
    elif not checkpoint.holdout:
        say("This model was trained on its held-out pixels too.")
    elif checkpoint.size not in (None, report.total.size):
        say("Training was at another size, so it held out other pixels than these.")
    say(report.describe())


def _say_verdict(verdict: Verdict, size: Size) -> None:
    def row(name: str, candidate: Candidate) -> list[str]:
        time = (
            "-" if candidate.ms is None else f"{candidate.ms:.{0 if candidate.ms >= 100 else 2}f}"
        )
        psnr = "exact" if candidate is verdict.source else f"{candidate.psnr:.2f}"
        return [name, time, psnr, f"{candidate.bytes:,}"]

    say(f"\nDrawing {size[0]}x{size[1]} on {verdict.adapter}, and scoring all pixels:\n")
    rows = [
        ["", "time (ms)", "PSNR (dB)", "bytes"],
        row("source", verdict.source),
        row("learned", verdict.learned),
        row(f"texture, {'x'.join(map(str, verdict.texture_size))}", verdict.texture),
    ]
    say_table(rows, "<>>>")
    say(f"\nReplace it? {verdict.sentence}")


def _rows(label: str, metrics: Metrics, is_split: bool) -> list[list[str]]:
    sets = {"trained": metrics.trained, "held out": metrics.held_out, "all": metrics.all}
    rows = [
        ["", name, f"{errors.psnr:.2f}", f"{errors.mse:.3e}", f"{errors.max_error:.4g}"]
        for name, errors in sets.items()
        if errors and (is_split or name == "all")
    ]
    rows[0][0] = label
    return rows
