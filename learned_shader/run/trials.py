"""Short runs, by which a task chooses a model."""

from __future__ import annotations

import math
import time
from collections import deque

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..core.holdout import hash32, held_out
from ..core.lattice import CENTRED, Jitter
from ..core.learner import restored_trainer
from ..core.optimizer import Snapshot
from ..core.run_options import RunOptions
from ..core.scored_values import HeldOutFrames
from ..core.scoring import NoValidPixelError
from ..core.space import Sight
from ..core.task import Task
from .estimate import announce
from .frames import KeptFrames
from .headless import HeadlessRun
from .loop import Loop


class _Masked(KeptFrames):
    """Some of the pixels. The others are not finite, so they are neither learned nor scored."""

    def __init__(self, task: Task, frames: KeptFrames, mask: NDArray[np.bool_]) -> None:
        super().__init__(task)
        self._frames, self._mask = frames, mask

    def pixels(self, parameter: Sight, jitter: Jitter = CENTRED) -> Floats:
        mask = jitter.lattice.taken(self._mask)
        return np.where(mask[..., None], self._frames.pixels(parameter, jitter), np.nan)


class Trials:
    """The `Studio` of a task."""

    def __init__(self, task: Task) -> None:
        self._task, self.frames = task, KeptFrames(task)
        self.has_announced = False

    def pixels(self, parameter: Sight) -> Floats:
        return self.frames.pixels(parameter)

    def announce(self, like: RunOptions, samples: int, runs: int) -> None:
        start, began = Snapshot.starting_from(like.initial_parameters()), time.perf_counter()
        with restored_trainer(self._task.device, like, start) as trainer:
            building = time.perf_counter() - began
            announce(Loop(self._task, trainer, frames=self.frames), samples, runs, building)
        self.has_announced = True

    def error(self, options: RunOptions, blocks: int, is_short: bool) -> float:
        task, (width, height) = self._task, self._task.size
        y, x = np.mgrid[:height, :width]
        # One block from each row and each column of blocks, and not along a diagonal.
        within = (x * blocks // width) == (y * blocks // height * 3 + 1) % blocks
        trained, judged = within | (not is_short), within
        if options.holdout:
            # The run will be scored on held-out pixels, which must have no part in this choice. So
            # as many others stand in for them.
            spared = hash32(y * width + x) & 7 == 1
            trained, judged = trained & ~spared, judged & spared & ~held_out(y * width + x)

        avoid = HeldOutFrames(task.source, task.span, options.holdout).avoid
        parameters = [
            avoid(each) if isinstance(each, float) else each for each in task.space.judged()
        ]
        start = Snapshot.starting_from(options.initial_parameters())
        with restored_trainer(task.device, options, start) as trainer:
            loop = Loop(task, trainer, frames=_Masked(task, self.frames, trained))
            deque(HeadlessRun(loop).train(), 0)
            judge = Loop(task, trainer, frames=_Masked(task, self.frames, judged))
            try:
                error = judge.score(parameters).total.all.mse
            except NoValidPixelError:
                return math.inf
        return error if math.isfinite(error) else math.inf
