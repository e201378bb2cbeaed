"""Times passes on the GPU, where the device has timestamp queries."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import numpy as np
import wgpu

_UNTIMED = nullcontext()


class _Query(NamedTuple):
    stamps: wgpu.GPUQuerySet
    ticks: wgpu.GPUBuffer
    first_recorded: float  # by the wall clock


class PassTimer:
    """Remembers how long the latest pass of each name took."""

    def __init__(self, device: wgpu.GPUDevice, enabled: bool = True) -> None:
        self._device = device
        self._enabled = enabled and "timestamp-query" in device.features
        self._queries: dict[str, _Query] = {}

    def measure(
        self, encoder: wgpu.GPUCommandEncoder, name: str
    ) -> AbstractContextManager[dict[str, object] | None]:
        """Gives the `timestamp_writes` for one pass, which must end inside the block."""
        return self._measure(encoder, name) if self._enabled else _UNTIMED

    @contextmanager
    def _measure(self, encoder: wgpu.GPUCommandEncoder, name: str) -> Iterator[dict[str, object]]:
        if name not in self._queries:
            self._queries[name] = _Query(
                self._device.create_query_set(type="timestamp", count=2),
                self._device.create_buffer(size=16, usage="QUERY_RESOLVE|COPY_SRC"),
                time.perf_counter(),
            )
        query = self._queries[name]
        yield {
            "query_set": query.stamps,
            "beginning_of_pass_write_index": 0,
            "end_of_pass_write_index": 1,
        }
        encoder.resolve_query_set(query.stamps, 0, 2, query.ticks, 0)

    def milliseconds(self) -> dict[str, float]:
        """Waits for the work submitted so far. A pass that has not run yet is left out.

        So is one whose stamps make no sense. Metal can give zero for either, its error value of all
        ones, or an earlier pass's end.
        """
        times = {}
        for name, query in list(self._queries.items()):
            data = self._device.queue.read_buffer(query.ticks)
            begin, end = np.frombuffer(data, np.uint64).tolist()
            seconds = (end - begin) * _nanoseconds_per_tick(self._device) / 1e9
            if begin and 0 < seconds < time.perf_counter() - query.first_recorded:
                times[name] = 1000 * seconds
        return times


def wall_milliseconds(
    device: wgpu.GPUDevice, record: Callable[[wgpu.GPUCommandEncoder], object]
) -> float:
    """Records, submits, and waits until the GPU is done."""
    fence = device.create_buffer(size=4, usage="COPY_SRC")
    began = time.perf_counter()
    encoder = device.create_command_encoder()
    record(encoder)
    device.queue.submit([encoder.finish()])
    device.queue.read_buffer(fence)
    return 1000 * (time.perf_counter() - began)


def share_of(
    stamps: dict[str, object] | None, begins: bool, ends: bool
) -> dict[str, object] | None:
    """One pass's part in timing several."""
    if stamps is None or not (begins or ends):
        return None
    left_out = {"beginning_of_pass_write_index": not begins, "end_of_pass_write_index": not ends}
    return {key: value for key, value in stamps.items() if not left_out.get(key)}


def _nanoseconds_per_tick(device: wgpu.GPUDevice) -> float:
    # Native timestamps count ticks, 83 ns long on some GPUs, and wgpu-py does not wrap this call.
    from wgpu.backends.wgpu_native._ffi import lib

    return float(lib.wgpuQueueGetTimestampPeriod(device.queue._internal))
