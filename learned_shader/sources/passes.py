"""Draws a shader's passes in order. The last makes the picture, and the others fill buffers."""

from __future__ import annotations

from collections.abc import Sequence

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..gpu.timing import share_of
from .buffers import Buffer, Storage, Surface
from .fragment import Call, Program, Stage

MAX_BUFFER_MIB = 1536  # Shadertoy's five buffers, all with mipmaps, just fit at 3840x2160


def surfaces_for(
    device: wgpu.GPUDevice, programs: Sequence[Program], size: Size
) -> dict[Buffer, Surface]:
    """One for each buffer that the programs read."""
    check_memory(programs, size, "this shader")
    return {each.buffer: Surface(device, each) for each in _storage(programs, size)}


def check_memory(programs: Sequence[Program], size: Size, name: str) -> None:
    storage = _storage(programs, size)
    if (mib := -(-sum(each.nbytes for each in storage) // 2**20)) > MAX_BUFFER_MIB:
        largest = max(storage, key=lambda each: each.nbytes)
        raise ArgumentError(
            f"The buffers of {name} need {mib:,} MiB of memory, and the limit is "
            f"{MAX_BUFFER_MIB:,} MiB. The largest is {largest.buffer.name}, at "
            f"{largest.size[0]}x{largest.size[1]}. Use smaller or fewer buffers, or a smaller "
            "--size."
        )


def _storage(programs: Sequence[Program], size: Size) -> list[Storage]:
    reads = [(program, channel) for program in programs for channel in program.buffers]
    mipmapped = {channel.buffer for _, channel in reads if channel.sampling.between_levels}
    redrawn = {channel.buffer for program, channel in reads if channel.buffer == program.target}
    return [
        Storage(each, each.size_in(size), 1 + (each.persists or each in redrawn), each in mipmapped)
        for each in dict.fromkeys(channel.buffer for _, channel in reads)
    ]


class Run:
    """The passes at one size, with what their buffers hold. All its work is submitted at once."""

    def __init__(self, device: wgpu.GPUDevice, stages: Sequence[Stage], size: Size) -> None:
        self._stages, self.size = stages, size
        self._surfaces = surfaces_for(device, [stage.program for stage in stages], size)
        self.frames = 0  # that it has drawn

    def draw(
        self,
        call: Call,
        picture: wgpu.GPUTexture | None,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """`call` is for the picture. With no `picture`, only the buffers are drawn."""
        *earlier, last = self._stages
        begins = True
        for stage in earlier:
            surface = self._surfaces[stage.program.target]
            for face in range(stage.program.target.faces):
                offset = (0, face * surface.size[1])
                own = call._replace(size=surface.size, offset=offset, picture=call.size)
                stamps, begins = share_of(timestamp_writes, begins, False), False
                prepare = stage.prepared(own, self._surfaces)
                stage.strips.submit(surface.target(face), surface.size, prepare, stamps)
            surface.finish()
        if picture:
            prepare = last.prepared(call, self._surfaces)
            stamps = share_of(timestamp_writes, begins, True)
            last.strips.submit(picture.create_view(), self.size, prepare, stamps)
        self.frames += 1
