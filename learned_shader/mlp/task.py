"""A coordinate network, set to learn one source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.console import note
from ..base.errors import ArgumentError
from ..core.checkpoint import Checkpoint
from ..core.drawing import frame_scorer
from ..core.holdout import held_out
from ..core.lattice import Jitter
from ..core.looping import Looped, as_asked, as_learned, saved_fade
from ..core.metrics import Metrics, Report
from ..core.optimizer import Snapshot
from ..core.options import OPTIONS, Given, Group, flags_of, in_groups, rows
from ..core.points import Points, PointTextures
from ..core.run_options import RunOptions
from ..core.scored_values import HeldOutFrames
from ..core.signature import PICTURE, STILL, Signature
from ..core.source import ANY_MOMENT, Source
from ..core.space import Space
from ..core.task import Player, Request, Score, Studio, Task
from ..encodings.encoding import Preview
from ..encodings.registry import ENCODINGS
from .advice import advice, cures
from .checkpoint import model_entry
from .description import as_model_file, build_model, expanded, read_description, within_cost
from .lengths import cycle_for, default_length, frames_for
from .model import Network
from .options import Options
from .reference import to_log
from .search import Budget, Search, is_auto, unsearched
from .shader import LearnedShader
from .trainer import Trainer


def check_request(given: Given, saved: Checkpoint[Network] | None) -> None:
    """A command has one texture of four channels, and one parameter."""
    description = unsearched(_description(given), PICTURE, None, None)
    for model in (build_model(description), *([saved.model] if saved else [])):
        signature = model.signature
        names = ", ".join(each.name for each in signature.inputs)
        needs = {
            f"takes the inputs {names} from a renderer": signature.inputs
            and not signature.function,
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
    # A moment of a shader is the same at the end of any loop as at its start.
    loops = saved.signature.loops or saved.signature.parameters[0].moment is not None
    has = {"loop": loops, "fade": False, "tile": saved.signature.tiles}
    if lacking := [name for name in has if given.get(name) and not has[name]]:
        raise ArgumentError(
            f"A checkpoint repeats only as it was trained to. Give {flags_of(lacking)} to `train`."
        )
    span = saved.signature.parameters[0].part(given.get("parameter_range"), "The checkpoint")
    size, values = given.get("size") or saved.size or Source.default_size, given.get("uniforms", {})
    for name in values.keys() - {each.name for each in saved.signature.adjustable}:
        known = ", ".join(each.name for each in saved.signature.adjustable)
        others = f"It has {known}." if known else "It has none: `train --vary` keeps them."
        raise ArgumentError(f"The checkpoint has no uniform {name!r}. {others}")
    return _Player(request.device, size, Space.of(saved.signature, span, values))


class _Player(Player):
    def __init__(self, device: wgpu.GPUDevice, size: Size, space: Space) -> None:
        super().__init__(size, space.span, space)
        self._points = PointTextures(device, space.signature.arguments)

    def draw(
        self,
        model: Any,
        encoder: wgpu.GPUCommandEncoder,
        frames: Mapping[str, wgpu.GPUTexture],
        parameter: Any,
        source_frame: Callable[[], wgpu.GPUTexture],
    ) -> None:
        frame = frames["learned"]
        if isinstance(parameter, Points):
            inputs = self._points.of(parameter, (frame.width, frame.height))
            model.evaluate(encoder, frame, 0.0, inputs=inputs)
        else:
            model.evaluate(encoder, frame, parameter)


class NetworkTask(Task):
    def __init__(self, request: Request) -> None:
        given, source, saved = request.given, request.target, request.saved
        assert source
        size = given.get("size") or (saved and saved.size) or source.default_size
        if saved:
            span = saved.signature.parameters[0]
            target = as_learned(request.device, source, size, given, saved)
        else:
            source = source.as_hdr() if _description(given).get("transform") == "log" else source
            target, span = as_asked(request.device, source, size, _timing(source, given))
        super().__init__(request, target, size, span)
        self.original = source
        if saved:
            _check_same_uniforms(saved.signature, source)
            _check_same_space(saved.signature, given)
        signature = saved.signature if saved else source.signature
        self.space = Space.of(signature, span, given.get("uniforms"))

    def plan(self, studio: Studio, open_ended: bool = False) -> tuple[Options, Snapshot]:
        given = self.request.given
        training = in_groups(given, Group.TRAINING)
        usual = "deep" if self.source.signature.adjustable else "tiny"
        description: Mapping[str, Any] = _description(given, usual)
        options = Options(**training, fade=given.get("fade"))
        signature = replace(
            self.source.signature, alpha=options.alpha == "learn", parameters=(self.span,)
        )
        if signature.function:
            if signature.alpha:
                raise ArgumentError("All of a function's result is learned. Leave out --alpha.")
            # No point is seen twice, so none need be held out.
            options = replace(options, holdout=False)
        elif signature.uniforms:
            options = replace(options, frames=frames_for(self.source, self.size))
        signature = signature.repeating(False, given.get("tile", False))
        preview = self._preview(studio, options, description.get("transform", "linear"))
        max_kib, max_cost, chooses = (
            given.get("max_kib"),
            given.get("max_cost"),
            is_auto(description),
        )

        def whole_run(model: Network) -> Options:
            steps, batch_size = default_length(options.recipe, model, chooses)
            length = {"total_steps": given.get("steps", steps), "batch_size": batch_size}
            goes_round = (chooses or model.trainable) and options.recipe == "tuned"
            is_fresh = self.source.stored or signature.adjustable
            cycle = cycle_for(model, self.size) if goes_round and not is_fresh else None
            return replace(options, model=model, cycle=cycle, **length | training)

        if chooses:
            budget = Budget.of(description, signature, max_kib, max_cost)
            description, max_kib = Search(budget, studio, preview, whole_run).best(), budget.max_kib
        model = within_cost(build_model(description, signature, max_kib, preview), max_cost)
        if chooses:
            text = as_model_file(description, model)
            note(f"Chose this model. As a .toml file for --model, it skips the search:\n{text}")
        elif "max_kib" in given and not model.trainable:
            note("This model has no grids to fill --max-kib with. For those, add --model auto.")
        options = replace(options, model=model) if open_ended else whole_run(model)
        return options, Snapshot.starting_from(options.initial_parameters())

    def learned_as(self, saved: Checkpoint[Network]) -> Given:
        model, span = saved.model, self.span
        own: dict[str, Any] = {"tile": model.signature.tiles, "transform": model.transform}
        own |= {"domain": "direction"} if model.is_sky else {}
        if isinstance(self.source, Looped):
            own |= {"parameter_range": self.source.asked_range, "loop": True, **saved_fade(saved)}
        elif not span.still or span.moment is not None:
            own |= {"parameter_range": (span.moment,) * 2 if span.still else tuple(span)}
        return {**super().learned_as(saved), **own}

    def check_same_model(self) -> None:
        given, saved = self.request.given, self.request.saved
        assert saved
        model, max_kib, description = saved.model, given.get("max_kib"), _description(given)
        entry = model_entry(model)
        own = {row.name: entry[row.name] for row in rows([Group.MODEL_KEY])}
        same = all(description.get(key, value) == value for key, value in own.items())
        same &= model.cost <= given.get("max_cost", model.cost)
        if "model" in given and not is_auto(description):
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
        parameter: Any,
        jitter: Jitter,
        steps: int,
    ) -> None:
        own, inputs = self.asked(parameter)
        trainer._train(encoder, frame, own, steps, inputs, jitter[:2], jitter.lattice)

    def metrics(self, trainer: Trainer, frame: wgpu.GPUTexture, parameter: Any) -> Metrics:
        own, inputs = self.asked(parameter)
        return trainer.metrics(frame, own, inputs=inputs)

    def scorer(self, checkpoint: Checkpoint[Network]) -> Score:
        shader = LearnedShader(self.device, checkpoint, self.request.precision)
        score = frame_scorer(shader, checkpoint)
        return lambda frame, parameter: score(frame, *self.asked(parameter))

    def player(self, options: RunOptions) -> Player:
        return _Player(self.device, self.size, self.space)

    def advice(self, report: Report, options: Options) -> str | None:
        return advice(report, options, self.cures(options.model))

    def cures(self, model: Network) -> str:
        return cures(model, self.size)

    def with_target(self, target: Source) -> NetworkTask:
        given = {**self.request.given, "size": self.size}
        return NetworkTask(replace(self.request, target=target, given=given))

    def _preview(self, studio: Studio, options: Options, transform: str) -> Preview:
        frames = HeldOutFrames(self.source, self.span, options.holdout)

        def frame(t: float) -> Floats:
            sight = self.space.at(frames.avoid(self.span.from_t(t)))
            pixels = self.space.signature.displayed(studio.pixels(sight))
            return _trained_part(pixels, options.holdout, options.alpha, transform)

        return Preview(self.size, frame)


def _check_same_uniforms(saved: Signature, source: Source) -> None:
    def flags(signature: Signature) -> str:
        words = [f"--function {signature.function}"] * bool(signature.function)
        ranges = OPTIONS["vary"].check({each.name: each.limits for each in signature.adjustable})
        words += [f"--vary {word}" for (word,) in OPTIONS["vary"].type.spell(ranges)]
        return " ".join(words) or "no --vary"

    if flags(saved) != flags(source.signature):
        raise ArgumentError(
            f"--vary and --function cannot change, and the checkpoint was trained with "
            f"{flags(saved)}. Leave them out."
        )
    if saved.function and saved.outputs != source.signature.outputs:
        raise ArgumentError(f"{source.name} no longer returns the type that was learned.")


def _check_same_space(saved: Signature, given: Given) -> None:
    if given.get("color_space", saved.color_space) != saved.color_space:
        raise ArgumentError(
            f"--color-space cannot change, and the checkpoint was trained with "
            f"{saved.color_space}. Leave the flag out."
        )


def _timing(source: Source, given: Given) -> Given:
    """A source that ignores its parameter is learned as a still, so that the model cannot drift."""
    if not source.timeless or not _can_be_still(given):
        return given
    note(f"{source.name} does not change with time, so it is learned as a still.")
    looping = ("loop", "fade") if given.get("loop") else ()
    return {k: v for k, v in given.items() if k not in looping} | {"parameter_range": ANY_MOMENT}


def _can_be_still(given: Given) -> bool:
    """Some models have grids that lie over time."""
    still = Signature((STILL,))
    try:
        build_model(unsearched(_description(given), still, None, None), still)
    except ArgumentError:
        return False
    return True


def _description(given: Given, usual: str = "tiny") -> dict[str, Any]:
    """Flags win over a file's keys."""
    return read_description(given.get("model", usual)) | in_groups(given, Group.MODEL_KEY)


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
