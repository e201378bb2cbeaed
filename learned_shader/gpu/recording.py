"""Records compute work in few microseconds of Python, since hosts do it in every frame."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import wgpu

# wgpu-py's wrappers take several times as long as these calls, mostly to catch errors that wgpu
# reports only when the encoder is finished. pyproject.toml pins the version that has them.
from wgpu.backends.wgpu_native._ffi import ffi, lib

Value = TypeVar("Value")

_PAGE_BYTES = 2**16


class Dispatch(NamedTuple):
    pipeline: wgpu.GPUComputePipeline
    group: wgpu.GPUBindGroup
    workgroups: int
    workgroups_down: int = 1
    workgroups_deep: int = 1


def record_pass(
    encoder: wgpu.GPUCommandEncoder,
    dispatches: Iterable[Dispatch],
    timestamp_writes: dict[str, object] | None = None,
) -> None:
    if timestamp_writes:
        compute = encoder.begin_compute_pass(timestamp_writes=timestamp_writes)
        _dispatch_all(compute._internal, dispatches)
        compute.end()
    else:
        handle = lib.wgpuCommandEncoderBeginComputePass(encoder._internal, ffi.NULL)
        _dispatch_all(handle, dispatches)
        lib.wgpuComputePassEncoderEnd(handle)
        lib.wgpuComputePassEncoderRelease(handle)


def _dispatch_all(handle: Any, dispatches: Iterable[Dispatch]) -> None:
    no_offsets = ffi.NULL
    set_pipeline = lib.wgpuComputePassEncoderSetPipeline
    set_group = lib.wgpuComputePassEncoderSetBindGroup
    dispatch = lib.wgpuComputePassEncoderDispatchWorkgroups
    for pipeline, group, across, down, deep in dispatches:
        set_pipeline(handle, pipeline._internal)
        set_group(handle, 0, group._internal, 0, no_offsets)
        dispatch(handle, across, down, deep)


class Arguments:
    """A uniform buffer whose contents change in their turn among an encoder's commands.

    Queue writes all run before a submitted encoder does. So each value is written to a place of its
    own in a page, and the encoder copies it from there. A full page is let go, never reused.
    """

    def __init__(self, device: wgpu.GPUDevice, size: int) -> None:
        self._device = device
        self._used = _PAGE_BYTES
        self.buffer = device.create_buffer(size=size, usage="UNIFORM|COPY_DST")
        self.nbytes = size + _PAGE_BYTES

    def record(self, encoder: wgpu.GPUCommandEncoder, data: bytes) -> None:
        size = len(data)
        if self._used + size > _PAGE_BYTES:
            self._page = self._device.create_buffer(size=_PAGE_BYTES, usage="COPY_SRC|COPY_DST")
            self._used = 0
        page, place = self._page._internal, self._used
        self._used += size
        lib.wgpuQueueWriteBuffer(self._device.queue._internal, page, place, data, size)
        lib.wgpuCommandEncoderCopyBufferToBuffer(
            encoder._internal, page, place, self.buffer._internal, 0, size
        )


class WhileAlive(Generic[Value]):
    """Remembers a value for some of the host's objects, without keeping them alive."""

    def __init__(self) -> None:
        self._entries: dict[tuple[Any, ...], tuple[Value, list[weakref.ref[Any]]]] = {}

    def get(self, owners: Sequence[Any], label: Hashable, make: Callable[[], Value]) -> Value:
        """`make` must refuse anything but wgpu's objects, and its result must not refer to them."""
        key = (label, *map(id, owners))
        if key not in self._entries:
            value, cache = make(), weakref.ref(self)

            def forget(_: object) -> None:
                if alive := cache():
                    alive._entries.pop(key, None)

            self._entries[key] = (value, [weakref.ref(owner, forget) for owner in owners])
        return self._entries[key][0]
