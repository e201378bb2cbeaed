"""Renders a source and trains on it, through the public trainers like any other host."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import wgpu

from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError, SourceError
from ..gpu.offscreen import fill, submit
from ..gpu.textures import check_frame_size, create_frame, read_texture
from ..gpu.timing import PassTimer
from ..kinds.learner import Learner
from ..kinds.task import Task
from ..metrics.display import Display
from ..metrics.report import Report
from ..sampling.held_out_frames import HeldOutFrames
from ..sampling.lattice import FEW_PIXELS, WHOLE, Jitter, Lattice
from ..sampling.sweep import frames_to_keep
from ..signature.space import FrameQuery
from ..signature.uniforms import parameter_text
from .display_scorer import DisplayScorer
from .evaluation import score_task
from .figures import comparison_png
from .frames import FrameCache

_KEPT_BYTES = 2**29
_COUNTED_FRAMES = 2048
_OUTSTANDING_DB = 3.0
# In widths of the range from zero. There, float32 still has about 128 values within the range.
_LARGEST_OFFSET = 2**16


class Loop:
    """Chooses frames, renders them, and has the task show them to its trainer."""

    def __init__(
        self,
        task: Task,
        trainer: Learner,
        timer: PassTimer | None = None,
        frames: FrameCache | None = None,
        is_sparse: bool = False,
    ) -> None:
        """With `frames`, they come from there and not straight from the source.

        If it `is_sparse`, each has only a lattice's pixels. So it has where a source has sliders,
        because then many more frames are needed.
        """
        self.frames = frames
        self.task, self.trainer, self.options = task, trainer, trainer._options
        self.device, self.source, self.size = task.device, task.source, task.size
        check_frame_size(self.device, self.size)
        self._lattice_pixels = self.options.lattice_pixels(self.size, self.source)
        if self.source.sparse and (is_sparse or self.source.uniforms):
            self._lattice_pixels = FEW_PIXELS
        self._timer = timer or PassTimer(self.device, enabled=False)
        self._held_out = HeldOutFrames(task.source, task.span, self.options.holdout)
        low, high = task.span
        if max(abs(low), abs(high)) > _LARGEST_OFFSET * (high - low):
            raise ArgumentError(
                f"A shader's float32 cannot tell apart the values from {low!r} to {high!r}. "
                "Use a range nearer to zero, and add the offset inside the shader."
            )
        room = max(1, _KEPT_BYTES // (16 * self.size[0] * self.size[1]))
        self._capacity = min(frames_to_keep(self.options.sweep), room)
        # Copying a frame to the GPU can take as long as the steps that it then serves.
        if frames and (cycle := self.options.cycle) and cycle < room // 2:
            self._capacity = cycle + 1
        self._rendered: dict[tuple[FrameQuery, Jitter], wgpu.GPUTexture] = {}

    def train(self, encoder: wgpu.GPUCommandEncoder, index: int, steps: int) -> None:
        """Records `steps` steps on frame number `index`."""
        self.task.train(self.trainer, encoder, *self.render(encoder, index), steps)

    def forget_frames(self) -> None:
        self._rendered.clear()

    def steps_per_frame(self, total_steps: int) -> int:
        return self.options.steps_per_frame(total_steps, self.size, self.source)

    def score(self, parameters: Sequence[FrameQuery]) -> Report:
        metrics = partial(self.task.metrics, self.trainer)
        return score_task(self.task, parameters, metrics, self.options.holdout, frames=self.frames)

    def report(self, parameters: Sequence[FrameQuery], frames: FrameCache | None = None) -> Report:
        """With the displayed score too. `frames` may have some of those that it needs."""
        report = self.score(parameters)
        frames = frames or self.frames or FrameCache(self.task, keeps=False)
        display_scorer = DisplayScorer(self.task, frames, self.options)
        display = display_scorer.score(display_scorer.drawing(self.trainer), or_else=parameters)
        return replace(report, display=display)

    def comparison(self, display: Display | None = None) -> bytes:
        """A PNG of the source beside what has been learned, with any frame that stands out."""
        space, player = self.task.space, self.task.player(self.options)
        signature = self.task.shown(self.options)

        def pictures(query: FrameQuery) -> dict[str, Floats]:
            names = ["source", *player.frame_names]
            frames = {name: create_frame(self.device, self.size) for name in names}
            fill(self.device, (self.frames or self.source).render, frames["source"], query)
            submit(
                self.device,
                lambda e: player.draw(self.trainer, e, frames, query, lambda: frames["source"]),
            )
            return {k: signature.displayed(read_texture(self.device, v)) for k, v in frames.items()}

        pixels, given = pictures(space.shown()), None
        if player.input_caption:
            given = player.input_caption, pixels["input"], signature.inputs[0].color_space
        others = space.also_shown()
        if display and display.worst_frame < display.psnr - _OUTSTANDING_DB:
            others = {f"worst: {parameter_text(display.worst_query)}": display.worst_query} | others
        more = (
            (caption, *itemgetter("source", "learned")(pictures(query)))
            for caption, query in others.items()
        )
        return comparison_png(
            pixels["source"], pixels["learned"], signature.color_space, given, more, space.caption
        )

    def parameter(self, index: int) -> FrameQuery:
        time = self._held_out.avoid(self.task.span.from_t(self.options.frame(index).t))
        return self.task.space.nth(time, index)

    def frames_to_render(self, turns: int) -> int:
        """How many of the first `turns` frames the source has yet to draw."""
        goes_round = self.options.cycle and not self.options.played
        distinct = min(turns, (self.options.cycle or 0) + 1) if goes_round else turns
        frames = set(map(self._frame, range(min(distinct, _COUNTED_FRAMES))))
        missing = sum(not self.frames or frame not in self.frames for frame in frames)
        # A sweep that has not come round by then never does.
        return distinct if len(frames) == _COUNTED_FRAMES else missing

    def _frame(self, index: int) -> tuple[FrameQuery, Jitter]:
        offset = self.options.frame(index).jitter if self.source.continuous else (0.0, 0.0)
        return self.parameter(index), Jitter(*offset, self.lattice(index))

    def lattice(self, index: int) -> Lattice:
        pixels = self._lattice_pixels
        return Lattice.over(self.size, index, pixels) if pixels else WHOLE

    def render(
        self, encoder: wgpu.GPUCommandEncoder, index: int
    ) -> tuple[wgpu.GPUTexture, FrameQuery, Jitter]:
        """Frame number `index`, with its parameter and jitter. It is rendered unless still kept."""
        frame = parameter, jitter = self._frame(index)
        if frame not in self._rendered:
            if len(self._rendered) < self._capacity:
                texture = create_frame(self.device, jitter.size_for(self.size))
            else:
                # Frames come round in a cycle, so the newest is the one needed last.
                _, texture = self._rendered.popitem()
            try:
                if self.frames:
                    self.frames.render(encoder, texture, parameter, jitter)
                else:
                    with self._timer.measure(encoder, "source_ms") as timestamp_writes:
                        self.source.render(encoder, texture, parameter, jitter, timestamp_writes)
            except LearnedShaderError as error:
                raise SourceError(str(error)) from error
            self._rendered[frame] = texture
        return self._rendered[frame], parameter, jitter


def loop_for(task: Task, trainer: Learner, *arguments: Any, **options: Any) -> Loop:
    loop: Loop = (task.loop_type or Loop)(task, trainer, *arguments, **options)
    return loop
