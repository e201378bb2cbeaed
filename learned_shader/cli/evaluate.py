"""`learned-shader eval`."""

from __future__ import annotations

from pathlib import Path

from ..checkpoint.format import read_checkpoint
from ..checks import Size
from ..gpu.adapters import open_device
from ..inference.metrics import Metrics
from ..loop.evaluation import score_checkpoint
from ..loop.scored_values import unseen_parameters
from ..sources.source import Settings
from .models import check_drawable
from .output import note, say, say_json, say_table
from .sources import open_and_warn


def run(
    directory: Path,
    source: str,
    size: Size | None,
    parameters: tuple[float, ...],
    as_json: bool,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
) -> None:
    checkpoint = read_checkpoint(directory)
    check_drawable(checkpoint.model)
    device = open_device(adapter)
    settings = Settings(
        channels, uniforms, size or checkpoint.size, parameters or checkpoint.parameter_range
    )
    opened = open_and_warn(device, source, settings)
    if checkpoint.is_of_another_source(opened.digest):
        note(f"Warning: {directory} was learned from another source, or {opened.name} has changed.")
    size = size or checkpoint.size or opened.default_size
    values = parameters or unseen_parameters(checkpoint.parameter_range)
    report = score_checkpoint(device, checkpoint, opened, size, values)
    if as_json:
        say_json(report.as_json())
        return

    rows = [["parameter", "pixels", "PSNR (dB)", "MSE", "max error"]]
    for metrics in report.rows:
        rows += _rows(f"{metrics.parameter:.8g}", metrics)
    if len(report.rows) > 1:
        rows += _rows("together", report.total)
    say_table(rows, "><>>>")
    say()
    if not checkpoint.holdout:
        say("This model was trained on its held-out pixels too.")
    elif checkpoint.size not in (None, size):
        say("Training was at another size, so it held out other pixels than these.")
    say(report.describe())


def _rows(label: str, metrics: Metrics) -> list[list[str]]:
    sets = {"trained": metrics.trained, "held out": metrics.held_out, "all": metrics.all}
    rows = [
        ["", name, f"{errors.psnr:.2f}", f"{errors.mse:.3e}", f"{errors.max_error:.4g}"]
        for name, errors in sets.items()
        if errors
    ]
    rows[0][0] = label
    return rows
