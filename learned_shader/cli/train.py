"""`learned-shader train`."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..core.directory import SavedFiles
from ..core.learner import restored_trainer
from ..core.optimizer import Snapshot
from ..core.reading import Checkpoint, read_checkpoint
from ..core.resume import read_resume
from ..core.source import Settings
from ..gpu.adapters import describe, open_device
from ..mlp.advice import advice, default_length
from ..mlp.description import build_model
from ..mlp.options import Options
from ..mlp.trainer import Trainer
from ..run.headless import HeadlessRun
from ..run.history import read_history
from ..run.loop import RenderLoop
from ..run.resuming import resume_command, resumed, source_word
from ..run.running import Destination, run_to_end
from .models import check_drawable, described, model_for
from .output import note
from .sources import open_and_warn


def run(
    source: str,
    output: Path,
    size: Size | None,
    steps: int | None,
    no_holdout: bool,
    save_every: int | None,
    resume: Path | None,
    as_json: bool,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
    model: str | None,
    max_kib: int | None,
    domain: str | None,
    transform: str | None,
    **settings: Any,
) -> None:
    started = time.perf_counter()
    settings["holdout"] = False if no_holdout else None
    given = {name: value for name, value in settings.items() if value is not None}
    description = described(model, domain=domain, transform=transform)
    files = SavedFiles(resume, to_resume=True) if resume else None
    saved = read_checkpoint(files) if files else None
    destination = Destination(output, resume, save_every)

    device = open_device(adapter)
    span = saved.parameter_range if saved else given.get("parameter_range")
    inputs = Settings(channels, uniforms, saved.size if saved else size, span)
    opened = open_and_warn(device, source, inputs)
    if opened.default_range.still and "parameter_range" in given:
        raise ArgumentError(f"{opened.name} is a still, so it has no parameter. Leave out --range.")
    if resume and files and saved:
        check_drawable(saved.model)
        if model or max_kib or domain or transform:
            _check_same_model(resume, saved, description, bool(model), max_kib)
        options, snapshot = resumed(
            resume, saved, read_resume(files, saved), opened, given, size, steps
        )
        size, history = snapshot.progress.size, read_history(files)
    else:
        size, history = size or opened.default_size, []
        options = Options(parameter_range=opened.default_range, color_space=opened.color_space)
        options = replace(options, **given)
        built = model_for(device, opened, size, options, description, max_kib)
        default_steps, batch_size = default_length(options.recipe, built)
        length: dict[str, Any] = {"total_steps": steps or default_steps, "batch_size": batch_size}
        options = replace(options, model=built, **length | given)
        snapshot = Snapshot.starting_from(options.initial_parameters())

    note(f"Learning {opened.name} at {size[0]}x{size[1]} on {describe(device.adapter)}")
    with restored_trainer(Trainer, device, options, snapshot) as trainer:
        loop = RenderLoop(device, opened, size, trainer, options)
        run_to_end(
            HeadlessRun(loop, history),
            destination,
            lambda: resume_command(["train", source_word(source)], inputs, destination, adapter),
            lambda report: advice(report, options),
            started,
            as_json,
        )


def _check_same_model(
    directory: Path,
    saved: Checkpoint,
    description: dict[str, Any],
    whole: bool,
    max_kib: int | None,
) -> None:
    """The flags that started a run may be given again to resume it."""
    model, still = saved.model, saved.parameter_range.still
    own = {"domain": model.domain, "transform": model.transform}
    same = all(description.get(key, value) == value for key, value in own.items())
    if whole:
        wanted = build_model(own | description, 1, still, model.alpha, max_kib)
        was_surveyed = wanted.grids and not isinstance(description.get("grids"), list)
        same &= model == (
            replace(wanted, grids=model.grids) if was_surveyed and model.grids else wanted
        )
    if not same or (max_kib and model.file_size > 1024 * max_kib):
        raise ArgumentError(
            f"The model cannot change when resuming, and {directory} has a {model.describe()} of "
            f"{model.file_size / 1024:.0f} KiB. Leave out the flags that pick one."
        )
    if max_kib:
        note(
            f"Resuming keeps the model's {model.file_size / 1024:.0f} KiB, whatever --max-kib says."
        )
