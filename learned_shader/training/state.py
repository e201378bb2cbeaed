"""Everything that training changes: in GPU memory, and as plain arrays for saving."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..checks import Size
from ..gpu.tables import Table
from ..model import Floats, Model, to_half
from .recipes import BUCKET_SIZE, BUCKETS

# The struct in wgsl/state.wgsl.
STATE = np.dtype(
    [
        ("steps", "u4"),
        ("smoothed_loss", "f4"),
        ("current_step", "u4"),
        ("first_sampled_step", "u4"),
        ("learning_rate", "f4"),
        ("bucket", "u4"),
        ("width", "u4"),
        ("height", "u4"),
        ("saw_valid_sample", "u4"),
        ("used_count", "u4"),
        ("used", "u4", BUCKETS),
        ("filled", "u4", BUCKETS),
        ("cursor", "u4", BUCKETS),
    ]
)
RECORD_FIELDS = 7  # x, y, t, valid, red, green, blue
_RECORD_STRIDE = 8
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


@dataclass(frozen=True)
class Progress:
    steps: int = 0
    loss: float = 0.0
    size: Size = (0, 0)  # of the last frame
    saw_valid_sample: bool = False


@dataclass(frozen=True)
class Bucket:
    index: int
    cursor: int
    records: Floats


@dataclass(frozen=True)
class Snapshot:
    """A run's state in a form that does not depend on the adapter or the kernels."""

    progress: Progress
    weights: Floats
    first_moment: Floats
    second_moment: Floats
    average: Floats  # what is published, before it is rounded to FP16
    replay_pool: tuple[Bucket, ...] = ()

    @classmethod
    def starting_from(cls, weights: Floats) -> Snapshot:
        zeros = np.zeros_like(weights)
        return cls(Progress(), weights, zeros, zeros, weights)


class DeviceState:
    """A snapshot, uploaded for the kernels to carry forward."""

    def __init__(
        self, device: wgpu.GPUDevice, model: Model, start: Snapshot, replay: bool, in_textures: bool
    ) -> None:
        self._device = device
        self.weights = Table(device, model.size // 4, 1, in_textures)
        self.weights.write(start.weights)
        self.published = Table(device, model.size // 4, 1, in_textures)
        self.published.write(to_half(start.average))

        tensors = (start.weights, start.first_moment, start.second_moment, start.average)
        interleaved = np.stack([tensor.reshape(-1, 4) for tensor in tensors], 1)
        self.optimizer = device.create_buffer_with_data(
            data=interleaved.astype(np.float32), usage=_USAGE
        )
        self.counters = device.create_buffer_with_data(data=_counters(start), usage=_USAGE)

        self.replay_pool: wgpu.GPUBuffer | None = None
        if replay:
            bucket_bytes = BUCKET_SIZE * _RECORD_STRIDE * 4
            self.replay_pool = device.create_buffer(size=BUCKETS * bucket_bytes, usage=_USAGE)
            for bucket in start.replay_pool:
                records = np.pad(bucket.records, ((0, 0), (0, _RECORD_STRIDE - RECORD_FIELDS)))
                device.queue.write_buffer(self.replay_pool, bucket.index * bucket_bytes, records)

    @property
    def nbytes(self) -> int:
        buffers = (self.optimizer, self.counters, self.replay_pool)
        return self.weights.nbytes + self.published.nbytes + sum(b.size for b in buffers if b)

    def progress(self) -> Progress:
        return _progress(self._read_counters())

    def snapshot(self) -> Snapshot:
        counters = self._read_counters()
        tensors = self._read(self.optimizer).reshape(-1, 4, 4).transpose(1, 0, 2).reshape(4, -1)
        buckets = []
        if self.replay_pool:
            pool = self._read(self.replay_pool).reshape(BUCKETS, BUCKET_SIZE, _RECORD_STRIDE)
            for index in counters["used"][: counters["used_count"]]:
                records = pool[index, : counters["filled"][index], :RECORD_FIELDS]
                buckets.append(Bucket(int(index), int(counters["cursor"][index]), records))
        weights, first_moment, second_moment, average = tensors
        return Snapshot(
            _progress(counters), weights, first_moment, second_moment, average, tuple(buckets)
        )

    def _read(self, buffer: wgpu.GPUBuffer) -> Floats:
        return np.frombuffer(self._device.queue.read_buffer(buffer), np.float32)

    def _read_counters(self) -> NDArray[np.void]:
        return np.frombuffer(self._device.queue.read_buffer(self.counters), STATE).reshape(())


def _counters(start: Snapshot) -> bytes:
    counters = np.zeros((), STATE)
    counters["steps"] = start.progress.steps
    counters["smoothed_loss"] = start.progress.loss
    counters["width"], counters["height"] = start.progress.size
    counters["saw_valid_sample"] = start.progress.saw_valid_sample
    counters["used_count"] = len(start.replay_pool)
    for place, bucket in enumerate(start.replay_pool):
        counters["used"][place] = bucket.index
        counters["filled"][bucket.index] = len(bucket.records)
        counters["cursor"][bucket.index] = bucket.cursor
    return counters.tobytes()


def _progress(counters: NDArray[np.void]) -> Progress:
    return Progress(
        steps=int(counters["steps"]),
        loss=float(counters["smoothed_loss"]),
        size=(int(counters["width"]), int(counters["height"])),
        saw_valid_sample=bool(counters["saw_valid_sample"]),
    )
