"""The work behind the window: training, and the two frames on show."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import wgpu

from ..checkpoint.directory import RESUME, holds_file, write_files
from ..checkpoint.format import Checkpoint, read_checkpoint
from ..checks import Size
from ..errors import LearnedShaderError
from ..gpu.textures import create_frame
from ..gpu.timing import PassTimer
from ..inference.metrics import Report
from ..inference.scoring import NoValidPixelError
from ..inference.shader import LearnedShader
from ..loop.evaluation import score_source
from ..loop.render_loop import RenderLoop
from ..loop.scored_values import HeldOutFrames, unseen_parameters
from ..sources.source import Source
from ..training.options import Options
from ..training.resume import read_resume
from ..training.state import Snapshot
from ..training.trainer import Trainer, checkpoint_files, described_checkpoint, restored_trainer

# The full rate would shake a finished fit loose before it improved on it.
_CONTINUING_RATE = 0.001


class Session:
    """Has a source and a trainer, or else only plays a checkpoint."""

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source | None,
        directory: Path | None,
        size: Size | None,
        fresh: Options | None = None,
    ) -> None:
        """`fresh` is for a new fit, without a checkpoint."""
        checkpoint = read_checkpoint(directory) if directory else None
        self.device = device
        self.source = source
        self.name = Path(source.name).stem if source else Path(directory or "").resolve().name
        self.warning = ""
        self.size = size or (checkpoint and checkpoint.size) or (source or Source).default_size
        self.source_frame = create_frame(device, self.size)
        self.learned_frame = create_frame(device, self.size)
        self.timer = PassTimer(device, enabled=bool(source and source.timed))

        self.model: Trainer | LearnedShader
        self.trainer: Trainer | None = None
        self.options = Options(checkpoint.model) if checkpoint else fresh or Options()
        if source:
            self.model = self.trainer = self._start_trainer(source, directory, checkpoint)
        elif checkpoint:
            self.model = LearnedShader(device, checkpoint)
        self.range = checkpoint.parameter_range if checkpoint else self.options.range
        self.parameter = self.range.from_t(0)
        self.learning = checkpoint is None
        self.steps_per_frame = 16
        # Which pixels are held out depends on the size.
        self.trained_size = checkpoint.size if checkpoint else None
        self.fit = 0  # counts restarts
        self._loop: RenderLoop | None = None
        self._source_shown: float | None = None  # the parameter
        self._learned_shown: tuple[float, int] | None = None  # the parameter and the step
        self._loaded = checkpoint  # until a reset
        self._loaded_steps = self.steps
        self._start_loop()

    @property
    def steps(self) -> int:
        return self.trainer.steps if self.trainer else 0

    @property
    def has_source_frame(self) -> bool:
        return self._source_shown == self.parameter

    @property
    def has_learned_frame(self) -> bool:
        return self._learned_shown == (self.parameter, self.steps)

    def advance(self, needs_source: bool, needs_learned: bool) -> None:
        """Trains, unless paused, and brings up to date those frames that are needed."""
        encoder = self.device.create_command_encoder()
        try:
            self._record(encoder, needs_source, needs_learned)
        finally:
            # If the source fails, the steps already recorded still count.
            self.device.queue.submit([encoder.finish()])

    def _record(
        self, encoder: wgpu.GPUCommandEncoder, needs_source: bool, needs_learned: bool
    ) -> None:
        if self._loop and self.learning:
            # The loop sweeps the whole range by itself, whatever value is on show.
            self._loop.train(encoder, self._frame_index, self.steps_per_frame)
            self._frame_index += 1
            self.trained_size = self.size
        if self.source and needs_source and not self.has_source_frame:
            with self.timer.measure(encoder, "source_ms") as timestamps:
                self.source.render(encoder, self.source_frame, self.parameter, (0, 0), timestamps)
            self._source_shown = self.parameter
        if needs_learned and not self.has_learned_frame:
            self.model.evaluate(encoder, self.learned_frame, self.parameter)
            self._learned_shown = (self.parameter, self.steps)

    def restart(self, source: Source | None = None) -> None:
        """Starts the fit again, on a new version of the source if one is given."""
        if self.trainer is None:
            return
        self.source = source or self.source
        self.trainer.reset()
        if self.trainer.learning_rate == _CONTINUING_RATE:
            self.trainer.learning_rate = self.options.schedule.learning_rate
        self.warning, self.trained_size, self._loaded = "", None, None
        self.fit += 1
        self._start_loop()

    def checkpoint(self) -> Checkpoint:
        """The model as it is now, measured and described, for an export."""
        if self._loaded and self.steps == self._loaded_steps:
            return self._loaded
        return described_checkpoint(*self._description())[0]

    def save(self, directory: Path) -> None:
        write_files(directory, checkpoint_files(*self._description()), overwrite=False)

    def _description(self) -> tuple[Trainer, str, str, Report | None]:
        trainer, source = self.trainer, self.source
        if not (trainer and source and trainer.steps):
            raise LearnedShaderError("Nothing has been learned here yet. Press Space to learn.")
        report = None
        with suppress(NoValidPixelError):
            values = unseen_parameters(self.range)
            held_out = HeldOutFrames(source, self.range, self.options.holdout)
            report = score_source(self.device, source, self.size, values, trainer.metrics, held_out)
        state = source.fixed_state
        if self._loaded and not self._loaded_steps:
            state += f"; steps count from the weights {self._loaded.sha256[:12]}"
        return trainer, source.digest, state, report

    def _start_loop(self) -> None:
        self._frame_index = 0
        self._source_shown = self._learned_shown = None
        if self.source and self.trainer:
            self._loop = RenderLoop(
                self.device, self.source, self.size, self.trainer, self.options, self.timer
            )

    def _start_trainer(
        self, source: Source, directory: Path | None, checkpoint: Checkpoint | None
    ) -> Trainer:
        if directory is None or checkpoint is None:
            self.options = replace(
                self.options, parameter_range=source.default_range, color_space=source.color_space
            )
            return Trainer(self.device, **vars(self.options))
        options = Options(
            model=checkpoint.model,
            parameter_range=checkpoint.parameter_range,
            color_space=checkpoint.color_space,
            holdout=checkpoint.holdout,
            alpha=checkpoint.alpha,
        )
        start = Snapshot.starting_from(checkpoint.weights.astype(np.float32))
        warnings = []
        if holds_file(directory, RESUME):
            try:
                options, start = read_resume(directory, checkpoint)
            except LearnedShaderError as error:
                warnings.append(f"{error} Learning goes on from them alone.")
        if checkpoint.is_of_another_source(source.digest):
            warnings.append(
                f"{directory} was learned from another source, or {source.name} has changed since: "
                "their digests differ."
            )
            start = replace(start, replay_pool=())
        self.warning = " ".join(warnings)
        self.options = replace(options, total_steps=None, learning_rate=_CONTINUING_RATE)
        return restored_trainer(self.device, self.options, start)
