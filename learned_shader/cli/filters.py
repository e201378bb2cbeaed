"""`learned-shader filter`, and what the other commands do with a filter."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..base.files import check_not_read, check_writable
from ..conv.checkpoint import FilterCheckpoint
from ..conv.drawing import LearnedFilter
from ..conv.linearity import LINEAR, POLISHING_RATE, fit_linear
from ..conv.options import FilterOptions
from ..conv.pairs import InputFrame, Pair
from ..conv.pictures import filtered
from ..conv.trainer import FilterTrainer, check_room, preset_model, read_filter_resume
from ..core.directory import SavedFiles
from ..core.learner import restored_trainer
from ..core.metrics import Metrics, Report
from ..core.optimizer import Snapshot
from ..core.reading import read_filter
from ..core.scored_values import HeldOutFrames, unseen_parameters
from ..core.source import Settings
from ..gpu.adapters import describe, open_device
from ..mlp.advice import filter_advice
from ..run.evaluation import score_source
from ..run.filter_loop import FilterLoop
from ..run.headless import HeadlessRun
from ..run.history import read_history
from ..run.resuming import resume_command, resumed, source_word
from ..run.running import Destination, run_to_end
from ..sources import is_shadertoy
from ..sources.media.images import check_extension, converted, write_image
from ..sources.media.reading import read_image
from .output import note
from .sources import open_and_warn

_STEPS = 8000


def train(
    target: str,
    output: Path,
    input: str | None,
    scale: int | None,
    model: str | None,
    size: Size | None,
    steps: int | None,
    no_holdout: bool,
    save_every: int | None,
    resume: Path | None,
    as_json: bool,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
    **settings: Any,
) -> None:
    started = time.perf_counter()
    settings["holdout"] = False if no_holdout else None
    given = {name: value for name, value in settings.items() if value is not None}
    files = SavedFiles(resume, to_resume=True) if resume else None
    saved = read_filter(files) if files else None
    built = preset_model(model or "tiny", scale or (saved.model.scale if saved else 1))
    if saved and ((model and built != saved.model) or built.scale != saved.model.scale):
        raise ArgumentError(
            f"The model cannot change when resuming, and {resume} has a {saved.model.describe()}. "
            "Leave out --model and --scale."
        )
    destination = Destination(output, resume, save_every)
    device, inputs = open_device(adapter), Settings(channels, uniforms, size)
    pair = open_pair(device, target, input, built.scale, inputs, saved)
    if resume and files and saved:
        state = read_filter_resume(files, saved)
        options, snapshot = resumed(resume, saved, state, pair, given, pair.default_size, steps)
    else:
        options = replace(fresh_options(pair, model), total_steps=steps or _STEPS, **given)
        options, snapshot = _start(pair, options, may_choose=model is None)

    width, height = pair.default_size
    origin = pair.input.name if pair.input else "its half"
    note(f"Learning {pair.name} from {origin} at {width}x{height} on {describe(device.adapter)}")

    def command() -> str:
        words = ["filter", "train", source_word(target)]
        words += ["--input", source_word(input)] if input else []
        words += ["--size", "{}x{}".format(*size)] if size else []
        return resume_command(words, inputs, destination, adapter)

    with restored_trainer(FilterTrainer, device, options, snapshot) as trainer:
        history = read_history(files) if files else []
        run_to_end(
            HeadlessRun(FilterLoop(pair, trainer, options), history),
            destination,
            command,
            filter_advice,
            started,
            as_json,
        )


def apply(directory: Path, image: Path, output: Path, adapter: str | None) -> None:
    check_extension(output)
    check_not_read(output, [image])
    check_writable(output)
    checkpoint, picture = read_filter(directory), read_image(image)
    for warning in picture.warnings:
        note(f"Warning: {warning}")
    device = open_device(adapter)
    pixels = picture.pixels
    # Like every .npy file, this one holds the model's own numbers.
    if image.suffix.lower() != ".npy":
        pixels = converted(pixels, picture.color_space, checkpoint.input_color_space)
    result = filtered(device, LearnedFilter(device, checkpoint), pixels)
    write_image(output, result, checkpoint.color_space)
    note(f"Wrote {output}: {result.shape[1]}x{result.shape[0]}")


def open_pair(
    device: wgpu.GPUDevice,
    target: str,
    input: str | None,
    scale: int,
    settings: Settings,
    saved: FilterCheckpoint | None = None,
) -> Pair:
    """The size is `saved`'s by default, except for pictures that it was not learned from."""
    names = [target, *([input] if input else [])]
    # With no Shadertoy shader among them, the target refuses the channels and uniforms.
    takers = [name for name in names if is_shadertoy(name)] or [target]
    plain = replace(settings, channels={}, uniforms={})
    opened, *other = (open_and_warn(device, n, settings if n in takers else plain) for n in names)
    spaces = (saved.input_color_space, saved.color_space) if saved else None
    at_size = partial(Pair, device, opened, other[0] if other else None, scale, color_spaces=spaces)
    pair = at_size(settings.size)
    if saved and not settings.size and saved.size not in (None, pair.default_size):
        are_shaders = not any(each.stored for each in (opened, *other))
        if are_shaders or not saved.is_of_another_source(pair.digest):
            return at_size(saved.size)
    return pair


def fresh_options(pair: Pair, model: str | None) -> FilterOptions:
    built = preset_model(model or "tiny", pair.scale)
    check_room(built, pair.input_size)
    return FilterOptions(
        model=built, color_space=pair.color_space, input_color_space=pair.input_color_space
    )


def _start(pair: Pair, options: FilterOptions, may_choose: bool) -> tuple[FilterOptions, Snapshot]:
    fit = (
        fit_linear(pair, options)
        if pair.scale == 1 and (may_choose or options.model == LINEAR)
        else None
    )
    if fit is None or (may_choose and not fit.is_good):
        return options, Snapshot.starting_from(options.initial_parameters())
    if may_choose:
        note("A linear filter fits this, and holds for any picture. Using --model linear.")
    options = replace(options, model=LINEAR, learning_rate=options.learning_rate or POLISHING_RATE)
    return options, Snapshot.starting_from(fit.parameters)


def score(checkpoint: FilterCheckpoint, pair: Pair, parameters: tuple[float, ...]) -> Report:
    """No tile of another source has been trained on, so then all of them count."""
    device, given = pair.device, InputFrame.of(pair, checkpoint.alpha)
    drawer = LearnedFilter(device, checkpoint)
    is_own = not checkpoint.is_of_another_source(pair.digest)
    holdout = checkpoint.holdout and is_own

    def metrics(target: wgpu.GPUTexture, parameter: float) -> Metrics:
        frames = given.now(device, parameter, target), target
        return drawer._score(*frames, checkpoint.alpha, holdout, checkpoint.size)._at(parameter)

    values = parameters or unseen_parameters(pair.default_range)
    held_out = HeldOutFrames(pair, pair.default_range, checkpoint.holdout)
    report = score_source(device, pair, pair.default_size, values, metrics, held_out)
    return report if is_own else replace(report, unseen_frames=None)
