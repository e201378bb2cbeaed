"""The work behind the window when it shows a coordinate network."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import wgpu

from ..base.checks import Size
from ..core.directory import SavedFiles
from ..core.learner import restored_trainer
from ..core.reading import read_checkpoint
from ..core.resume import read_resume
from ..core.source import Source
from ..mlp.options import Options
from ..mlp.shader import LearnedShader
from ..mlp.trainer import Trainer
from ..run.loop import Loop, RenderLoop
from .base_session import BaseSession


class Session(BaseSession):
    model: Trainer | LearnedShader
    options: Options

    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: Source | None,
        directory: Path | None,
        size: Size | None,
        fresh: Options | None = None,
    ) -> None:
        """`fresh` is for a new fit, without a checkpoint."""
        files = SavedFiles(directory, to_resume=bool(source)) if directory else None
        checkpoint = read_checkpoint(files) if files else None
        saved = (files, checkpoint) if files and checkpoint else None
        options = fresh or Options()
        if checkpoint:
            options = Options(
                model=checkpoint.model,
                parameter_range=checkpoint.parameter_range,
                color_space=checkpoint.color_space,
                holdout=checkpoint.holdout,
                alpha=checkpoint.alpha,
            )
        elif source:
            options = replace(
                options, parameter_range=source.default_range, color_space=source.color_space
            )
        size = size or (checkpoint and checkpoint.size) or (source or Source).default_size
        super().__init__(device, source, saved, size, options.range)
        self.options, self.outputs = options, options.model
        if source and saved:
            self.options, start = self._continued(saved[0], options, lambda: read_resume(*saved))
            self.model = self.trainer = restored_trainer(Trainer, device, self.options, start)
        elif checkpoint:
            self.model = LearnedShader(device, checkpoint)
        else:
            self.model = self.trainer = Trainer(device, **vars(options))
        self._begin()

    def _new_loop(self) -> Loop | None:
        if self.source and isinstance(self.model, Trainer):
            return RenderLoop(
                self.device, self.source, self.size, self.model, self.options, self.timer
            )
        return None

    def _draw_learned(self, encoder: wgpu.GPUCommandEncoder) -> None:
        self.model.evaluate(encoder, self.learned_frame, self.parameter)
