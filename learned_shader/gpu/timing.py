"""Times passes on the GPU, where the device has timestamp queries."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np
import wgpu

_UNTIMED = nullcontext()


class PassTimer:
    """Remembers how long the latest pass of each name took."""

    def __init__(self, device: wgpu.GPUDevice, enabled: bool = True) -> None:
        self._device = device
        self._enabled = enabled and "timestamp-query" in device.features
        self._queries: dict[str, tuple[wgpu.GPUQuerySet, wgpu.GPUBuffer]] = {}

    def measure(
        self, encoder: wgpu.GPUCommandEncoder, name: str
    ) -> AbstractContextManager[dict[str, object] | None]:
        """Gives the `timestamp_writes` for one pass, which must end inside the block."""
        return self._measure(encoder, name) if self._enabled else _UNTIMED

    @contextmanager
    def _measure(self, encoder: wgpu.GPUCommandEncoder, name: str) -> Iterator[dict[str, object]]:
        if name not in self._queries:
            self._queries[name] = (
                self._device.create_query_set(type="timestamp", count=2),
                self._device.create_buffer(size=16, usage="QUERY_RESOLVE|COPY_SRC"),
            )
        queries, ticks = self._queries[name]
        yield {
            "query_set": queries,
            "beginning_of_pass_write_index": 0,
            "end_of_pass_write_index": 1,
        }
        encoder.resolve_query_set(queries, 0, 2, ticks, 0)

    def milliseconds(self) -> dict[str, float]:
        """Waits for the work submitted so far. A pass that has not run yet is left out."""
        times = {}
        for name, (_, ticks) in self._queries.items():
            begin, end = np.frombuffer(self._device.queue.read_buffer(ticks), np.uint64).tolist()
            if end:
                times[name] = max(end - begin, 0) * _nanoseconds_per_tick(self._device) / 1e6
        return times


def _nanoseconds_per_tick(device: wgpu.GPUDevice) -> float:
    # Native timestamps count ticks, 83 ns long on some GPUs, and wgpu-py does not wrap this call.
    from wgpu.backends.wgpu_native._ffi import lib

    return float(lib.wgpuQueueGetTimestampPeriod(device.queue._internal))
