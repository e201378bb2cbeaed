"""Shows a trainer a material's maps, where other loops render pictures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu

from ..metrics.display import Display
from ..metrics.report import Report
from ..mlp.shader import LearnedShader
from ..mlp.trainer import Trainer
from ..run.figures import columns_png
from ..run.frames import FrameCache
from ..run.loop import Loop
from ..sampling.lattice import CENTRED, Jitter
from ..signature.space import FrameQuery
from ..sources.materials.lighting import Shot, whole_ball
from ..sources.materials.source import MaterialSource
from .drawing import level_of, lit, lit_pixels
from .scoring import SHOT_SIZE, score, scored_settings

_FEWEST_USES = 8  # steps, of each setting that is drawn


class MaterialLoop(Loop):
    """With sliders, each step is at another setting.

    Drawing one takes as long as many steps. So several are kept, which take turns, and now and then
    one of them makes way for a new one.
    """

    source: MaterialSource
    trainer: Trainer
    _frozen: tuple[int, LearnedShader] | None = None

    def steps_per_frame(self, total_steps: int) -> int:
        return 1 if self.source.uniforms else total_steps

    def parameter(self, index: int) -> FrameQuery:
        kept, uses = self.source.kept_settings, self._uses
        turn, slot = divmod(index, kept)
        return self.task.space.nth(0.0, (turn + slot * uses // kept) // uses * kept + slot)

    def frames_to_render(self, turns: int) -> int:
        return turns // self._uses

    def render(self, encoder: wgpu.GPUCommandEncoder, index: int) -> tuple[Any, FrameQuery, Jitter]:
        query = self.parameter(index)
        return self.source.textures(query), query, CENTRED

    def report(self, parameters: Sequence[FrameQuery], frames: FrameCache | None = None) -> Report:
        return score(self.source, self._model, scored_settings(self.task.space))

    def comparison(self, display: Display | None = None) -> bytes:
        """The maps are shown from their middle, with a pixel for each texel."""
        source, query = self.source, self.task.space.at(0.0)
        shots = {"lit": whole_ball(source.surface, SHOT_SIZE), "lit, near": Shot("ball")}
        columns = {
            caption: [
                lit_pixels(self.device, draw, SHOT_SIZE, shot, query)
                for draw in (source.draw, lit(self._model))
            ]
            for caption, shot in (shots | {"grazing": Shot("floor")}).items()
        }
        x, y = (
            (np.arange(shown) + max(side - shown, 0) // 2) % side
            for side, shown in zip(self.size, SHOT_SIZE, strict=True)
        )
        for role, learned in level_of(self._model, 0, query).items():
            low, high = source.surface.limits[:, source.surface.channels[role]]
            pair = (
                source.maps(query).shares(role, 0)[y][:, x],
                (learned[y][:, x] - low) / (high - low),
            )
            columns[role] = [np.broadcast_to(each, (len(y), len(x), 3)) for each in pair]
        return columns_png(columns)

    @property
    def _uses(self) -> int:
        return max(math.prod(self.size) // (2 * self.options.batch_size), _FEWEST_USES)

    @property
    def _model(self) -> LearnedShader:
        """As an export draws it: through real samplers."""
        if not self._frozen or self._frozen[0] != self.trainer.steps:
            self._frozen = self.trainer.steps, self.trainer.freeze()
        return self._frozen[1]
