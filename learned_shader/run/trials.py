"""The runs by which a task chooses a model."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..base.arrays import Floats, hash32
from ..base.console import note
from ..checkpoint.snapshot import Snapshot
from ..kinds.kind import restored_trainer
from ..kinds.run_options import RunOptions
from ..kinds.task import Task, Trial
from ..metrics.display import Display
from ..metrics.report import Metrics
from ..metrics.scoring import NoValidPixelError
from ..options.table import Given
from ..sampling.held_out_frames import HeldOutFrames
from ..sampling.holdout import held_out
from ..sampling.lattice import CENTRED, Jitter
from ..sampling.source import Source
from ..signature.space import FrameQuery
from ..signature.uniforms import parameter_text
from .display_scorer import PIXELS, ROUGH_PIXELS, DisplayScorer, Mask, Masks
from .estimate import announce
from .frames import FrameCache
from .headless import HeadlessRun
from .history import History
from .loop import loop_for

UNSCORED = Display(-math.inf, -math.inf, -math.inf, 0.0, 1.0)
_BLOCKS, _LEAST_SIDE = 4, 64  # of a picture that a trial learns one in so many parts of

# A trial of grids is scored on one frame in so many. A prime does not keep step with keyframes.
_STRIDE, _FEWEST_SCORED = 7, 16

# The block that it takes from each row. As in the whole, one in four is central and one a corner.
_COLUMNS = (2, 1, 3, 0)


class _Masked(FrameCache):
    """Some of the pixels. The others are not finite, so they are not learned."""

    def __init__(self, task: Task, frames: FrameCache, mask: Mask) -> None:
        super().__init__(task)
        self._frames, self._mask = frames, mask

    def pixels(self, parameter: FrameQuery, jitter: Jitter = CENTRED) -> Floats:
        mask = jitter.lattice.taken(self._mask)
        return np.where(mask[..., None], self._frames.pixels(parameter, jitter), np.nan)


class Trials:
    """The `TrialRunner` of a task. It keeps nothing but the source's frames."""

    def __init__(self, task: Task) -> None:
        self.task, self.frames = task, FrameCache(task)
        self.has_announced = self._has_judged = self._has_checked = False

    def begin(self, given: Given) -> None:
        pass

    def pixels(self, parameter: FrameQuery) -> Floats:
        return self.frames.pixels(parameter)

    def extremes(self, like: RunOptions) -> tuple[float, float]:
        frames = self._display_scorer(like, Trial.SPARSE).wanted(
            self._masks(like, Trial.SPARSE)[1].visible
        )
        ends = [(np.nanmin(each[..., :3]), np.nanmax(each[..., :3])) for *_, each in frames]
        return float(np.min(ends, initial=0)), float(np.max(ends, initial=0))

    def announce(self, like: RunOptions, samples: int, runs: int) -> None:
        start, began = Snapshot.starting_from(like.initial_parameters()), time.perf_counter()
        with restored_trainer(self.task.device, like, start) as trainer:
            building = time.perf_counter() - began
            frames = self.frames if like.cycle else None
            announce(loop_for(self.task, trainer, frames=frames), samples, runs, building)
        self.has_announced = True

    def score(self, options: RunOptions, trial: Trial) -> Display:
        run = self.started(options, trial=trial)
        with run.loop.trainer:
            deque(run.train(), 0)
            return self.judged(run, trial)

    def started(
        self,
        options: RunOptions,
        start: Snapshot | None = None,
        history: History | None = None,
        trial: Trial = Trial.WHOLE,
    ) -> HeadlessRun:
        """Its trainer is the caller's to close."""
        if trial is Trial.PART:
            options = options.for_part(1 / self._blocks)
        start = start or Snapshot.starting_from(options.initial_parameters())
        trainer = restored_trainer(self.task.device, options, start)
        frames = self.frames if options.cycle else None
        if trial is Trial.PART:
            frames = _Masked(self.task, self.frames, self._masks(options, trial)[0])
        loop = loop_for(self.task, trainer, frames=frames, is_sparse=trial is Trial.SPARSE)
        return HeadlessRun(loop, history, self.frames if self._has_judged else None)

    def check_source(self, run: HeadlessRun) -> None:
        """Says, once, which pixels will not be learned. Raises if that is all of them."""
        if self.task.has_gaps and not self._has_checked:
            _note_invalid_pixels(run.check_source(), self.task.source, run.loop.options)
        self._has_checked = True

    def judged(self, run: HeadlessRun, trial: Trial) -> Display:
        options = run.loop.options
        display_scorer = self._display_scorer(options, trial)
        with suppress(NoValidPixelError):
            return display_scorer.score(
                display_scorer.drawing(run.loop.trainer), self._masks(options, trial)[1]
            )
        return UNSCORED

    def _display_scorer(self, options: RunOptions, trial: Trial) -> DisplayScorer:
        self._has_judged = True
        is_rough = trial is Trial.SPARSE and self.task.source.sparse
        pixels = ROUGH_PIXELS if is_rough else PIXELS
        queries = list(self._queries(options))
        if trial is Trial.PART and len(queries) >= _STRIDE * _FEWEST_SCORED:
            queries, pixels = queries[_STRIDE // 2 :: _STRIDE], pixels // _STRIDE
        return DisplayScorer(self.task, self.frames, options, queries, pixels)

    def _queries(self, options: RunOptions) -> Iterator[FrameQuery]:
        held = HeldOutFrames(self.task.source, self.task.span, options.holdout)
        for query in self.task.whole_range():
            if not isinstance(query, float) or held.avoid(query) == query:
                yield query

    @property
    def _blocks(self) -> int:
        return _BLOCKS if min(self.task.size) >= _LEAST_SIDE else 1

    def _masks(self, options: RunOptions, trial: Trial) -> tuple[Mask, Masks]:
        """The pixels that it trains on, and those that it is scored by. None is held out."""
        width, height = self.task.size
        y, x = np.mgrid[:height, :width]
        blocks = self._blocks if trial is Trial.PART else 1
        within = x * blocks // width == np.take(_COLUMNS, y * blocks // height) % blocks
        if not options.holdout:
            return within, Masks(np.ones_like(within), within)
        visible = ~held_out(y * width + x)
        if trial is not Trial.PART:
            return within, Masks(visible, within)
        # Grids learn their pixels by heart, so as many others stand in for the held-out ones.
        stand_ins = hash32(y * width + x) & 7 == 1
        return within & ~stand_ins, Masks(visible, within & stand_ins)


def _note_invalid_pixels(metrics: Metrics, source: Source, options: RunOptions) -> None:
    pixels = metrics.size[0] * metrics.size[1]
    if invalid := pixels - metrics.all.pixels:
        is_named, at = isinstance(metrics.parameter, dict), parameter_text(metrics.parameter)
        where = (
            f" at {at}" if is_named else "" if source.default_range.still else f" at parameter {at}"
        )
        masked = options.alpha == "mask" and metrics.scored_on != "points"
        flaws = "transparent or not finite" if masked else "not finite"
        hint = " --alpha ignore trains on transparent ones." if masked else ""
        count = f"{invalid:,} of {pixels:,} pixels{where}"
        note(f"{count} are {flaws}, and will not be trained on.{hint}")
