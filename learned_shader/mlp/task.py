"""A coordinate network, set to learn one source."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.console import note
from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.snapshot import Snapshot
from ..encodings.registry import ENCODINGS
from ..encodings.room import Room
from ..gpu.offscreen import Draw, render_pixels
from ..kinds.drawing import Drawable, frame_scorer
from ..kinds.run_options import RunOptions
from ..kinds.sparse_drawing import draw_sparsely
from ..kinds.task import Growth, Player, Request, Score, Task, TrialRunner
from ..metrics.report import Metrics, Report
from ..options.table import ONLY, OPTIONS, Given, Group, checked, flags_of, rows
from ..sampling.lattice import Jitter, Lattice
from ..sampling.looping import Looped, looped_source, saved_fade, source_as_trained
from ..sampling.playing import MOST_FRAMES, MOST_PIXELS, whole_range_parameters
from ..sampling.source import ANY_MOMENT, Source
from ..signature.axis import STILL, Axis
from ..signature.domains.choosing import domain_for
from ..signature.points import Points, PointTextures
from ..signature.signature import PICTURE, Signature
from ..signature.space import FrameQuery, ParameterSpace
from .advice import advice, next_model, suggestion
from .budget import is_auto, unsearched
from .checkpoint import model_entry
from .description import build_model, expanded
from .lengths import default_length
from .model import Network
from .options import Options
from .planning import Planner, described, wanted_quality
from .trainer import Trainer

_WHOLE_PIXELS = 2**27
_OF_THE_SOURCE = ("angles", "over")  # keys that mean nothing until it is open


def check_request(given: Given, saved: Checkpoint[Network] | None) -> None:
    """A command has one texture of four channels, and one parameter."""
    description = unsearched(described(given), PICTURE, {})
    description = {k: v for k, v in description.items() if k not in _OF_THE_SOURCE}
    for model in (build_model(description), *([saved.model] if saved else [])):
        signature = model.signature
        names = ", ".join(each.name for each in signature.domain.maps)
        needs = {
            f"takes the inputs {names} from a renderer": bool(names),
            f"has {len(signature.parameters)} parameters": len(signature.parameters) > 1,
            f"has {signature.outputs} outputs": signature.picture.outputs > 4,
        }
        for reason in filter(needs.get, needs):
            raise ArgumentError(
                f"This model {reason}, so it is trained, drawn and scored from Python. "
                "`info` and `export` can open its checkpoint."
            )


def task(request: Request) -> Task:
    source = request.target
    assert source
    if source.domain_name != Source.domain_name:
        what = "traced" if source.domain_name == "traced" else "a material"
        raise ArgumentError(f"{source.name} is {what}, and the checkpoint is not of one.")
    if foreign := [name for name in request.given if OPTIONS[name].for_materials is ONLY]:
        raise ArgumentError(
            f"{flags_of(foreign[:1])} is for materials, and {source.name} is not one. A material "
            "is a folder of maps, or a function that gives them."
        )
    return NetworkTask(request)


def held_sliders(given: Given, signature: Signature) -> Mapping[str, Any]:
    """Of a checkpoint that is drawn alone."""
    values: Mapping[str, Any] = given.get("uniforms", {})
    for name in values.keys() - {each.name for each in signature.adjustable}:
        known = ", ".join(each.name for each in signature.adjustable)
        others = f"It has {known}." if known else "It has none: `train --vary` keeps them."
        raise ArgumentError(f"The checkpoint has no uniform {name!r}. {others}")
    return values


def player(request: Request) -> Player:
    given, saved = request.given, request.saved
    assert saved
    # A moment of a shader is the same at the end of any loop as at its start.
    loops = saved.signature.loops or saved.signature.parameters[0].moment is not None
    has = {"loop": loops, "fade": False, "tile": saved.signature.domain.tiles}
    if lacking := [name for name in has if given.get(name) and not has[name]]:
        raise ArgumentError(
            f"A checkpoint repeats only as it was trained to. Give {flags_of(lacking)} to `train`."
        )
    span = saved.signature.parameters[0].part(given.get("parameter_range"), "The checkpoint")
    size = given.get("size") or saved.size or Source.default_size
    values = held_sliders(given, saved.signature)
    return _Player(request.device, size, saved.signature, saved.signature.space(span, values))


class _Player(Player):
    def __init__(
        self, device: wgpu.GPUDevice, size: Size, signature: Signature, space: ParameterSpace
    ) -> None:
        super().__init__(size, space.span, space)
        self._points = PointTextures(device, signature.domain.arguments)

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

    def pixels(self, model: Any, query: FrameQuery, lattice: Lattice, source: Draw) -> Floats:
        if not lattice.pitch:
            return super().pixels(model, query, lattice, source)
        draw = partial(draw_sparsely, model, lattice=lattice)
        return render_pixels(model._device, draw, lattice.size, query)


class NetworkTask(Task):
    def __init__(self, request: Request) -> None:
        given, source, saved = request.given, request.target, request.saved
        assert source
        size = given.get("size") or (saved and saved.size) or source.default_size
        if saved:
            span = saved.signature.parameters[0]
            target = source_as_trained(request.device, source, size, given, saved)
        else:
            source = source.as_hdr() if described(given).get("transform") == "log" else source
            target, span = looped_source(request.device, source, size, _timing(source, given))
        super().__init__(request, target, size, span)
        self.original = source
        if saved:
            check_same_uniforms(saved.signature, source)
            _check_same_space(saved.signature, given)
        self.signature = saved.signature if saved else source.signature
        if not saved:
            domain = domain_for(described(given), self.signature.domain)
            self.signature = replace(self.signature, domain=domain)
        self.space = self.signature.space(span, given.get("uniforms"))

    def whole_range(self, span: Axis | None = None) -> list[FrameQuery]:
        source, pixels = self.source, math.prod(self.size)
        # A source that has to draw all of a picture for any of its pixels is given fewer.
        most = MOST_PIXELS // pixels if source.stored else max(_WHOLE_PIXELS // pixels, 64)
        times = whole_range_parameters(
            source, span or self.span, MOST_FRAMES if source.sparse else most
        )
        return self.space.whole_range(times)

    def plan(self, runner: TrialRunner, open_ended: bool = False) -> tuple[Options, Snapshot]:
        options = Planner(self, runner, open_ended).options()
        return options, Snapshot.starting_from(options.initial_parameters())

    def learned_as(self, saved: Checkpoint[Network]) -> Given:
        model, span = saved.model, self.span
        domain = model.signature.domain
        own: dict[str, Any] = {"tile": domain.tiles, "transform": model.transform}
        own |= domain.model_keys
        if isinstance(self.source, Looped):
            own |= {"parameter_range": self.source.asked_range, "loop": True, **saved_fade(saved)}
        elif span.limits:
            own |= {"parameter_range": span.limits}
        return {**super().learned_as(saved), **own}

    def check_same_model(self) -> None:
        given, saved = self.request.given, self.request.saved
        assert saved
        model, max_kib, description = saved.model, given.get("max_kib"), described(given)
        entry = model_entry(model)
        own = {row.name: entry[row.name] for row in rows([Group.MODEL_KEY])}
        same = all(description.get(key, value) == value for key, value in own.items())
        same &= model.cost <= given.get("max_cost", model.cost)
        same &= model.gpu_size <= 1024 * given.get("max_gpu_kib", model.gpu_size)
        if "model" in given and not is_auto(description):
            keys, gpu = {"transform": model.transform} | description, given.get("max_gpu_kib")
            wanted = build_model(keys, model.signature, max_kib, None, gpu)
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

    def scorer(self, model: Drawable, checkpoint: Checkpoint[Network]) -> Score:
        score = frame_scorer(model, checkpoint)
        return lambda frame, parameter: score(frame, *self.asked(parameter))

    def player(self, options: RunOptions) -> Player:
        return _Player(self.device, self.size, self.signature, self.space)

    def advice(self, report: Report, options: Options) -> str | None:
        given = self.request.given
        is_resumed = self.request.saved is not None
        return advice(
            report, options, given.get("quality") if is_resumed else wanted_quality(given)
        )

    def suggestion(self, options: Options) -> str:
        return suggestion(options, self.size)

    def growth(self, options: Options) -> Growth:
        usual = math.prod(default_length("tuned", options.model, options.searched))
        return Growth(usual, next_model(options, self.size))

    def with_target(self, target: Source) -> NetworkTask:
        given = {**self.request.given, "size": self.size}
        return NetworkTask(replace(self.request, target=target, given=given))


def check_same_uniforms(saved: Signature, source: Source) -> None:
    def flags(signature: Signature) -> str:
        words = [
            f"{OPTIONS[name].flag} {word}"
            for name, value in checked(signature.source_options).items()
            for (word,) in OPTIONS[name].type.spell(value)
        ]
        return " ".join(words) or "no --vary"

    if flags(saved) != flags(source.signature):
        raise ArgumentError(
            f"--vary and --function cannot change, and the checkpoint was trained with "
            f"{flags(saved)}. Leave them out."
        )
    if not saved.domain.gives_colors and saved.outputs != source.signature.outputs:
        raise ArgumentError(f"{source.name} no longer returns the type that was learned.")


def _check_same_space(saved: Signature, given: Given) -> None:
    if given.get("color_space", saved.color_space) != saved.color_space:
        raise ArgumentError(
            f"--color-space cannot change, and the checkpoint was trained with "
            f"{saved.color_space}. Leave the flag out."
        )


def _timing(source: Source, given: Given) -> Given:
    """A source that ignores its parameter is learned as a still, so that the model cannot drift."""
    if not source.timeless or not _can_be_still(source, given):
        return given
    note(f"{source.name} does not change with time, so it is learned as a still.")
    looping = ("loop", "fade") if given.get("loop") else ()
    return {k: v for k, v in given.items() if k not in looping} | {"parameter_range": ANY_MOMENT}


def _can_be_still(source: Source, given: Given) -> bool:
    """Some models have grids that lie over time."""
    still = Signature((STILL,), uniforms=source.uniforms)
    try:
        build_model(unsearched(described(given), still, {}), still)
    except ArgumentError:
        return False
    return True


def _unsized(model: Network, description: Mapping[str, Any]) -> object:
    """All of a model but the shapes that a budget chose, which depend on the source."""
    keys = expanded(description)
    chosen = tuple(
        each for each in ENCODINGS if each.for_budget(keys, model.signature, Room(0, 0), None)
    )
    fixed = tuple(each for each in model.encodings if not isinstance(each, chosen))
    return replace(model, encodings=fixed, max_bytes=0), list(map(type, model.encodings))
