"""A training run of known length, with no window."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ..base import checks
from ..checkpoint.directory import COMPARISON, LOSS_HISTORY, LOSS_PLOT, write_files
from ..checkpoint.provenance import SourceFile, provenance_files
from ..kinds.learner import Origin, checkpoint_files
from ..metrics.report import Metrics, Report
from ..metrics.scoring import NoValidPixelError
from ..optim.recipes import BUCKETS
from .crediting import credit_of
from .figures import loss_png
from .frames import FrameCache
from .history import History, history_file
from .inputs import learned_from
from .loop import Loop

# Small enough that Ctrl-C is answered promptly on a software driver.
_SAMPLES_PER_SUBMISSION = 2**17
_HISTORY_POINTS = 500


class HeadlessRun:
    def __init__(
        self, loop: Loop, history: History | None = None, frames: FrameCache | None = None
    ) -> None:
        """`frames` has those that were rendered to score other models, if there were any."""
        assert loop.options.total_steps is not None
        self.loop, self.total_steps = loop, loop.options.total_steps
        self._history, self._frames = list(history or []), frames

    def check_source(self) -> Metrics:
        """Measures the first frame that has a valid pixel. Raises if none across the range has."""
        for index in range(BUCKETS):
            encoder = self.loop.device.create_command_encoder()
            texture, parameter, jitter = self.loop.render(encoder, index)
            self.loop.device.queue.submit([encoder.finish()])
            with suppress(NoValidPixelError):
                if jitter.lattice.pitch:
                    return self.loop.score([parameter]).total
                return self.loop.task.metrics(self.loop.trainer, texture, parameter)
        raise NoValidPixelError(self.loop.source.name)

    def train(self, pause_every: int | None = None) -> Iterator[float]:
        """Trains to the end, yielding the loss often, and at each multiple of `pause_every` steps.

        Where the pauses fall has no effect on the weights.
        """
        trainer, options = self.loop.trainer, self.loop.options
        per_frame = self.loop.steps_per_frame(self.total_steps)
        per_point = math.ceil(self.total_steps / _HISTORY_POINTS)
        longest = min(
            checks.MAX_ITERATIONS, max(1, _SAMPLES_PER_SUBMISSION // options.samples_per_step)
        )
        stops, heard = [period for period in (per_point, pause_every) if period], trainer.steps
        while (step := trainer.steps) < self.total_steps:
            left = (heard + longest - step, self.total_steps - step)
            steps = min(*left, *(n - step % n for n in (per_frame, *stops)))
            encoder = self.loop.device.create_command_encoder()
            self.loop.train(encoder, step // per_frame, steps)
            self.loop.device.queue.submit([encoder.finish()])
            # Until the loss is asked for, Python records ahead of the GPU.
            if steps not in left and all(trainer.steps % n for n in stops):
                continue
            if trainer.steps == self.total_steps:
                trainer._settle()
                self.loop.forget_frames()
            loss, heard = trainer.loss, trainer.steps
            if heard % per_point == 0 or heard == self.total_steps:
                self._history.append((heard, float(f"{loss:.6g}")))
            yield loss

    def score(self) -> Report:
        with suppress(NoValidPixelError):
            return self.loop.report(self.loop.task.space.unseen(), self._frames)
        # The source shows nothing at those values, so fall back on some that were trained on.
        queries: list[Any] = [self.loop.parameter(index) for index in range(BUCKETS)]
        return self.loop.report(sorted(queries) if isinstance(queries[0], float) else queries)

    @cached_property
    def _sources(self) -> list[SourceFile]:
        return learned_from(self.loop.task.request)

    def save(self, directory: Path, overwrite: bool, report: Report | None = None) -> None:
        """With a report, the pictures are saved too."""
        source = self.loop.source
        credit = credit_of(self.loop.task)
        origin = Origin(source.digest, source.fixed_state, credit, source.original)
        files = checkpoint_files(self.loop.trainer, origin, report)
        files |= provenance_files(self._sources, directory)
        files[LOSS_HISTORY] = history_file(self._history)
        if report:
            files[COMPARISON] = self.loop.comparison(report.display)
            files[LOSS_PLOT] = loss_png(self._history, source.name)
        write_files(directory, files, overwrite, outdated=(COMPARISON, LOSS_PLOT))
