"""From what a command was given to a model, and to how it is trained."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.console import note
from ..base.errors import ArgumentError
from ..encodings.encoding import Preview
from ..kinds.task import Task, TrialRunner
from ..metrics.validity import counted
from ..options.table import OPTIONS, Given, Group, in_groups
from ..sampling.held_out_frames import HeldOutFrames
from ..sampling.holdout import held_out
from ..sampling.sweep import PREVIEW_TS
from ..signature.signature import Signature
from .budget import Budget, is_auto
from .description import AUTO, as_model_file, build_model, read_description, within_cost
from .lengths import cycle_for, default_length, frames_for, halved, played_cycle
from .model import Network
from .options import Options
from .quality_search import QualitySearch
from .reference import to_log
from .search import Search

BRIGHT = 8.0  # times white. A source that passes this is learned better as its logarithm.
# Whoever gives one of these has a model in mind.
_CHOOSING = ("model", "recipe", "steps", "batch_size", "learning_rate")


def described(given: Given, usual: str = "tiny") -> dict[str, Any]:
    """Flags win over a file's keys."""
    return read_description(given.get("model", usual)) | in_groups(given, Group.MODEL_KEY)


def wanted_quality(given: Given) -> float | None:
    """What a run is to reach, if it is to reach anything."""
    is_free = not any(name in given for name in _CHOOSING)
    quality: float | None = given.get("quality", OPTIONS["quality"].default if is_free else None)
    return quality


class Planner:
    def __init__(self, task: Task, runner: TrialRunner, open_ended: bool) -> None:
        self._task, self._runner, self._open_ended = task, runner, open_ended
        self._given = given = task.request.given
        is_classic = given.get("recipe") == "classic"
        own: dict[str, Any] = {"loss": "l2" if is_classic else "display"}
        own |= in_groups(given, Group.TRAINING)
        options = Options(**own, fade=given.get("fade"), max_kib=given.get("max_kib"))
        source = task.source
        signature = replace(
            source.signature, alpha=options.alpha == "learn", parameters=(task.span,)
        )
        domain = signature.domain
        if signature.alpha and not domain.gives_colors:
            raise ArgumentError(f"All of a {domain.noun}'s result is learned. Leave out --alpha.")
        if domain.is_scattered:
            # No point is seen twice, so none need be held out.
            options = replace(options, holdout=False)
        elif signature.uniforms:
            options = replace(options, frames=frames_for(source, task.size))
        self._options = options
        self._signature = signature.repeating(False, given.get("tile", False))
        # Grids have a value for nearly every pixel, so one that is left out would be a hole.
        self._grids_hold_out = options.holdout and (is_classic or "holdout" in given)

    def options(self) -> Options:
        given = self._given
        # An open-ended run has no last score, so there a quality is only something to compare with.
        quality = None if self._open_ended else wanted_quality(given)
        usual = "deep" if self._signature.adjustable else "tiny"
        description = described(given, usual if quality is None else AUTO)
        if is_auto(description):
            return self._searched(description, quality)
        preview = self._preview(description.get("transform", "linear"))
        limits = given.get("max_kib"), preview, given.get("max_gpu_kib")
        model = build_model(description, self._signature, *limits)
        within_cost(model, given.get("max_cost"))
        if "max_kib" in given and not model.trainable:
            note("This model has no grids to fill --max-kib with. For those, add --model auto.")
        return self._run_of(model)

    def _searched(self, description: Mapping[str, Any], quality: float | None) -> Options:
        given = self._given
        budget = Budget.of(description, self._signature, given)
        like = self._for_model(budget.build(budget.first()))
        self._options = replace(self._options, max_kib=budget.max_kib, searched=True)
        self._runner.begin({**given, "model": description} if "model" in given else given)
        is_sky = like.model.signature.domain.looks_around and budget.has_two_directions
        if "transform" not in budget.shared and self._is_bright(like, 0 if is_sky else BRIGHT):
            reason = "goes from night to day" if is_sky else "is far brighter than white"
            note(f"The source {reason}, so its logarithm is learned.")
            budget = replace(budget, shared={**budget.shared, "transform": "log"})
        preview = self._preview(budget.shared.get("transform", "linear"))
        if quality is None:
            chosen, model = Search(
                budget.suiting(preview), self._runner, preview, self._whole_run
            ).best()
            options = self._run_of(model)
        else:
            chosen, options = QualitySearch(
                budget, quality, self._runner, preview, self._whole_run
            ).smallest()
        if quality is None or options.model.trainable:
            text = as_model_file(chosen, options.model)
            note(f"Chose this model. As a .toml file for --model, it skips the search:\n{text}")
        return options

    def _run_of(self, model: Network) -> Options:
        return self._for_model(model) if self._open_ended else self._whole_run(model)

    def _is_bright(self, like: Options, limit: float) -> bool:
        if not self._signature.is_light:
            return False
        low, high = self._runner.extremes(replace(like, holdout=self._options.holdout))
        # A logarithm has no negative numbers.
        return high > limit and low > -1e-3

    def _for_model(self, model: Network) -> Options:
        holdout = self._grids_hold_out if model.trainable else self._options.holdout
        return replace(self._options, model=model, holdout=holdout)

    def _whole_run(self, model: Network, halvings: int = 0) -> Options:
        options, source = self._for_model(model), self._task.source
        steps, batch_size = default_length(options.recipe, model, options.searched)
        if not self._given.keys() & {"steps", "batch_size"}:
            steps, batch_size = halved(steps, batch_size, halvings)
        # Where `auto` will render the frames anyway, a plain network shares them.
        shares = options.searched and wanted_quality(self._given) is None
        goes_round = (shares or model.trainable) and options.recipe == "tuned"
        is_fresh = source.stored or self._signature.adjustable
        if goes_round and not is_fresh:
            if model.is_compressed or not model.trainable:
                played, cycle = played_cycle(self._task.span)
                options = replace(options, cycle=cycle, played=played)
            else:
                options = replace(options, cycle=cycle_for(model, self._task.size))
        return replace(
            options,
            total_steps=self._given.get("steps", steps),
            batch_size=self._given.get("batch_size", batch_size),
        )

    def _preview(self, transform: str) -> Preview:
        """Only grids are shaped by it."""
        task, holdout = self._task, self._grids_hold_out
        frames = HeldOutFrames(task.source, task.span, holdout)

        played = played_cycle(task.span)[0]

        def frame(t: float) -> Floats:
            if self._options.searched and played >= len(PREVIEW_TS):
                t = 2 * round((t + 1) / 2 * played) / played - 1  # Its trials need this one too.
            query = task.space.at(frames.avoid(task.span.from_t(t)))
            pixels = task.signature.displayed(self._runner.pixels(query))
            return _trained_part(pixels, holdout, self._options.alpha, transform)

        return Preview(task.size, frame)


def _trained_part(pixels: Floats, holdout: bool, alpha: str, transform: str) -> Floats:
    """What is learned, with each pixel that must not shape a weight replaced by the one before."""
    learned = counted(pixels.reshape(-1, 4), Signature(outputs=4 if alpha == "learn" else 3), alpha)
    usable, numbers = ~np.isnan(learned[:, 0]), np.arange(len(learned))
    if holdout:
        usable &= ~held_out(numbers)
    colors = np.where(usable[:, None], learned, 0).clip(-1e6, 1e6)
    colors = colors[np.maximum.accumulate(np.where(usable, numbers, usable.argmax()))]
    if transform == "log":
        colors[:, :3] = to_log(colors[:, :3])
    return colors.reshape(*pixels.shape[:2], -1)
