"""Draws a heavy shader in strips, each submitted by itself.

A system resets a GPU that stays on one piece of work for too long: two seconds, on Windows.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import wgpu

from ..base.checks import Size
from ..gpu.offscreen import submit
from ..gpu.textures import begin_drawing, blank_frame
from ..gpu.timing import share_of, wall_milliseconds

# That a strip should take. It leaves room for frames that cost eight times what the first did.
STRIP_MS = 250.0
_FIRST_PIXELS = 2**13  # of the first strip, which is drawn before anything is known of the cost
_FEWEST_MEASURED = 16  # strips, so that a costly part of the picture cannot fill a tall one
# Within a strip, Windows can take the GPU away between two draws.
_PIXELS_PER_DRAW = 2**18

# Sets the pipeline and its bindings.
Prepare = Callable[[wgpu.GPURenderPassEncoder], None]


class Strips:
    """Times the first frame of each size in thin strips, and cuts later ones by what it found."""

    def __init__(self, device: wgpu.GPUDevice, background: tuple[float, ...] | None) -> None:
        """With no `background`, it draws over what is there."""
        self._device, self._background = device, background
        self._cuts: dict[Size, list[int]] = {}  # the rows at which strips start and end

    def draw(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        prepare: Prepare,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        width, height = size = (frame.width, frame.height)
        if self._cuts_of(size) == [0, height]:
            view = frame.create_view()
            self._record(view, width, prepare, range(height), timestamp_writes, encoder)
            return
        # Strips run ahead of `encoder`, which may still have to read `frame`.
        own = blank_frame(self._device, size)
        self.submit(own.create_view(), size, prepare, timestamp_writes)
        encoder.copy_texture_to_texture({"texture": own}, {"texture": frame}, frame.size)

    def submit(
        self,
        view: wgpu.GPUTextureView,
        size: Size,
        prepare: Prepare,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        device, cuts = self._device, self._cuts_of(size)

        def strip(top: int, bottom: int) -> Callable[[wgpu.GPUCommandEncoder], None]:
            stamps = share_of(timestamp_writes, top == 0, bottom == size[1])
            return partial(self._record, view, size[0], prepare, range(top, bottom), stamps)

        if cuts is None:
            self.compile(view, prepare)
            self._cuts[size] = _measured(
                size, lambda *rows: wall_milliseconds(device, strip(*rows))
            )
        for top, bottom in pairwise(cuts or ()):
            submit(device, strip(top, bottom))

    def compile(self, view: wgpu.GPUTextureView, prepare: Prepare) -> None:
        """Software drivers compile at the first draw. This is one that covers no pixel."""

        def record(encoder: wgpu.GPUCommandEncoder) -> None:
            render_pass = begin_drawing(encoder, view, None, None)
            prepare(render_pass)
            render_pass.set_scissor_rect(0, 0, 0, 0)
            render_pass.draw(3)
            render_pass.end()

        wall_milliseconds(self._device, record)

    def _cuts_of(self, size: Size) -> list[int] | None:
        return [0, size[1]] if size[0] * size[1] <= _FIRST_PIXELS else self._cuts.get(size)

    def _record(
        self,
        view: wgpu.GPUTextureView,
        width: int,
        prepare: Prepare,
        rows: range,
        timestamp_writes: dict[str, object] | None,
        encoder: wgpu.GPUCommandEncoder,
    ) -> None:
        background = self._background if rows.start == 0 else None
        render_pass = begin_drawing(encoder, view, timestamp_writes, background)
        prepare(render_pass)
        step = max(1, _PIXELS_PER_DRAW // width)
        for top in rows[::step]:
            render_pass.set_scissor_rect(0, top, width, min(step, rows.stop - top))
            render_pass.draw(3)
        render_pass.end()


def _measured(size: Size, draw: Callable[[int, int], float]) -> list[int]:
    """Draws every row, in strips that grow while they are quick. Returns the cuts for next time.

    `draw` takes a strip's first row and its end, and says how many milliseconds that took.
    """
    width, height = size
    rows = max(1, _FIRST_PIXELS // width)
    tallest = max(rows, height // _FEWEST_MEASURED)
    cuts, top, since_cut = [0], 0, 0.0
    while top < height:
        bottom = min(top + rows, height)
        taken = draw(top, bottom)
        if top > 0 and since_cut + taken > STRIP_MS:
            cuts.append(top)
            since_cut = 0.0
        since_cut += taken
        rows = max(1, min(2 * rows, tallest, int(rows * STRIP_MS / taken)))
        top = bottom
    return [*cuts, height]
