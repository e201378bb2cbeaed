"""Records compute work with little Python, since hosts do it in every frame."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import wgpu

from .templates import bind_group
from .textures import as_argument_error, check_not_destroyed

Value = TypeVar("Value")


class Dispatch(NamedTuple):
    pipeline: wgpu.GPUComputePipeline
    group: wgpu.GPUBindGroup
    workgroups: int
    workgroups_down: int = 1
    workgroups_deep: int = 1

    @classmethod
    def of(
        cls,
        device: wgpu.GPUDevice,
        pipeline: wgpu.GPUComputePipeline,
        resources: Sequence[Any],
        *workgroups: int,
    ) -> Dispatch:
        group = bind_group(device, pipeline.get_bind_group_layout(0), resources)
        return cls(pipeline, group, *workgroups)


class Repeated(NamedTuple):
    """A dispatch that is part of every step, or of the last one of each `period`."""

    dispatch: Dispatch
    period: int = 1


def due(work: Iterable[Repeated], step: int) -> list[Dispatch]:
    return [dispatch for dispatch, period in work if (step + 1) % period == 0]


def record_pass(
    encoder: wgpu.GPUCommandEncoder,
    dispatches: Iterable[Dispatch],
    timestamp_writes: dict[str, object] | None = None,
    second_group: wgpu.GPUBindGroup | None = None,
) -> None:
    compute = encoder.begin_compute_pass(timestamp_writes=timestamp_writes)
    if second_group:
        compute.set_bind_group(1, second_group)
    for pipeline, group, across, down, deep in dispatches:
        compute.set_pipeline(pipeline)
        compute.set_bind_group(0, group)
        compute.dispatch_workgroups(across, down, deep)
    compute.end()


def run_in_turn(device: wgpu.GPUDevice, dispatches: Iterable[Dispatch]) -> None:
    """Waits for each, so that another thread's work can come between them."""
    fence = device.create_buffer(size=4, usage="COPY_SRC")
    for dispatch in dispatches:
        encoder = device.create_command_encoder()
        record_pass(encoder, [dispatch])
        device.queue.submit([encoder.finish()])
        device.queue.read_buffer(fence)


class Arguments:
    """A uniform buffer whose contents change in their turn among an encoder's commands.

    Queue writes all run before a submitted encoder does. So each value gets a buffer of its own,
    and the encoder copies it from there.
    """

    def __init__(self, device: wgpu.GPUDevice, size: int) -> None:
        self._device = device
        self.buffer = device.create_buffer(size=size, usage="UNIFORM|COPY_DST")
        self.nbytes = size

    def record(self, encoder: wgpu.GPUCommandEncoder, data: bytes) -> None:
        own = self._device.create_buffer_with_data(data=data, usage=wgpu.BufferUsage.COPY_SRC)
        with as_argument_error("encoder"):
            encoder.copy_buffer_to_buffer(own, 0, self.buffer, 0, len(data))


class WhileAlive(Generic[Value]):
    """Remembers a value for some of the host's textures, without keeping them alive."""

    def __init__(self) -> None:
        self._entries: dict[tuple[Any, ...], tuple[Value, list[weakref.ref[Any]]]] = {}

    def get(self, owners: Sequence[Any], label: Hashable, make: Callable[[], Value]) -> Value:
        """`make` must refuse anything but textures and views, and its result must not refer to
        them. It raises if one has been destroyed since."""
        key = (label, *map(id, owners))
        if key in self._entries:
            for owner in owners:
                check_not_destroyed("a texture", owner)
        else:
            value, cache = make(), weakref.ref(self)

            def forget(_: object) -> None:
                if alive := cache():
                    alive._entries.pop(key, None)

            self._entries[key] = (value, [weakref.ref(owner, forget) for owner in owners])
        return self._entries[key][0]
