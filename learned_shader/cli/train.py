"""`learned-shader train`."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..checkpoint.directory import COMPARISON, LOSS_PLOT, DestinationError, check_destination
from ..checkpoint.format import UNKNOWN_DIGEST, Checkpoint, read_checkpoint
from ..checks import Size
from ..description import build_model
from ..errors import ArgumentError, LearnedShaderError
from ..gpu.adapters import describe, open_device
from ..inference.metrics import Metrics
from ..inference.scoring import NoValidPixelError
from ..loop.headless import HeadlessRun
from ..loop.history import read_history
from ..loop.render_loop import SourceError
from ..sources.scene import built_in_scenes
from ..sources.source import Settings, Source
from ..training.options import Options
from ..training.resume import read_resume
from ..training.state import Snapshot
from ..training.trainer import Trainer, restored_trainer
from .advice import advice, default_length
from .models import check_drawable, described, model_for
from .output import ForgivingStderr, note, say, say_json
from .signals import stop_requests
from .sources import open_and_warn

_FLAGS = {"parameter_range": "--range", "holdout": "--no-holdout"}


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
    saved = read_checkpoint(resume) if resume else None
    # A command replaces only its own run's checkpoint.
    owned = resume is not None and os.path.exists(output) and resume.samefile(output)
    check_destination(output, overwrite=owned)

    device = open_device(adapter)
    span = saved.parameter_range if saved else given.get("parameter_range")
    inputs = Settings(channels, uniforms, saved.size if saved else size, span)
    opened = open_and_warn(device, source, inputs)
    if opened.default_range.still and "parameter_range" in given:
        raise ArgumentError(f"{opened.name} is a still, so it has no parameter. Leave out --range.")
    if resume and saved:
        check_drawable(saved.model)
        if model or max_kib or domain or transform:
            _check_same_model(resume, saved, description, bool(model), max_kib)
        options, snapshot = _resumed(resume, saved, opened, given, size, steps)
        size, history = snapshot.progress.size, read_history(resume)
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
    with restored_trainer(device, options, snapshot) as trainer:
        headless = HeadlessRun(device, opened, size, trainer, options, history)
        _note_invalid_pixels(headless.check_source(), opened, options)
        with stop_requests() as stop:
            try:
                for _ in _with_progress(headless, trainer, save_every, stop):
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

            size_in_bytes = len(read_checkpoint(output).data)
            result: dict[str, Any] = {"steps": trainer.steps, "bytes": size_in_bytes}
            if stop:
                note(f"Stopped at step {trainer.steps:,} and saved to {output}. To go on:")
                note("  " + _resume_command(source, inputs, output, save_every, adapter))
                if as_json:
                    say_json({"psnr": None, **result, "seconds": time.perf_counter() - started})
                sys.exit(128 + stop[0])
            report = headless.score()
            headless.save(output, overwrite=True, report=report)

    if tip := advice(report, options):
        note(tip)
    result["seconds"] = time.perf_counter() - started
    if as_json:
        say_json({**report.as_json(), **result})
    else:
        say(report.describe())
        say(
            f"Saved {result['bytes']:,} bytes of weights to {output} "
            f"after {result['steps']:,} steps, in {result['seconds']:.0f} s."
        )
        say(f"Pictures: {output / COMPARISON}, {output / LOSS_PLOT}")


def _note_invalid_pixels(metrics: Metrics, source: Source, options: Options) -> None:
    pixels = metrics.size[0] * metrics.size[1]
    if invalid := pixels - metrics.all.pixels:
        where = "" if source.default_range.still else f" at parameter {metrics.parameter:g}"
        masked = options.alpha == "mask"
        note(
            f"{invalid:,} of {pixels:,} pixels{where} are {'transparent or ' * masked}not finite, "
            "and will not be trained on." + " --alpha ignore trains on transparent ones." * masked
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


def _resumed(
    directory: Path,
    saved: Checkpoint,
    source: Source,
    given: dict[str, Any],
    size: Size | None,
    steps: int | None,
) -> tuple[Options, Snapshot]:
    options, snapshot = read_resume(directory, saved)
    if saved.is_of_another_source(source.digest):
        raise ArgumentError(
            f"{directory} was learned from another source than {source.name}, or it was edited "
            "since, or has other channels or uniforms. Resume with the original, or start anew."
        )
    if saved.facts.get("sourceShaderDigest") == UNKNOWN_DIGEST:
        note(f"Warning: {directory} does not say what it was learned from; assuming {source.name}.")
    options = replace(options, learning_rate=given.pop("learning_rate", options.learning_rate))
    before = {name: getattr(options, name) for name in given} | {"size": snapshot.progress.size}
    for name, value in (given | {"size": size}).items():
        if value is not None and value != before[name]:
            flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
            raise ArgumentError(
                f"{flag} cannot change when resuming, and {directory} was trained with "
                f"{name.replace('_', ' ')} {before[name]}. Leave the flag out."
            )
    total_steps = steps or options.total_steps
    if total_steps is None or total_steps < snapshot.progress.steps:
        raise ArgumentError(
            f"{directory} has had {snapshot.progress.steps:,} steps. "
            "Give --steps a larger number: it counts from the start of the run."
        )
    return replace(options, total_steps=total_steps), snapshot


def _with_progress(
    headless: HeadlessRun, trainer: Trainer, save_every: int | None, stop: list[int]
) -> Iterator[None]:
    with tqdm(
        total=headless.total_steps,
        initial=trainer.steps,
        bar_format="{percentage:3.0f}% |{bar}| step {n}/{total}{postfix}, {remaining} left",
        mininterval=0.1 if sys.stderr.isatty() else 2,
        smoothing=0.05,
        dynamic_ncols=True,
        file=ForgivingStderr(),
    ) as bar:
        for loss in headless.train(save_every):
            bar.set_postfix_str(f"loss {loss:.2e}", refresh=False)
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


def _resume_command(
    source: str, inputs: Settings, output: Path, save_every: int | None, adapter: str | None
) -> str:
    # A checkpoint that has the scene's name would otherwise be taken for the source.
    if source in built_in_scenes() and Path(source).is_dir():
        source = f"builtin:{source}"
    elif source.startswith("-"):
        source = os.path.join(os.curdir, source)
    started_as_module = Path(sys.argv[0]).name == "__main__.py"
    program = [sys.executable, "-m", "learned_shader"] if started_as_module else [sys.argv[0]]
    words = [*program, "train", source, "-o", str(output), "--resume", str(output)]
    for number, path in inputs.channels.items():
        words += ["--channel", str(number), str(path)]
    for name, numbers in inputs.uniforms.items():
        words += ["--uniform", name, ",".join(map(repr, numbers))]
    if save_every:
        words += ["--save-every", str(save_every)]
    if adapter:
        words += ["--adapter", adapter]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
