"""Draws and scores the final picture, with a model in the function's place."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..gpu.offscreen import Draw, fill, render_pixels
from ..gpu.textures import create_frame
from ..kinds.task import Player
from ..metrics.report import Metrics
from ..metrics.scoring import Scorer
from ..mlp.trainer import Trainer
from ..sampling.host_frames import SourceViews
from ..sampling.lattice import WHOLE, Jitter, Lattice
from ..sampling.source import Moment, Source
from ..signature.shader_function import drawn_function
from ..signature.signature import Signature
from ..signature.space import FrameQuery, ParameterSpace
from ..sources.tracing.source import InPlace
from .replacing import replaced

_LIVE_SECONDS = 3.0  # between two compiles, for a window that shows a model while it learns


class InPlacePlayer(Player):
    def __init__(
        self,
        device: wgpu.GPUDevice,
        source: InPlace,
        shown: Signature,
        space: ParameterSpace,
        size: Size,
    ) -> None:
        super().__init__(size, space.span, space)
        self._device, self._source, self._shown = device, source, shown
        self._latest: tuple[Any, int, float, Source] | None = None
        self._scorer: Scorer | None = None

    def picture(self, model: Any, oldest: float = 0.0) -> Source:
        """A trainer's may have the weights of that many seconds ago."""
        steps = model.steps if isinstance(model, Trainer) else 0
        if self._latest and self._latest[0] is model:
            _, then, made, picture = self._latest
            if then == steps or (then < steps and time.monotonic() < made + oldest):
                return picture
        saved = model._published() if isinstance(model, Trainer) else model._checkpoint
        precision = "fp32" if isinstance(model, Trainer) else model._precision
        picture = replaced(self._device, self._source.picture, self._source.site, saved, precision)
        picture = picture if self.span.moment is None else Moment(picture, self.span)
        self._latest = model, steps, time.monotonic(), picture
        return picture

    def draw(
        self,
        model: Any,
        encoder: wgpu.GPUCommandEncoder,
        frames: Mapping[str, wgpu.GPUTexture],
        parameter: Any,
        source_frame: Callable[[], wgpu.GPUTexture],
    ) -> None:
        self.picture(model, _LIVE_SECONDS).render(encoder, frames["learned"], parameter)

    def pixels(self, model: Any, query: FrameQuery, lattice: Lattice, source: Draw) -> Floats:
        picture = self.picture(model)
        own, rest = (lattice, WHOLE) if picture.sparse else (WHOLE, lattice)
        draw = partial(picture.render, jitter=(jitter := Jitter(lattice=own)))
        return rest.taken(render_pixels(self._device, draw, jitter.size_for(self.size), query))

    def metrics(self, model: Any, frame: wgpu.GPUTexture, query: FrameQuery) -> Metrics:
        self._scorer = self._scorer or Scorer(self._device, drawn_function(self._shown), "mask")
        fill(
            self._device,
            self.picture(model).render,
            own := create_frame(self._device, self.size),
            query,
        )
        found = self._scorer.score(
            SourceViews([frame.create_view()]), 0.0, False, None, [own.create_view()]
        )
        return found._at(self._shown.shown(query))
