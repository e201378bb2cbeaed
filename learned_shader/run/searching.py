"""A search that can be stopped. It saves the best model so far, with the score of every trial.

A search decides by those scores alone. So to resume one is to make it again, and to look each
score up instead of running its trial. It ends on the same bytes as if it had never stopped.
"""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ..base.arrays import Floats
from ..base.console import note
from ..base.errors import LearnedShaderError
from ..checkpoint.snapshot import Snapshot
from ..kinds.run_options import RunOptions, SearchRecord
from ..kinds.task import Task, Trial
from ..metrics.display import Display
from ..metrics.scoring import NoValidPixelError
from ..options.table import OPTIONS, Given
from ..signature.space import FrameQuery
from .headless import HeadlessRun
from .history import History
from .saver import RunSaver
from .trials import UNSCORED, Trials

# Past this share of its steps, a whole run is taken to be better than any short trial.
_WELL_ON = 1 / 4


class Earlier(NamedTuple):
    """The run that a stopped search saved."""

    options: RunOptions
    snapshot: Snapshot
    history: History


class _Scored(NamedTuple):
    run: HeadlessRun
    trial: Trial
    psnr: float


class ResumableTrials(Trials):
    def __init__(self, task: Task, saver: RunSaver, earlier: Earlier | None = None) -> None:
        super().__init__(task)
        self._saver, self._earlier = saver, earlier
        record = earlier.options.search if earlier else None
        self._given: Mapping[str, Any] = {}
        self._scores = dict(record.scores) if record else {}
        self._to_recall = set(self._scores)
        self._put_off: tuple[RunOptions, int, int] | None = None  # an announcement
        self._best: _Scored | None = None  # of those that learned all of the picture
        self._latest: HeadlessRun | None = None  # a finished whole run that is not the best
        self._best_part: tuple[float, RunOptions] | None = None
        self._current: tuple[HeadlessRun, Trial, RunOptions] | None = None
        saver.callback(self._close_best)

    def begin(self, given: Given) -> None:
        saved = {k: v for k, v in given.items() if OPTIONS[k].is_saved}
        self._given = {k: v for k, v in saved.items() if k not in ("resume", "credit")}

    def pixels(self, parameter: FrameQuery) -> Floats:
        self._saver.check()
        return super().pixels(parameter)

    def announce(self, like: RunOptions, samples: int, runs: int) -> None:
        self._saver.check()
        self._put_off = (like, samples, runs) if self._to_recall else None
        if not self._put_off:
            super().announce(like, samples, runs)

    def score(self, options: RunOptions, trial: Trial) -> Display:
        self._saver.check()
        key = _key(options, trial)
        earlier = self._earlier if self._earlier and self._earlier.options == options else None
        if key in self._to_recall:
            self._recall(key, options)
            if earlier and trial is not Trial.PART:
                run = self.started(*earlier, trial)
                self._consider(run, trial, self._scores[key].psnr)
        elif key not in self._scores:
            if self._put_off:
                self.announce(*self._put_off)
            self._scores[key] = self._run(options, trial, earlier if trial is Trial.WHOLE else None)
        found = self._scores[key]
        if trial is Trial.PART and not (self._best_part and self._best_part[0] >= found.psnr):
            self._best_part = found.psnr, options
        return found

    def finished(self, options: RunOptions) -> HeadlessRun | None:
        """The whole run with those options, if it is the one that was kept."""
        best = self._best
        if best and best.trial is Trial.WHOLE and best.run.loop.options == options:
            return best.run
        if self._latest and self._latest.loop.options == options:
            return self._latest
        self._close_best()
        if _key(options, Trial.WHOLE) in self._scores:
            note("An earlier model was the best, and is trained again.")
            self.has_announced = False
        if self._put_off:
            self._to_recall.clear()
            self.announce(*self._put_off)
        return None

    def save_best(self, may_render: bool) -> bool:
        """After a signal or an error. False if nothing has been learned yet."""
        best, part = self._best, self._best_part
        run, trial, options = self._current or (None, None, None)
        others = [self.started(*self._earlier)] if self._earlier and not best else []
        is_first_whole = trial is Trial.WHOLE and not (best and best.trial is Trial.WHOLE)
        if run and options and run.loop.trainer.steps:
            if trial is Trial.PART:
                part = part or (UNSCORED.psnr, options)
            elif is_first_whole and run.loop.trainer.steps > _WELL_ON * run.total_steps:
                return self._save(run)
            else:
                others.append(run)
        if not may_render:
            return any(self._save(each) for each in ([best.run] if best else others))
        scored = [each for each in (best, *map(self._roughly_scored, others)) if each]
        best = max(scored, key=lambda each: each.psnr, default=None)
        has_saved = best is not None and self._save(best.run)
        if not part or (best and best.psnr >= part[0]):
            return has_saved
        note("The best trial so far saw a part of the picture. Showing it the rest, to save it.")
        run = self.started(part[1])
        deque(run.train(), 0)
        return (
            self._save(run) if not best or self._roughly_scored(run).psnr > best.psnr else has_saved
        )

    def _roughly_scored(self, run: HeadlessRun) -> _Scored:
        return _Scored(run, Trial.SPARSE, self.judged(run, Trial.SPARSE).psnr)

    def _run(self, options: RunOptions, trial: Trial, earlier: Earlier | None) -> Display:
        run = self.started(*earlier) if earlier else self.started(options, trial=trial)
        if trial is not Trial.PART:
            self.check_source(run)
        self._current = run, trial, options
        if trial is Trial.WHOLE:
            self._saver.train(run, self._save)
        else:
            self._saver.listen()
            for _ in run.train():
                self._saver.check()
        display = self.judged(run, trial)
        self._current = None
        self._consider(run, trial, display.psnr)
        return display

    def _recall(self, key: str, options: RunOptions) -> None:
        self._to_recall.remove(key)
        if self._put_off:
            like, samples, runs = self._put_off
            done = (options.total_steps or 0) * options.samples_per_step
            self._put_off = like, max(samples - done, 1), max(runs - 1, 0)

    def _consider(self, run: HeadlessRun, trial: Trial, psnr: float) -> None:
        best, rank = self._best, (trial is Trial.WHOLE, psnr)
        if trial is Trial.PART or (best and (best.trial is Trial.WHOLE, best.psnr) >= rank):
            self._set_aside(run if trial is Trial.WHOLE else None)
            if trial is not Trial.WHOLE:
                run.loop.trainer.close()
        else:
            self._close_best()
            self._best = _Scored(run, trial, psnr)

    def _set_aside(self, run: HeadlessRun | None) -> None:
        if self._latest:
            self._latest.loop.trainer.close()
        self._latest = run

    def _close_best(self) -> None:
        self._set_aside(None)
        if self._best:
            self._best.run.loop.trainer.close()
        self._best = None

    def _save(self, run: HeadlessRun) -> bool:
        trainer = run.loop.trainer
        own = trainer._options
        trainer._options = replace(own, search=SearchRecord(self._given, dict(self._scores)))
        try:
            with suppress(NoValidPixelError):
                self._saver.save(run)
                return True
            return False
        finally:
            trainer._options = replace(own, search=None)


def _key(options: RunOptions, trial: Trial) -> str:
    return hashlib.sha256(f"{trial.name} {options!r}".encode()).hexdigest()[:16]


def rescue(trials: ResumableTrials, output: object) -> None:
    """Saves what a search has learned before an error ends it."""
    with suppress(LearnedShaderError):
        if trials.save_best(may_render=False):
            note(f"The search cannot go on. The best model so far is in {output}.")
