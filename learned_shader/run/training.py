"""Takes a run of any kind to its end, or to a signal, and loses nothing on the way."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..base.console import note, progress_style
from ..base.errors import ArgumentError, LearnedShaderError, SourceError
from ..core.directory import DestinationError, SavedFiles, check_destination
from ..core.kinds import kind_named
from ..core.lattice import WHOLE, Jitter, Lattice
from ..core.learner import restored_trainer
from ..core.metrics import Metrics, Report, parameter_text
from ..core.options import Given, checked, implied_kind
from ..core.reading import read_checkpoint
from ..core.run_options import RunOptions
from ..core.scoring import NoValidPixelError
from ..core.source import Source
from ..core.task import Task
from ..gpu.adapters import describe, open_device
from .estimate import Countdown, announce
from .frames import KeptFrames
from .headless import HeadlessRun
from .history import read_history
from .loop import Loop
from .opening import admitted, open_request
from .resuming import resumed
from .signals import stop_requests
from .trials import Trials


@dataclass(frozen=True)
class Outcome:
    report: Report | None  # None if a signal stopped the run
    signal: int | None  # one that came while the finished run was scored has a report beside it
    steps: int
    bytes: int
    seconds: float

    def as_json(self) -> dict[str, Any]:
        scores = self.report.as_json() if self.report else {"psnr": None}
        return scores | {"steps": self.steps, "bytes": self.bytes, "seconds": self.seconds}


def train(source: str, output: Path, given: Given, kind_name: str | None = None) -> Outcome:
    """Without a kind, that of the run being resumed, or the one that the options imply."""
    started = time.perf_counter()
    resume = checked({"resume": given.get("resume")}).get("resume")
    files = SavedFiles(resume, to_resume=True) if resume else None
    saved = read_checkpoint(files, kind_name) if files else None
    kind = saved.kind if saved else kind_named(kind_name or implied_kind(given))
    given = admitted(kind, given, saved)
    # A run replaces only its own checkpoint. That is checked before any work is done.
    is_owned = resume is not None and os.path.exists(output) and resume.samefile(output)
    check_destination(output, overwrite=is_owned)

    device = open_device(given.get("adapter"))
    task = kind.task(open_request(device, given, source, saved))
    for name in task.space.held:
        raise ArgumentError(f"{name} varies in this run, so --uniform cannot hold it still.")
    size = f" at {task.size[0]}x{task.size[1]}" * (not task.space.signature.function)
    note(f"Learning {task.subject}{size} on {describe(device.adapter)}")
    _warn_of_idle_uniforms(task)
    trials = Trials(task)
    options, snapshot = resumed(task, files, saved) if files and saved else task.plan(trials)
    with restored_trainer(device, options, snapshot) as trainer:
        loop = Loop(task, trainer, frames=trials.frames if options.cycle else None)
        headless = HeadlessRun(loop, read_history(files) if files else [])
        _note_invalid_pixels(headless.check_source(), loop.source, options)
        if not trials.has_announced:
            announce(loop, (headless.total_steps - trainer.steps) * options.samples_per_step)
            trainer._restore(snapshot)
        report, signal = _run_to_end(headless, output, is_owned, given.get("save_every"))
        steps = trainer.steps
    if report and (tip := task.advice(report, options)):
        note(tip)
    return Outcome(report, signal, steps, options.model.file_size, time.perf_counter() - started)


def _run_to_end(
    headless: HeadlessRun, output: Path, owned: bool, save_every: int | None
) -> tuple[Report | None, int | None]:
    trainer = headless.loop.trainer
    with stop_requests() as stop:
        try:
            for _ in _with_progress(headless, save_every, stop):
                if save_every and trainer.steps % save_every == 0:
                    # A source may show nothing in its first frames.
                    with suppress(NoValidPixelError):
                        _save(headless, output, overwrite=owned)
                        owned = True
        except SourceError:
            with suppress(LearnedShaderError):
                _save(headless, output, overwrite=owned)
                note(f"The source failed at step {trainer.steps:,}. That much is in {output}.")
            raise
        # Before scoring, so that nothing which goes wrong there can cost the weights.
        _save(headless, output, overwrite=owned)
        if stop:
            return None, stop[0]
        report = headless.score()
        headless.save(output, overwrite=True, report=report)
    return report, stop[0] if stop else None


def _warn_of_idle_uniforms(task: Task) -> None:
    lattice = Lattice.over(task.size, 0) if task.source.sparse else WHOLE
    frames, jitter = KeptFrames(task), Jitter(lattice=lattice)
    for each in task.space.signature.adjustable:
        pairs = (
            [frames.pixels(sight, jitter) for sight in pair] for pair in task.space.pairs(each)
        )
        if all(np.array_equal(one, other, equal_nan=True) for one, other in pairs):
            note(
                f"Warning: {each.name} changed nothing in {task.source.name} at any setting that "
                "was tried. Check its range, and whether another uniform switches it off."
            )


def _note_invalid_pixels(metrics: Metrics, source: Source, options: RunOptions) -> None:
    pixels = metrics.size[0] * metrics.size[1]
    if invalid := pixels - metrics.all.pixels:
        is_named, at = isinstance(metrics.parameter, dict), parameter_text(metrics.parameter)
        where = (
            f" at {at}" if is_named else "" if source.default_range.still else f" at parameter {at}"
        )
        masked = options.alpha == "mask" and metrics.scored_on != "points"
        note(
            f"{invalid:,} of {pixels:,} pixels{where} are {'transparent or ' * masked}not finite, "
            "and will not be trained on." + " --alpha ignore trains on transparent ones." * masked
        )


def _with_progress(
    headless: HeadlessRun, save_every: int | None, stop: list[int]
) -> Iterator[None]:
    trainer, countdown = headless.loop.trainer, Countdown(headless.loop, headless.total_steps)
    with tqdm(
        total=headless.total_steps,
        initial=trainer.steps,
        bar_format="{percentage:3.0f}% |{bar}| step {n}/{total}{postfix}",
        **progress_style(),
    ) as bar:
        for loss in headless.train(save_every):
            left = tqdm.format_interval(countdown.seconds())
            bar.set_postfix_str(f"loss {loss:.2e}, {left} left", refresh=False)
            bar.update(trainer.steps - bar.n)
            if stop:
                return
            yield


def _save(headless: HeadlessRun, output: Path, overwrite: bool) -> None:
    """If `output` has filled up or been taken since the start, keeps the run somewhere else."""
    try:
        headless.save(output, overwrite)
    except DestinationError as error:
        try:
            rescue = Path(tempfile.mkdtemp(prefix="learned-shader-"))
            headless.save(rescue, overwrite=False)
        except (OSError, DestinationError):
            raise error from None
        raise DestinationError(
            f"{error}\nThe run is saved in {rescue} instead. Finish it with --resume {rescue}."
        ) from None
