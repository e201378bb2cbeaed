"""The work behind the window when it shows a filter."""

from __future__ import annotations

import wgpu

from ..base.checks import Size
from ..conv.checkpoint import FilterCheckpoint
from ..conv.drawing import LearnedFilter
from ..conv.frames import Resampler
from ..conv.options import FilterOptions
from ..conv.pairs import InputFrame, Pair
from ..conv.trainer import FilterTrainer, read_filter_resume
from ..core.directory import SavedFiles
from ..core.learner import restored_trainer
from ..core.source import Source
from ..gpu.textures import create_frame
from ..run.filter_loop import FilterLoop
from ..targets.writer import FILTER_FORMATS
from .base_session import BaseSession


class FilterSession(BaseSession):
    formats = FILTER_FORMATS
    in_tiles = True
    steps_per_frame = 4

    model: FilterTrainer | LearnedFilter
    options: FilterOptions

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source,
        saved: tuple[SavedFiles, FilterCheckpoint] | None,
        fresh: FilterOptions | None = None,
        size: Size | None = None,
    ) -> None:
        """It learns a `Pair`. Any other source is only an input, of `size`, for a saved filter."""
        pair = source if isinstance(source, Pair) else None
        if saved:
            _, checkpoint = saved
            fresh = FilterOptions(
                model=checkpoint.model,
                color_space=checkpoint.color_space,
                input_color_space=checkpoint.input_color_space,
                holdout=checkpoint.holdout,
                alpha=checkpoint.alpha,
            )
        assert fresh
        self.options, self._played = fresh, source
        width, height = size or source.default_size
        scale = 1 if pair else fresh.model.scale
        super().__init__(device, pair, saved, (scale * width, scale * height), source.default_range)
        self.frames["input"], self._resampler = create_frame(device, self.size), Resampler(device)
        self.panes = ("input", *self.panes)

        if pair and saved:
            self.options, start = self._continued(
                saved[0], fresh, lambda: read_filter_resume(*saved)
            )
            self.model = self.trainer = restored_trainer(FilterTrainer, device, self.options, start)
        elif saved:
            self.model = LearnedFilter(device, checkpoint)
        else:
            self.model = self.trainer = FilterTrainer(device, **vars(fresh))
        self._begin()

    def color_space_of(self, pane: str) -> str:
        return self.options.input_color_space if pane == "input" else self.model.color_space

    def restart(self, source: Source | None = None) -> None:
        if source and isinstance(self.source, Pair):
            source = self.source.with_target(source)
        super().restart(source)

    def _new_loop(self) -> FilterLoop | None:
        if isinstance(self.source, Pair) and isinstance(self.model, FilterTrainer):
            self._input = InputFrame.of(self.source, self.options.alpha)
            return FilterLoop(self.source, self.model, self.options, self.timer)
        size = self.size[0] // self.model.scale, self.size[1] // self.model.scale
        self._input = InputFrame(self.device, self._played, size, self.model.input_color_space)
        return None

    def _draw_learned(self, encoder: wgpu.GPUCommandEncoder) -> None:
        if isinstance(self.source, Pair) and self.source.input is None:
            self._draw_source(encoder)
        given = self._input.at(encoder, self.parameter, self.source_frame)
        if not self._learned_shown or self._learned_shown[0] != self.parameter:
            self._resampler.record(encoder, given, self.frames["input"])
        self.model.evaluate(encoder, given, self.learned_frame)
