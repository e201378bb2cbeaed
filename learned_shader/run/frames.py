"""Renders each frame of a source once, for all who need it."""

from __future__ import annotations

from time import perf_counter

import wgpu

from ..base.arrays import Floats
from ..core.lattice import CENTRED, Jitter
from ..core.space import Sight
from ..core.task import Task
from ..gpu.offscreen import submit
from ..gpu.textures import create_frame, read_texture, record_upload
from ..sources.frame_store import FrameStore


class KeptFrames:
    """A frame that finds no room is rendered again, so the room changes no result."""

    def __init__(self, task: Task) -> None:
        self._task, self._store = task, FrameStore()
        self.render_seconds: list[float] = []  # of each frame that it has rendered

    def __contains__(self, frame: tuple[Sight, Jitter]) -> bool:
        return frame in self._store

    def pixels(self, parameter: Sight, jitter: Jitter = CENTRED) -> Floats:
        device, source = self._task.device, self._task.source
        pixels = self._store.get((parameter, jitter))
        if pixels is None:
            frame, began = create_frame(device, jitter.size_for(self._task.size)), perf_counter()
            submit(device, lambda encoder: source.render(encoder, frame, parameter, jitter))
            pixels = read_texture(device, frame)
            self.render_seconds.append(perf_counter() - began)
            # A clip keeps its own frames.
            if not (source.stored or source.frame_times):
                self._store.offer((parameter, jitter), pixels)
        return pixels

    def render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: Sight,
        jitter: Jitter = CENTRED,
    ) -> None:
        record_upload(self._task.device, encoder, frame, self.pixels(parameter, jitter))
