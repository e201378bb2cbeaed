"""A coordinate network, set to learn one source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.console import note
from ..base.errors import ArgumentError
from ..core.checkpoint import Checkpoint
from ..core.drawing import frame_scorer
from ..core.holdout import held_out
from ..core.metrics import Metrics, Report
from ..core.optimizer import Snapshot
from ..core.options import Given, Group, in_groups, rows
from ..core.scored_values import HeldOutFrames
from ..core.source import Source
from ..core.task import Player, Request, Score, Task
from ..encodings.encoding import Preview
from ..encodings.registry import ENCODINGS
from ..gpu.offscreen import render_pixels
from .advice import advice, default_length
from .checkpoint import model_entry
from .description import build_model, expanded, read_description
from .model import Network
from .options import Options
from .reference import to_log
from .shader import LearnedShader
from .trainer import Trainer


def check_request(given: Given, saved: Checkpoint[Network] | None) -> None:
    """A command has one texture of four channels, and one parameter."""
    for model in (build_model(_description(given)), *([saved.model] if saved else [])):
        signature = model.signature
        names = ", ".join(each.name for each in signature.inputs)
        needs = {
            f"takes the inputs {names} from a renderer": signature.inputs,
            f"has {len(signature.parameters)} parameters": len(signature.parameters) > 1,
            f"has {signature.outputs} outputs": signature.outputs > 4,
        }
        for reason in filter(needs.get, needs):
            raise ArgumentError(
                f"This model {reason}, so it is trained, drawn and scored from Python. "
                "`info` and `export` can open its checkpoint."
            )


def player(request: Request) -> Player:
    given, saved = request.given, request.saved
    assert saved
    span = saved.signature.parameters[0].part(given.get("parameter_range"), "The checkpoint")
    return Player(given.get("size") or saved.size or Source.default_size, span)


class NetworkTask(Task):
    def __init__(self, request: Request) -> None:
        given, source, saved = request.given, request.target, request.saved
        assert source
        size = given.get("size") or (saved and saved.size) or source.default_size
        span = source.default_range.over(given.get("parameter_range"), source.name)
        super().__init__(request, source, size, saved.signature.parameters[0] if saved else span)

    def plan(self, open_ended: bool = False) -> tuple[Options, Snapshot]:
        given = self.request.given
        training, description = in_groups(given, Group.TRAINING), _description(given)
        options = Options(**training)
        signature = replace(self.source.signature, alpha=options.alpha == "learn")
        signature = replace(signature, parameters=(self.span, *self.source.other_axes))
        preview = self._preview(options, description.get("transform", "linear"))
        model = build_model(description, signature, given.get("max_kib"), preview)
        if "max_kib" in given and not model.trainable:
            note("This model has no grids to fill --max-kib with. For those, add --model grid.")
        options = replace(options, model=model)
        if not open_ended:
            steps, batch_size = default_length(options.recipe, model)
            length = {"total_steps": given.get("steps", steps), "batch_size": batch_size}
            options = replace(options, **length | training)
        return options, Snapshot.starting_from(options.initial_parameters())

    def check_same_model(self) -> None:
        given, saved = self.request.given, self.request.saved
        assert saved
        model, max_kib, description = saved.model, given.get("max_kib"), _description(given)
        entry = model_entry(model)
        own = {row.name: entry[row.name] for row in rows([Group.MODEL_KEY])}
        same = all(description.get(key, value) == value for key, value in own.items())
        if "model" in given:
            wanted = build_model(own | description, model.signature, max_kib)
            same &= _unsized(wanted, description) == _unsized(model, description)
        kib = f"{model.file_size / 1024:.0f} KiB"
        if not same or (max_kib and model.file_size > 1024 * max_kib):
            raise ArgumentError(
                f"The model cannot change when resuming, and {given['resume']} has a "
                f"{model.describe()} of {kib}. Leave out the flags that pick one."
            )
        if max_kib:
            note(f"Resuming keeps the model's {kib}, whatever --max-kib says.")

    def train(
        self,
        trainer: Trainer,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: float,
        jitter: tuple[float, float],
        steps: int,
    ) -> None:
        trainer.train(encoder, frame, parameter, steps, jitter=jitter)

    def metrics(self, trainer: Trainer, frame: wgpu.GPUTexture, parameter: float) -> Metrics:
        return trainer.metrics(frame, parameter)

    def scorer(self, checkpoint: Checkpoint[Network]) -> Score:
        return frame_scorer(LearnedShader(self.device, checkpoint), checkpoint)

    def advice(self, report: Report, options: Options) -> str | None:
        return advice(report, options)

    def with_target(self, target: Source) -> NetworkTask:
        given = {**self.request.given, "size": self.size}
        return NetworkTask(replace(self.request, target=target, given=given))

    def _preview(self, options: Options, transform: str) -> Preview:
        frames = HeldOutFrames(self.source, self.span, options.holdout)

        def frame(t: float) -> Floats:
            parameter = frames.avoid(self.span.from_t(t))
            pixels = render_pixels(self.device, self.source.render, self.size, parameter)
            return _trained_part(pixels, options.holdout, options.alpha, transform)

        return Preview(self.size, frame)


def _description(given: Given) -> dict[str, Any]:
    """Flags win over a file's keys."""
    return read_description(given.get("model", "tiny")) | in_groups(given, Group.MODEL_KEY)


def _unsized(model: Network, description: Mapping[str, Any]) -> object:
    """All of a model but the shapes that a budget chose, which depend on the source."""
    keys = expanded(description)
    chosen = tuple(each for each in ENCODINGS if each.for_budget(keys, model.domain, 0, None))
    fixed = tuple(each for each in model.encodings if not isinstance(each, chosen))
    return replace(model, encodings=fixed), list(map(type, model.encodings))


def _trained_part(pixels: Floats, holdout: bool, alpha: str, transform: str) -> Floats:
    """What is learned, with each pixel that must not shape a weight replaced by the one before."""
    flat = pixels.reshape(-1, 4)
    learned = flat if alpha == "learn" else flat[:, :3]
    usable = np.asarray(np.isfinite(learned).all(1))
    if alpha == "mask":
        usable &= np.abs(flat[:, 3] - 1) <= 0.001
    numbers = np.arange(len(flat))
    if holdout:
        usable &= ~held_out(numbers)
    colors = np.where(usable[:, None], learned, 0).clip(-1e6, 1e6)
    colors = colors[np.maximum.accumulate(np.where(usable, numbers, usable.argmax()))]
    if transform == "log":
        colors[:, :3] = to_log(colors[:, :3])
    return colors.reshape(*pixels.shape[:2], -1)
