"""The work behind the window: training, and the two frames on show."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import wgpu

from ..base.checks import Size
from ..base.errors import LearnedShaderError
from ..conv.checkpoint import FilterCheckpoint
from ..core.directory import RESUME, SavedFiles, write_files
from ..core.learner import Learner, checkpoint_files, described_checkpoint
from ..core.metrics import Report
from ..core.optimizer import Snapshot
from ..core.reading import Checkpoint
from ..core.resume import AnyOptions
from ..core.scored_values import unseen_parameters
from ..core.scoring import NoValidPixelError
from ..core.signature import ParameterRange
from ..core.source import Source
from ..gpu.resource import Resource
from ..gpu.textures import create_frame
from ..gpu.timing import PassTimer
from ..mlp.model import TINY, Model
from ..mlp.options import RunOptions
from ..run.loop import Loop
from ..targets.writer import FORMATS

# The full rate would shake a finished fit loose before it improved on it.
_CONTINUING_RATE = 0.001


class BaseSession(ABC):
    """Has a source and a trainer, or else only plays a checkpoint."""

    formats: Sequence[str] = tuple(FORMATS)
    in_tiles = False  # how pixels are held out
    steps_per_frame = 16
    outputs: Model = TINY  # a model with the same outputs

    model: Resource
    options: RunOptions

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source | None,
        saved: tuple[SavedFiles, Checkpoint | FilterCheckpoint] | None,
        size: Size,
        span: ParameterRange,
    ) -> None:
        """A subclass then makes its model, and calls `_begin`."""
        self._directory = saved[0].directory if saved else Path()
        self._loaded = saved[1] if saved else None  # until a reset
        self.device, self.source, self.size, self.range = device, source, size, span
        self.name = Path(source.name).stem if source else self._directory.resolve().name
        self.warning = ""
        self.source_frame = create_frame(device, size)
        self.learned_frame = create_frame(device, size)
        self.frames = {"source": self.source_frame, "learned": self.learned_frame}
        self.panes: tuple[str, ...] = ("source", "learned", "error") if source else ("learned",)
        self.timer = PassTimer(device, enabled=bool(source and source.timed))
        self.trainer: Learner | None = None
        self.parameter = span.from_t(0)
        self.learning = saved is None
        # Which pixels are held out depends on the size.
        self.trained_size = self._loaded.size if self._loaded else None
        self.fit = 0  # counts restarts
        self._loop: Loop | None = None
        self._source_shown: float | None = None  # the parameter
        self._learned_shown: tuple[float, int] | None = None  # the parameter and the step

    @property
    def steps(self) -> int:
        return self.trainer.steps if self.trainer else 0

    @property
    def has_source_frame(self) -> bool:
        return self._source_shown == self.parameter

    @property
    def has_learned_frame(self) -> bool:
        return self._learned_shown == (self.parameter, self.steps)

    def color_space_of(self, pane: str) -> str:
        return self.model.color_space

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
        if needs_source:
            self._draw_source(encoder)
        if needs_learned and not self.has_learned_frame:
            self._draw_learned(encoder)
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

    def checkpoint(self) -> Checkpoint | FilterCheckpoint:
        """The model as it is now, measured and described, for an export."""
        if self._loaded and self.steps == self._loaded_steps:
            return self._loaded
        return described_checkpoint(*self._description())[0]

    def save(self, directory: Path) -> None:
        write_files(directory, checkpoint_files(*self._description()), overwrite=False)

    def _description(self) -> tuple[Learner, str, str, Report | None]:
        trainer, source = self.trainer, self.source
        if not (trainer and source and self._loop and trainer.steps):
            raise LearnedShaderError("Nothing has been learned here yet. Press Space to learn.")
        report = None
        with suppress(NoValidPixelError):
            report = self._loop.score(unseen_parameters(self.range))
        state = source.fixed_state
        if self._loaded and not self._loaded_steps:
            state += f"; steps count from the weights {self._loaded.sha256[:12]}"
        return trainer, source.digest, state, report

    def _begin(self) -> None:
        self._loaded_steps = self.steps
        self._start_loop()

    def _start_loop(self) -> None:
        self._frame_index = 0
        self._source_shown = self._learned_shown = None
        self._loop = self._new_loop()

    def _draw_source(self, encoder: wgpu.GPUCommandEncoder) -> None:
        if self.source and not self.has_source_frame:
            with self.timer.measure(encoder, "source_ms") as timestamps:
                self.source.render(encoder, self.source_frame, self.parameter, (0, 0), timestamps)
            self._source_shown = self.parameter

    def _continued(
        self,
        files: SavedFiles,
        options: AnyOptions,
        read_resume: Callable[[], tuple[AnyOptions, Snapshot]],
    ) -> tuple[AnyOptions, Snapshot]:
        """From the checkpoint's resume state, or else from its weights with `options`."""
        directory, checkpoint, source = self._directory, self._loaded, self.source
        assert checkpoint
        assert source
        start = Snapshot.starting_from(checkpoint.weights.astype(np.float32))
        warnings = []
        if RESUME in files:
            try:
                options, start = read_resume()
            except LearnedShaderError as error:
                warnings.append(f"{error} Learning goes on from them alone.")
        if checkpoint.is_of_another_source(source.digest):
            warnings.append(
                f"{directory} was learned from another source, or {source.name} has changed since: "
                "their digests differ."
            )
            start = replace(start, replay_pool=())
        self.warning = " ".join(warnings)
        return replace(options, total_steps=None, learning_rate=_CONTINUING_RATE), start

    @abstractmethod
    def _new_loop(self) -> Loop | None: ...

    @abstractmethod
    def _draw_learned(self, encoder: wgpu.GPUCommandEncoder) -> None: ...
