"""A network, set to learn one material."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import wgpu

from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.snapshot import Snapshot
from ..kinds.drawing import Drawable, frame_scorer
from ..kinds.run_options import RunOptions
from ..kinds.task import Player, Request, Score, Task, TrialRunner
from ..metrics.report import Metrics, Report
from ..mlp.options import Options
from ..mlp.task import check_same_uniforms, held_sliders
from ..mlp.trainer import Trainer
from ..options.table import NEVER, OPTIONS, Given, flags_of
from ..sampling.lattice import Jitter
from ..sampling.source import Source
from ..signature.axis import Axis
from ..signature.space import FrameQuery
from ..sources.materials.lighting import surface_of
from ..sources.materials.source import MaterialSource
from .drawing import SheetPlayer
from .loop import MaterialLoop
from .planning import check_budget, model_for, planned
from .report import MaterialReport
from .scoring import scored_settings

_SHAPING = ("bits_per_texel", "latents", "max_cost")


def check_options(given: Given) -> None:
    foreign = [name for name in given if OPTIONS[name].for_materials is NEVER]
    foreign += ["holdout"] if given.get("holdout") else []
    if foreign:
        raise ArgumentError(
            f"A material takes no {flags_of(foreign)}. "
            "Its model follows from --bits-per-texel, --latents and --max-cost."
        )


def player(request: Request) -> Player:
    assert request.saved
    check_options(request.given)
    signature = request.saved.signature
    held = held_sliders(request.given, signature)
    return SheetPlayer(signature, signature.space(signature.parameters[0], held))


def task(request: Request) -> Task:
    return MaterialTask(request)


class MaterialTask(Task):
    has_presets = has_gaps = False
    loop_type = MaterialLoop
    source: MaterialSource

    def __init__(self, request: Request) -> None:
        given, source, saved = request.given, request.target, request.saved
        assert source
        if not isinstance(source, MaterialSource):
            raise ArgumentError(f"The checkpoint is of a material, and {source.name} is not one.")
        check_options(given)
        if saved:
            learned = surface_of(saved.signature)
            if given.get("size", learned.size) != learned.size:
                size = "{}x{}".format(*learned.size)
                raise ArgumentError(f"The material was learned at {size}. Leave out --size.")
            source.take_form(learned)
            check_same_uniforms(saved.signature, source)
        else:
            source.resize(given.get("size", source.default_size))
            check_budget(source.default_size, given)
        super().__init__(request, source, source.default_size, source.default_range)
        self.signature = saved.signature if saved else source.signature
        self.space = self.signature.space(self.span, given.get("uniforms"))

    def whole_range(self, span: Axis | None = None) -> list[FrameQuery]:
        return scored_settings(self.space)

    def plan(self, runner: TrialRunner, open_ended: bool = False) -> tuple[Options, Snapshot]:
        options = planned(self.signature, self.request.given, open_ended)
        return options, Snapshot.starting_from(options.initial_parameters())

    def learned_as(self, saved: Checkpoint[Any]) -> Given:
        return {}

    def check_same_model(self) -> None:
        given, saved = self.request.given, self.request.saved
        assert saved
        flags = [name for name in _SHAPING if name in given]
        if flags and model_for(self.signature, given) != saved.model:
            raise ArgumentError(
                f"The model cannot change when resuming, and {given['resume']} has a "
                f"{saved.model.describe()}. Leave out {flags_of(flags)}."
            )

    def train(
        self,
        trainer: Trainer,
        encoder: wgpu.GPUCommandEncoder,
        frame: Any,
        parameter: Any,
        jitter: Jitter,
        steps: int,
    ) -> None:
        trainer.train(encoder, frame, parameter, steps)

    def metrics(self, trainer: Trainer, frame: Any, parameter: Any) -> Metrics:
        return trainer.metrics(frame, parameter)

    def scorer(self, model: Drawable, checkpoint: Checkpoint[Any]) -> Score:
        return frame_scorer(model, checkpoint)

    def advice(self, report: Report, options: Any) -> str | None:
        assert isinstance(report, MaterialReport)
        if not report.display or report.display.looks_right:
            return None
        if self.signature.uniforms:
            return (
                "Sliders can change a material's colours and thresholds, but not move its pattern. "
                "Hold still any that do, or raise --bits-per-texel."
            )
        return "More --bits-per-texel would bring it closer. `eval` shows what BC gets in these."

    def with_target(self, target: Source) -> MaterialTask:
        if isinstance(target, MaterialSource):
            target.take_form(surface_of(self.signature))
        return MaterialTask(replace(self.request, target=target))

    def player(self, options: RunOptions) -> Player:
        return SheetPlayer(self.signature, self.space)
