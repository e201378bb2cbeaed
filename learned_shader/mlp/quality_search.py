"""Finds the smallest model that reaches a quality, and trains it for no longer than that takes.

A short trial forecasts what a whole run will score. Only a whole run's own score is believed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..base.console import note
from ..encodings.encoding import Preview
from ..kinds.task import Trial, TrialRunner
from ..metrics.display import Display
from .budget import Budget, Description
from .model import Network
from .options import Options
from .search import Search

_SPARSE_SHARE = 1 / 8  # of a whole run's steps, and of its frames where there are sliders
_MOST_AFTER_SPARSE = 10.0  # dB, that a whole run gains on a sparse trial
_USUAL_PER_DOUBLING, _LEAST_PER_DOUBLING = 3.0, 1.0  # that twice the bytes gain
_PER_HALVING, _MOST_HALVINGS = 0.8, 3  # that a run loses with half its samples
_SPARE = 0.3  # by which a shortened run is to pass the quality, since a second one costs more
_BRIEF_SAMPLES = 24_000_000  # Twice the bytes are preferred to a run with twice these.
_WORTH_MORE_BYTES = 0.2  # that a larger model must gain, where none reaches the quality
_MARGIN = 0.05  # The last score also counts any held-out pixels, and must not then fall short.
_LEAST_KIB = 16  # below which grids have too few texels to be worth a trial


class Choice(NamedTuple):
    description: Description
    options: Options


class QualitySearch:
    def __init__(
        self,
        budget: Budget,
        quality: float,
        runner: TrialRunner,
        preview: Preview,
        whole_run: Callable[[Network, int], Options],
    ) -> None:
        """`whole_run` gives a model's run, with its samples halved so many times."""
        self._budget, self._quality, self._runner = budget, quality, runner
        self._preview, self._halved_run = preview, whole_run
        self._correction = 0.0  # how far the last whole run was above its forecast
        self._last: Display  # of the latest whole run
        self._best: tuple[Display, Choice] | None = None

    def smallest(self) -> Choice:
        """The first that reaches the quality, or else the best."""
        put_off = []
        for description in self._budget.plain():
            model = self._budget.build(description)
            choice = Choice(description, self._whole_run(model))
            sparse_trial = self._sparse_trial(model)
            hope = sparse_trial.improved(_MOST_AFTER_SPARSE)
            if hope.reaches(self._quality) or not math.isfinite(hope.psnr):
                if self._reaches(choice):
                    return choice
            else:
                shortfall = sparse_trial.shortfall(self._quality)
                note(f"A {model.describe()} will not do: in a short trial {shortfall}.")
                put_off.append((hope, choice))
        for choice in self._with_grids():
            if self._reaches(choice):
                return choice
        for hope, choice in put_off:
            if not self._best or hope.psnr > self._best[0].psnr + _MOST_AFTER_SPARSE / 2:
                self._reaches(choice)
        assert self._best
        return self._best[1]

    def _whole_run(self, model: Network) -> Options:
        return self._halved_run(model, 0)

    def _sparse_trial(self, model: Network) -> Display:
        options = self._whole_run(model)
        steps = math.ceil((options.total_steps or 0) * _SPARSE_SHARE)
        frames = options.frames and math.ceil(options.frames * _SPARSE_SHARE)
        short = replace(options, total_steps=steps, frames=frames)
        return self._runner.score(short, Trial.SPARSE)

    def _reaches(self, choice: Choice) -> bool:
        options = choice.options
        note(f"Training a {options.model.describe()}, of {options.model.describe_size()}.")
        self._runner.announce(options, _samples(options), 0)
        found = self._last = self._runner.score(options, Trial.WHOLE)
        quality = self._quality + (_MARGIN if options.holdout else 0)
        # A source that shows nothing where it is scored gives no reason to go on.
        if found.reaches(quality) or not math.isfinite(found.psnr):
            return True
        is_close = found.reaches(self._quality)
        shortfall = "it is too close to call" if is_close else found.shortfall(self._quality)
        note(f"That falls short: {shortfall}.")
        best, rank = self._best and self._best[0], (found.looks_right, found.psnr)
        if not best or rank > (best.looks_right, best.psnr + _WORTH_MORE_BYTES):
            self._best = found, choice
        return False

    def _with_grids(self) -> Iterator[Choice]:
        """Those that are worth a whole run, from small to large."""
        searches = self._searches()
        if not searches:
            return
        note(
            f"Looking for the smallest model with grids that reaches {self._quality:g} dB, in at "
            f"most {self._budget.max_kib:,} KiB."
        )
        top = len(searches) - 1
        searches[top].announce()
        at, shape = self._smallest_promising(searches)
        for search in searches[at:top]:
            yield from self._runs(search, shape, is_last=False)
        # Each run that falls short corrects the forecasts, and so may call for another shape.
        search, trained = searches[top], []
        while True:
            if not self._promises(search, shape):
                shape = search.best_grids(partial(self._promises, search))
            if shape in trained:
                return
            trained.append(shape)
            yield from self._runs(search, shape, is_last=True)

    def _smallest_promising(self, searches: Sequence[Search]) -> tuple[int, Description]:
        """A budget's place among them, and a shape for it. The largest shows where to start,
        and other shapes are tried only if even that is too small for the likeliest."""
        at = top = len(searches) - 1
        if (first := searches[top].forecast(searches[top].likeliest)) and first.psnr > -math.inf:
            spare = min(first.psnr - self._quality, _USUAL_PER_DOUBLING * top)
            at -= max(math.floor(spare / _USUAL_PER_DOUBLING), 0)
        while at < top and not self._promises_soon(searches[at], searches[at].likeliest):
            at += 1
        search = searches[at]
        shape = search.best_grids(partial(self._promises_soon, search))
        while (
            at > 0
            and self._promises(searches[at], shape, -_LEAST_PER_DOUBLING)
            and self._promises_soon(searches[at - 1], shape)
        ):
            at -= 1
        return at, shape

    def _runs(self, search: Search, shape: Description, is_last: bool) -> Iterator[Choice]:
        """The shortest that promises enough. Then one of full length, if that still does."""
        found, trial = search.candidate(shape), search.forecast(shape)
        if not (found and trial):
            return
        description, model = found
        whole = self._whole_run(model)
        spares = map(_spare_for, range(1, _MOST_HALVINGS + 1))
        halvings = sum(self._promises(search, shape, -spare) for spare in spares)
        for options in dict.fromkeys([self._halved_run(model, halvings), whole]):
            if not (self._may_gain(trial) if is_last else self._promises(search, shape)):
                return
            yield Choice(description, options)
            if math.isfinite(trial.psnr):
                lost = _PER_HALVING * math.log2(_samples(whole) / _samples(options))
                self._correction = self._last.psnr + lost - trial.psnr

    def _searches(self) -> Sequence[Search]:
        """Each has twice the bytes of the one before."""
        most = self._budget.max_kib
        sizes = [most >> n for n in range(most.bit_length()) if n == 0 or most >> n >= _LEAST_KIB]
        largest = self._budget.suiting(self._preview)
        budgets = (largest.cut_to(kib) for kib in reversed(sizes))
        return [
            Search(each, self._runner, self._preview, self._whole_run)
            for each in budgets
            if each.with_grids()
        ]

    def _promises(self, search: Search, shape: Description, allowance: float = 0.0) -> bool:
        trial = search.forecast(shape)
        return bool(trial and trial.improved(self._correction + allowance).reaches(self._quality))

    def _promises_soon(self, search: Search, shape: Description) -> bool:
        """Even in a brief run."""
        found = search.candidate(shape)
        briefs = _samples(self._whole_run(found[1])) // _BRIEF_SAMPLES if found else 0
        halvings = min(briefs.bit_length() - 1, _MOST_HALVINGS)
        return self._promises(search, shape, -_spare_for(halvings) if halvings > 0 else 0.0)

    def _may_gain(self, trial: Display) -> bool:
        if not (self._best and math.isfinite(trial.psnr)):
            return True
        forecast = trial.improved(self._correction)
        return forecast.reaches(self._quality) or forecast.psnr > self._best[0].psnr


def _spare_for(halvings: int) -> float:
    return halvings * _PER_HALVING + _SPARE


def _samples(options: Options) -> int:
    return (options.total_steps or 0) * options.batch_size
