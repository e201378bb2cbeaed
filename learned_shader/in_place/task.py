"""A network, set to take one function's place in its shader."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import wgpu

from ..base import checks
from ..base.console import note
from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.snapshot import Snapshot
from ..gpu.textures import create_frame
from ..kinds.run_options import RunOptions
from ..kinds.task import Player, Request, Score, Task, Trial, TrialRunner
from ..metrics.display import Display
from ..metrics.report import Metrics, Report
from ..mlp import task as networks
from ..mlp.budget import Description, is_auto
from ..mlp.description import AUTO, DEFAULT_KIB, as_model_file, build_model, expanded, within_cost
from ..mlp.model import Network
from ..mlp.options import Options
from ..mlp.planning import described, wanted_quality
from ..mlp.trainer import Trainer
from ..options.table import ONLY, OPTIONS, Given, Group, flags_of, in_groups
from ..run.loop import Loop
from ..run.verdict.judging import WORTHWHILE
from ..sampling.lattice import CENTRED, WHOLE, Jitter, Lattice
from ..sampling.looping import looped_source
from ..sampling.playing import MOST_FRAMES, whole_range_parameters
from ..sampling.source import ANY_MOMENT, Source
from ..signature.axis import STILL, Axis
from ..signature.domains.choosing import domain_for
from ..signature.domains.traced import Traced
from ..signature.points import Scatter, uploaded
from ..signature.signature import Signature
from ..signature.space import FrameQuery
from ..sources.tracing.source import InPlace
from .calls import Calls, trace
from .drawing import InPlacePlayer
from .function import Function
from .planning import candidates, window_of
from .region import Points, checked_ranges, region_of
from .replacing import share_of
from .results import ends_of, scale_of

_FOREIGN = ("loop", "fade", "tile", "domain", "holdout")
_STEPS, _BATCH_SIZE = 3000, 4096  # with grids
_PLAIN_STEPS, _PLAIN_BATCH_SIZE = 12_000, 1024
_MOST_COST = 0.6  # of the function's own, that a model may have
_NEAR_CHEAPEST = 1.5  # times the cheapest model's cost, within which any is tried
_WORTH_MORE_COST = 1.0  # dB
_MOST_WHOLE_FRAMES = 32
DISTANCE = (
    "It seems to be a distance function. A march takes small errors in one for surfaces, and "
    "normals magnify them, so these seldom hold. Try its noise, its shadows or its occlusion."
)

player = networks.player  # Without its shader, it is drawn in slices as any function is.


def task(request: Request) -> Task:
    return InPlaceTask(request)


class InPlaceLoop(Loop):
    """Its frames are the function's results at new points."""

    task: InPlaceTask
    _latest: tuple[int, wgpu.GPUTexture] | None = None

    def frames_to_render(self, turns: int) -> int:
        return turns

    def lattice(self, index: int) -> Lattice:
        return WHOLE

    def render(self, encoder: wgpu.GPUCommandEncoder, index: int) -> tuple[Any, FrameQuery, Jitter]:
        if not self._latest or self._latest[0] != index:
            self._latest = index, create_frame(self.device, self.size)
            points = self.task.inputs(index)
            self.task.function.render(encoder, self._latest[1], list(points.values()))
        return self._latest[1], Scatter(index), CENTRED


