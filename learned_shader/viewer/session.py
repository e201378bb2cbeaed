"""The work behind the window: training, and the two frames on show."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import wgpu

from ..base.errors import LearnedShaderError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.directory import write_files
from ..checkpoint.provenance import provenance_files
from ..gpu.resource import Resource
from ..gpu.textures import create_frame
from ..gpu.timing import PassTimer
from ..kinds.kind import kind_named
from ..kinds.learner import Learner, Origin, checkpoint_files, described_checkpoint
from ..kinds.run_options import RunOptions
from ..kinds.task import Player, Task
from ..metrics.report import Report
from ..metrics.scoring import NoValidPixelError
from ..run.crediting import credit_of
from ..run.frames import FrameCache
from ..run.inputs import learned_from
from ..run.loop import Loop, loop_for
from ..sampling.lattice import Lattice
from ..sampling.source import Source
from ..signature.space import FrameQuery
from ..signature.uniforms import Setting

# The full rate would shake a finished fit loose before it improved on it.
CONTINUING_RATE = 0.001


class Session:
    """Has a task and a trainer, or else only plays a checkpoint."""

    def __init__(
        self,
        name: str,
        model: Resource,
        options: RunOptions,
        player: Player,
        task: Task | None = None,
        loaded: Checkpoint[Any] | None = None,
        warning: str = "",
    ) -> None:
        self.name, self.model, self.options, self.warning = name, model, options, warning
        self.task, self._player = task, player
        self.kind = kind_named(options.model.kind)
        self.signature = task.shown(options) if task else options.model.signature
        self.device, self.size, self.range = model._device, player.size, player.span
        self.trainer = model if isinstance(model, Learner) else None
        self._loaded, self._loaded_steps = loaded, self.steps  # until a reset
        self._saved_steps = self.steps

        given = ("input",) if player.input_caption else ()
        names = ("source", "learned", *given)
        self.frames = {name: create_frame(self.device, self.size) for name in names}
        self.source_frame, self.learned_frame = self.frames["source"], self.frames["learned"]
        self.panes = given + (("source", "learned", "error") if task else ("learned",))
        self.timer = PassTimer(self.device, enabled=bool(task and task.source.timed))
        self.steps_per_frame = self.kind.viewer_steps
        self.parameter = self.range.from_t(0 if self.signature.domain.plays else -1)
        self.controls = self.signature.controls
        self.positions = [  # of each of them
            float(position)
            for each in self.signature.adjustable
            for position in each.positions(
                np.atleast_1d(player.space.held.get(each.name, each.default))
            )
        ]
        # The controls that lie across the picture.
        self.plane = list(range(min(self.signature.domain.across, len(self.controls))))
        self.learning = loaded is None
        # Which pixels are held out depends on the size.
        self.trained_size = loaded.size if loaded else None
        self.is_gentle = False  # it has CONTINUING_RATE, and the user did not ask for that
        self.fit = 0  # counts restarts
        self._loop: Loop | None = None
        self._frame_index = 0
        self._source_shown: FrameQuery | None = None
        self._learned_shown: tuple[FrameQuery, int] | None = None  # with the step
        self._start_loop()

    @property
    def source(self) -> Source | None:
        return self.task.source if self.task else None

    @property
    def steps(self) -> int:
        return self.trainer.steps if self.trainer else 0

    @property
    def query(self) -> FrameQuery:
        """What the frames are to show."""
        positions = iter(self.positions)
        values = Setting(
            (each.name, each.at([next(positions) for _ in each.controls]))
            for each in self.signature.adjustable
        )
        return self._player.space.viewed(self.parameter, values, self.plane)

    @property
    def has_source_frame(self) -> bool:
        return self._source_shown == self.query

    @property
    def has_learned_frame(self) -> bool:
        return self._learned_shown == (self.query, self.steps)

    @property
    def has_unsaved_steps(self) -> bool:
        return self.steps != self._saved_steps

    def color_space_of(self, pane: str) -> str:
        return (self.signature.inputs[0] if pane == "input" else self.signature).color_space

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
            source_frame = partial(self._draw_source, encoder)
            self._player.draw(self.model, encoder, self.frames, self.query, source_frame)
            self._learned_shown = (self.query, self.steps)

    def task_for(self, source: Source) -> Task:
        """With a new version of the source."""
        assert self.task
        task = self.task.with_target(source)
        task.free_sliders()
        return task

    def draws_the_same(self, task: Task) -> bool:
        """Whether the fit holds for that task too, as far as a sample of its pixels tells."""
        assert self.task
        lattice = Lattice.over(self.size, 0)
        old, new = (FrameCache(each, keeps=False) for each in (self.task, task))
        return all(
            np.array_equal(old.part(query, lattice), new.part(query, lattice), equal_nan=True)
            for query in (task.whole_range() if task.source.sparse else task.space.unseen())
        )

    def go_on_with(self, task: Task) -> None:
        """Keeps the fit."""
        self.task, self._player, index = task, task.player(self.options), self._frame_index
        self._start_loop()
        self._frame_index = index

    def restart(self) -> None:
        if not self.trainer:
            return
        self.trainer.reset()
        self._saved_steps = 0
        if self.is_gentle and self.trainer.learning_rate == CONTINUING_RATE:
            self.trainer.learning_rate = self.options.schedule.learning_rate
        self.warning, self.trained_size, self._loaded, self.is_gentle = "", None, None, False
        self.fit += 1
        self._start_loop()

    def look_as(self, other: Session) -> None:
        """Shows the same time and setting, as far as this one's ranges allow."""
        if not (self.range.still or other.range.still):
            self.parameter = min(max(other.parameter, self.range.low), self.range.high)
        if [each.label for each in self.controls] == [each.label for each in other.controls]:
            pairs = zip(self.controls, other.positions, strict=True)
            self.positions = [min(max(at, each.low), each.high) for each, at in pairs]
            self.plane = other.plane

    def lay_across(self, side: int, control: int) -> None:
        """Along a slice's x (side 0) or y. If it was along the other, the two change places."""
        self.plane = [self.plane[side] if each == control else each for each in self.plane]
        self.plane[side] = control

    def checkpoint(self) -> Checkpoint[Any]:
        """The model as it is now, measured and described, for an export."""
        if self._loaded and self.steps == self._loaded_steps:
            return self._loaded
        assert self.task
        sources = learned_from(self.task.request)
        return replace(described_checkpoint(*self._description())[0], sources=sources)

    def save(self, directory: Path, is_scored: bool = True) -> None:
        files = checkpoint_files(*self._description(is_scored))
        assert self.task
        files |= provenance_files(learned_from(self.task.request), directory)
        write_files(directory, files, overwrite=False)
        self._saved_steps = self.steps

    def _description(self, is_scored: bool = True) -> tuple[Learner, Origin, Report | None]:
        trainer, source = self.trainer, self.source
        if not (trainer and source and self._loop and trainer.steps):
            raise LearnedShaderError("Nothing has been learned here yet. Press Space to learn.")
        report = None
        with suppress(NoValidPixelError):
            report = self._loop.report(self._loop.task.space.unseen()) if is_scored else None
        state = source.fixed_state
        if self._loaded and not self._loaded_steps:
            state += f"; steps count from the weights {self._loaded.sha256[:12]}"
        credit = credit_of(self._loop.task, keeps_weights=bool(self._loaded))
        return trainer, Origin(source.digest, state, credit, source.original), report

    def _start_loop(self) -> None:
        self._frame_index = 0
        self._source_shown = self._learned_shown = None
        self._loop = (
            loop_for(self.task, self.trainer, self.timer) if self.task and self.trainer else None
        )

    def _draw_source(self, encoder: wgpu.GPUCommandEncoder) -> wgpu.GPUTexture:
        if self.source and not self.has_source_frame:
            with self.timer.measure(encoder, "source_ms") as timestamps:
                self.source.render(encoder, self.source_frame, self.query, (0, 0), timestamps)
            self._source_shown = self.query
        return self.source_frame
