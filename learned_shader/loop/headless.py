"""A training run of known length, with no window."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import wgpu

from .. import checks
from ..checkpoint.directory import COMPARISON, LOSS_HISTORY, LOSS_PLOT, write_files
from ..inference.metrics import Metrics, Report
from ..inference.scoring import NoValidPixelError
from ..pictures.figures import comparison_png, loss_png
from ..sources.source import Source
from ..training.options import Options
from ..training.recipes import BUCKETS
from ..training.trainer import Trainer, checkpoint_files
from .evaluation import render_pixels, score_source
from .frames import steps_per_frame
from .history import History, history_file
from .render_loop import RenderLoop
from .scored_values import SHOWN_T, HeldOutFrames, unseen_parameters

# Small enough that Ctrl-C is answered promptly on a software driver.
_SAMPLES_PER_SUBMISSION = 2**17
_HISTORY_POINTS = 500


class HeadlessRun:
    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source,
        size: checks.Size,
        trainer: Trainer,
        options: Options,
        history: History | None = None,
    ) -> None:
        assert options.total_steps is not None
        self.total_steps = options.total_steps
        self._device = device
        self._source = source
        self._size = size
        self._trainer = trainer
        self._options = options
        self._history = list(history or [])
        self._loop = RenderLoop(device, source, size, trainer, options)

    def check_source(self) -> Metrics:
        """Measures the first frame that has a valid pixel. Raises if none across the range has."""
        for index in range(BUCKETS):
            encoder = self._device.create_command_encoder()
            texture, parameter, _ = self._loop.render(encoder, index)
            self._device.queue.submit([encoder.finish()])
            with suppress(NoValidPixelError):
                return self._trainer.metrics(texture, parameter)
        raise NoValidPixelError(self._source.name)

    def train(self, pause_every: int | None = None) -> Iterator[float]:
        """Trains to the end, yielding the loss often, and at each multiple of `pause_every` steps.

        Where the pauses fall has no effect on the weights.
        """
        trainer, options = self._trainer, self._options
        per_frame = steps_per_frame(options, self.total_steps, self._size)
        per_point = math.ceil(self.total_steps / _HISTORY_POINTS)
        longest = min(checks.MAX_ITERATIONS, _SAMPLES_PER_SUBMISSION // options.batch_size)
        periods = [period for period in (per_frame, per_point, pause_every) if period]
        while (step := trainer.steps) < self.total_steps:
            steps = min(longest, self.total_steps - step, *(n - step % n for n in periods))
            encoder = self._device.create_command_encoder()
            self._loop.train(encoder, step // per_frame, steps)
            self._device.queue.submit([encoder.finish()])
            loss = trainer.loss
            if trainer.steps % per_point == 0 or trainer.steps == self.total_steps:
                self._history.append((trainer.steps, float(f"{loss:.6g}")))
            yield loss

    def score(self) -> Report:
        parameters = unseen_parameters(self._options.range)
        with suppress(NoValidPixelError):
            return self._score_at(parameters)
        # The source shows nothing at those values, so fall back on some that were trained on.
        return self._score_at(sorted({self._loop.parameter(index) for index in range(BUCKETS)}))

    def save(self, directory: Path, overwrite: bool, report: Report | None = None) -> None:
        """With a report, the pictures are saved too."""
        source = self._source
        files = checkpoint_files(self._trainer, source.digest, source.fixed_state, report)
        files[LOSS_HISTORY] = history_file(self._history)
        if report:
            files[COMPARISON] = self._comparison()
            files[LOSS_PLOT] = loss_png(self._history, source.name)
        write_files(directory, files, overwrite, outdated=(COMPARISON, LOSS_PLOT))

    def _score_at(self, parameters: list[float]) -> Report:
        held_out = HeldOutFrames(self._source, self._options.range, self._options.holdout)
        return score_source(
            self._device, self._source, self._size, parameters, self._trainer.metrics, held_out
        )

    def _comparison(self) -> bytes:
        parameter = self._options.range.from_t(SHOWN_T)
        source, learned = (
            render_pixels(self._device, draw, self._size, parameter)
            for draw in (self._source.render, self._trainer.freeze().evaluate)
        )
        return comparison_png(source, learned, self._options.color_space)