class InPlaceTask(Task):
    has_presets = has_gaps = False
    loop_type = InPlaceLoop

    def __init__(self, request: Request) -> None:
        given, source, saved = request.given, request.target, request.saved
        assert source
        learned = saved.signature.domain if saved else None
        if not isinstance(source, InPlace) or not isinstance(learned, Traced | None):
            raise ArgumentError(
                f"The checkpoint is of a function that was traced, and {source.name} is not "
                "opened as one. Give its shader, with no --vary for the function's arguments."
            )
        foreign = [
            k for k, v in given.items() if (k in _FOREIGN and v) or OPTIONS[k].for_materials is ONLY
        ]
        if foreign := foreign + ["alpha"] * (given.get("alpha", "mask") != "mask"):
            raise ArgumentError(f"A function that is traced takes no {flags_of(foreign)}.")
        self._saved = learned
        self.in_place, picture = source, source.picture
        size = given.get("size") or (saved and saved.size) or source.default_size
        own = self._saved.span if self._saved else given.get("parameter_range")
        own = ANY_MOMENT if source.timeless else own
        target, span = looped_source(request.device, source, size, {"parameter_range": own})
        super().__init__(request, target, size, span)
        self.original, implied = source, picture.implied()
        has_alpha = implied.get("alpha") == "learn"
        shown = replace(
            source.signature, parameters=(span,), alpha=has_alpha, outputs=3 + has_alpha
        )
        self.signature = replace(shown, domain=domain_for(implied, shown.domain))
        self.space = self.signature.space(span, given.get("uniforms"))
        self._player = InPlacePlayer(self.device, source, self.signature, self.space, size)
        self._inputs: tuple[int, dict[str, wgpu.GPUTexture]] | None = None
        if self._saved:
            assert saved
            self._check_same_function(self._saved, saved.signature.outputs)

    def _check_same_function(self, saved: Traced, outputs: int) -> None:
        site, names = self.in_place.site, {*dict(saved.held), *(each.name for each in saved.ranges)}
        sizes = {each.name: each.size for each in saved.ranges} | {k: len(v) for k, v in saved.held}
        assert site.result
        taken = {name: each.type.size for name, each in site.arguments.items()}
        is_same = sizes.items() <= taken.items() and site.place.arguments == saved.site.arguments
        if not is_same or site.result.size != outputs:
            raise ArgumentError(
                f"{self.source.name} no longer takes and gives what was learned: a function of "
                f"{', '.join(sorted(names))}."
            )
        if [u.limits for u in saved.sliders] != [u.limits for u in self.source.uniforms]:
            raise ArgumentError("--vary cannot change once a function is traced. Leave it out.")

    @cached_property
    def _calls(self) -> Calls:
        space = self.signature.space(self.span)
        return trace(self.device, self.in_place.site, self.signature, space, self.size)

    @cached_property
    def domain(self) -> Traced:
        if self._saved:
            return self._saved
        site, calls, span = self.in_place.site, self._calls, self.span
        ranges, held = region_of(site, calls, self.in_place.ranges)
        if 0 < len(ranges) <= checks.MAX_VARIED + 2:
            idle = Function(self.device, site, ranges, held, self.size).idle(calls.checked[0])
            ranges = tuple(each for each in ranges if each.name not in idle)
        ranges = checked_ranges(site.name, ranges)
        place = site.place._replace(redraws=site.redraws(calls.per_pixel))
        times = (span.low, span.high) if span.moment is None else (span.moment, span.moment)
        ends = ends_of(calls.checked[1])
        return Traced(site.name, ranges, held, place, times, self.source.uniforms, *ends)

    @cached_property
    def function(self) -> Function:
        domain = self.domain
        return Function(self.device, self.in_place.site, domain.ranges, domain.held, self.size)

    @cached_property
    def _points(self) -> Points:
        self.function.check(*self._calls.checked)
        return Points(self._calls, self.domain.ranges)

    def inputs(self, index: int) -> dict[str, wgpu.GPUTexture]:
        """The points of that frame."""
        if not self._inputs or self._inputs[0] != index:
            named = zip(self.domain.ranges, self._points.numbers(index, self.size), strict=True)
            self._inputs = (
                index,
                {u.name: uploaded(self.device, own, self.size) for u, own in named},
            )
        return self._inputs[1]

    @cached_property
    def share(self) -> float:
        """Of the frame's time, that the function takes."""
        return share_of(self.device, self.in_place.picture, self.in_place.site, self.timed_queries)

    @property
    def timed_queries(self) -> list[Any]:
        moment = {} if self.span.moment is None else {"parameter": self.span.moment}
        queries = self.space.unseen()
        return [{**q, **moment} if isinstance(q, dict) else moment or q for q in queries]

    def shown(self, options: RunOptions) -> Signature:
        return self.signature

    def whole_range(self, span: Axis | None = None) -> list[FrameQuery]:
        most = MOST_FRAMES if self.source.sparse else _MOST_WHOLE_FRAMES
        return self.space.whole_range(whole_range_parameters(self.source, span or self.span, most))

    def plan(self, runner: TrialRunner, open_ended: bool = False) -> tuple[Options, Snapshot]:
        given, weighty = self.request.given, self._points.weighty
        self._say_what_it_is_worth()
        samples = self.function.at([each[: 2**16] for each in weighty])
        results, transform = scale_of(samples, self.domain)
        signature = Signature(
            (STILL,),
            self.domain,
            self.function.outputs,
            color_space=self.source.color_space,
            results=results,
        )
        window, whole = (
            window_of(self.function, each, self.domain.site.arguments)
            for each in (weighty, self._points.usual)
        )
        description = {"transform": transform, **described(given, AUTO)}
        if is_auto(description):
            shared = {key: value for key, value in description.items() if key != "preset"}
            found = list(candidates(signature, window, whole, shared, given))
            options = self._chosen(found, None if open_ended else runner)
        else:
            own = expanded(description)
            keys = {"over": (window if own["hidden"] else whole).over} if own.get("grids") else {}
            limits = given.get("max_kib"), None, given.get("max_gpu_kib")
            model = build_model(keys | description, signature, *limits)
            options = self._run_of(within_cost(model, given.get("max_cost")))
        options = replace(options, total_steps=None) if open_ended else options
        return options, Snapshot.starting_from(options.initial_parameters())

    def _say_what_it_is_worth(self) -> None:
        name, most = self.domain.function, 1 / (1 - self.share)
        ranges = "; ".join(f"{each.name}: {each.range_text}" for each in self.domain.ranges)
        note(f"A pixel calls {name} {self._calls.per_pixel:.1f} times, with {ranges}.")
        said = f"{name} takes {self.share:.0%} of the frame's time, so replacing it can make that"
        if most < WORTHWHILE:
            note(f"Warning: {said} only {most:.2f} times as fast at best. `info` lists the others.")
        else:
            note(f"{said} up to about {most:.1f} times as fast.")
        if not self._points.matters:
            note(f"Warning: no small change in the result of {name} showed in the picture.")

    def _chosen(
        self, found: list[tuple[Description, Network]], runner: TrialRunner | None
    ) -> Options:
        given, cost = self.request.given, self.in_place.site.cost
        if not found:
            raise ArgumentError("No model fits. Raise --max-kib or --max-cost.")
        most = max(_MOST_COST * cost, _NEAR_CHEAPEST * found[0][1].drawing_cost)
        found = [each for each in found if each[1].drawing_cost <= most]
        quality = wanted_quality(given)
        if not runner or (quality is None and "model" not in given):
            return self._run_of(found[0][1])
        runner.begin(given)
        best: tuple[Display, Description, Options] | None = None
        for keys, model in found:
            options = replace(
                self._run_of(model), searched=True, max_kib=given.get("max_kib", DEFAULT_KIB)
            )
            note(f"Training a {model.describe()}, of {model.describe_size()}.")
            runner.announce(options, (options.total_steps or 0) * options.batch_size, 0)
            score = runner.score(options, Trial.WHOLE)
            note(f"The picture then scores {score.psnr:.1f} dB.")
            is_enough = quality is not None and score.reaches(quality)
            rank = score.looks_right, score.psnr - _WORTH_MORE_COST
            if not best or is_enough or rank > (best[0].looks_right, best[0].psnr):
                best = score, keys, options
            if is_enough:
                break
        assert best
        text = as_model_file(best[1], best[2].model)
        note(f"Chose this model. As a .toml file for --model, it skips the search:\n{text}")
        return best[2]

    def _run_of(self, model: Network) -> Options:
        given = self.request.given
        # A large table needs some dozens of samples for each of its values.
        more = math.ceil(math.sqrt(model.encoding_size / 2**18))
        steps, batch_size = (
            (_STEPS * more, _BATCH_SIZE) if more else (_PLAIN_STEPS, _PLAIN_BATCH_SIZE)
        )
        own = {"batch_size": batch_size, **in_groups(given, Group.TRAINING), "holdout": False}
        return Options(
            model=model, total_steps=given.get("steps", steps), max_kib=given.get("max_kib"), **own
        )

    def learned_as(self, saved: Checkpoint[Any]) -> Given:
        return {"parameter_range": self.domain.span}

    def check_same_model(self) -> None:
        given, saved = self.request.given, self.request.saved
        assert saved
        if saved.model.file_size > 1024 * given.get("max_kib", math.inf):
            raise ArgumentError("The model cannot change when resuming. Leave out --max-kib.")
        keys = expanded(own) if not is_auto(own := described(given, AUTO)) else own
        own = {"hidden": list(saved.model.hidden), "transform": saved.model.transform}
        if any(keys.get(key, value) != value for key, value in own.items()):
            raise ArgumentError(
                f"The model cannot change when resuming, and {given['resume']} has a "
                f"{saved.model.describe()}. Leave out the flags that pick one."
            )

    def train(
        self,
        trainer: Trainer,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: Any,
        jitter: Jitter,
        steps: int,
    ) -> None:
        trainer.train(encoder, frame, 0.0, steps, inputs=self.inputs(parameter.seed))

    def metrics(self, trainer: Trainer, frame: wgpu.GPUTexture, parameter: Any) -> Metrics:
        return self._player.metrics(trainer, frame, parameter)

    def scorer(self, model: Any, checkpoint: Checkpoint[Any]) -> Score:
        return partial(self._player.metrics, model)

    def advice(self, report: Report, options: Any) -> str | None:
        display, quality = report.display, wanted_quality(self.request.given)
        assert display
        if display.looks_right and (quality is None or display.reaches(quality)):
            return None
        reached = f"With {self.domain.function} replaced, the picture scores {display.psnr:.1f} dB."
        return f"{reached} {self.suggestion(options)}"

    def suggestion(self, options: Any) -> str:
        if self.function.is_distance():
            return DISTANCE
        larger = 4 * max(options.max_kib or DEFAULT_KIB, options.model.file_size // 1024)
        return f"Try --max-kib {larger}, a shorter --range, or a function with less fine detail."

    def with_target(self, target: Source) -> InPlaceTask:
        task = InPlaceTask(
            replace(self.request, given={**self.request.given, "size": self.size}, target=target)
        )
        # The model goes on, so its region does.
        task._check_same_function(self.domain, self.function.outputs)
        task._saved = self.domain
        return task

    def player(self, options: RunOptions) -> Player:
        return self._player
