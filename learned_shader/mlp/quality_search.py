"""Finds the smallest model that reaches a quality, and trains as few as it can to their end.

A short trial forecasts what a whole run will score. Only a whole run's own score is believed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..base.console import note
from ..encodings.encoding import Preview
from ..kinds.task import Trial, TrialRunner
from ..metrics.display import Display
from .budget import Budget, Candidate, Description
from .model import Network
from .options import Options
from .search import Search

_SPARSE_SHARE = 1 / 8  # of a whole run's steps, and of its frames where there are sliders
_MOST_AFTER_SPARSE = 10.0  # dB, that a whole run gains on a sparse trial
_BY_SHAPE = 1.5  # that the best shape may gain on the likeliest
_WORTH_MORE_BYTES = 0.2  # that a larger model must gain, where none reaches the quality
_MARGIN = 0.05  # The last score also counts any held-out pixels, and must not then fall short.
_LEAST_KIB = 16  # below which grids have too few texels to be worth a trial


class QualitySearch:
    def __init__(
        self,
        budget: Budget,
        quality: float,
        runner: TrialRunner,
        preview: Preview,
        whole_run: Callable[[Network], Options],
    ) -> None:
        self._budget, self._quality, self._runner = budget, quality, runner
        self._preview, self._whole_run = preview, whole_run
        self._correction = 0.0  # how far the last whole run was above its forecast
        self._last: Display  # of the latest whole run
        self._best: tuple[Display, Description, Network] | None = None

    def smallest(self) -> Candidate:
        """The first that reaches the quality, or else the best."""
        put_off = []
        for description in self._budget.plain():
            model = self._budget.build(description)
            sparse_trial = self._sparse_trial(model)
            hope = sparse_trial.improved(_MOST_AFTER_SPARSE)
            if hope.reaches(self._quality) or not math.isfinite(hope.psnr):
                self._announce(model)
                if self._reaches(description, model):
                    return description, model
            else:
                shortfall = sparse_trial.shortfall(self._quality)
                note(f"A {model.describe()} will not do: in a short trial {shortfall}.")
                put_off.append((hope, description, model))
        for description, model in self._with_grids():
            if self._reaches(description, model):
                return description, model
        for hope, description, model in put_off:
            if not self._best or hope.psnr > self._best[0].psnr + _MOST_AFTER_SPARSE / 2:
                self._announce(model)
                self._reaches(description, model)
        assert self._best
        return self._best[1:]

    def _sparse_trial(self, model: Network) -> Display:
        options = self._whole_run(model)
        steps = math.ceil((options.total_steps or 0) * _SPARSE_SHARE)
        frames = options.frames and math.ceil(options.frames * _SPARSE_SHARE)
        short = replace(options, total_steps=steps, frames=frames)
        return self._runner.score(short, Trial.SPARSE)

    def _reaches(self, description: Description, model: Network) -> bool:
        options = self._whole_run(model)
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
            self._best = found, description, model
        return False

    def _with_grids(self) -> Iterator[Candidate]:
        """Those that are worth a whole run, from small to large."""
        searches = self._searches()
        if not searches:
            return
        note(
            f"Looking for the smallest model with grids that reaches {self._quality:g} dB, in at "
            f"most {self._budget.max_kib:,} KiB."
        )
        top, at = len(searches) - 1, 0
        searches[top].announce()
        while at < top and not self._promises(searches[at], searches[at].likeliest, _BY_SHAPE):
            at = min(at + 2, top)
        shape = searches[at].best_grids()
        while (
            at > 0
            and self._promises(searches[at], shape)
            and self._promises(searches[at - 1], shape)
        ):
            at -= 1
        while at <= top:
            search = searches[at]
            shape, at = search.best_grids() if at == top else shape, at + 1
            if at <= top and not self._promises(search, shape):
                continue
            found, trial = search.candidate(shape), search.forecast(shape)
            if not (found and trial and self._may_gain(trial)):
                continue
            self._announce(found[1])
            yield found
            if math.isfinite(trial.psnr):
                self._correction = self._last.psnr - trial.psnr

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

    def _may_gain(self, trial: Display) -> bool:
        if not (self._best and math.isfinite(trial.psnr)):
            return True
        forecast = trial.improved(self._correction)
        return forecast.reaches(self._quality) or forecast.psnr > self._best[0].psnr

    def _announce(self, model: Network) -> None:
        options = self._whole_run(model)
        note(f"Training a {model.describe()}, of {model.describe_size()}.")
        self._runner.announce(options, (options.total_steps or 0) * options.batch_size, 0)
