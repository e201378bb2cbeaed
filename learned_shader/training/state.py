"""Everything that training changes: in GPU memory, and as plain arrays for saving."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..checks import Size
from ..gpu import grid_table
from ..gpu.limits import require
from ..gpu.tables import Table
from ..model import Floats, Model, to_half
from .recipes import BUCKETS, bucket_size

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
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


def record_fields(model: Model) -> list[str]:
    """The numbers that make up a sample."""
    return [*model.fields, "valid", *(f"wanted{at}" for at in range(model.outputs))]


def record_parts(model: Model) -> int:
    """How many vec4s they fill."""
    return math.ceil(len(record_fields(model)) / 4)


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


class GridState(NamedTuple):
    """As `wgsl/grid_adam.wgsl` binds them."""

    table: Table
    sums: wgpu.GPUBuffer


def check_fit(device: wgpu.GPUDevice, model: Model, replay: bool, in_textures: bool) -> None:
    rows = grid_table.table_rows(model)
    buffers = {
        "its replay pool": BUCKETS * bucket_size(model) * record_parts(model) * 16 * replay,
        "its grids": 4 * rows * grid_table.COLUMNS,
    }
    for purpose, size in buffers.items():
        require(device, "max-storage-buffer-binding-size", size, purpose)
        require(device, "max-buffer-size", size, purpose)
    require(device, "max-texture-dimension-2d", rows * in_textures, "its grids")
    # Scoring binds the most: the source, the inputs and the grids.
    textures = math.ceil(model.outputs / 4) + len(model.inputs) + len(model.grids)
    require(device, "max-sampled-textures-per-shader-stage", textures, "its textures")


class DeviceState:
    """A snapshot, uploaded for the kernels to carry forward."""

    def __init__(
        self, device: wgpu.GPUDevice, model: Model, start: Snapshot, replay: bool, in_textures: bool
    ) -> None:
        self._device, self._model = device, model
        network = model.network_size
        self.weights = Table(device, network // 4, 1, in_textures)
        self.weights.write(start.weights[:network])
        self.published = Table(device, network // 4, 1, in_textures)
        self.published.write(to_half(start.average[:network]))

        tensors = np.array(
            [start.weights, start.first_moment, start.second_moment, start.average], np.float32
        )
        self.optimizer = self._buffer(tensors[:, :network].reshape(4, -1, 4).swapaxes(0, 1))
        self.counters = device.create_buffer_with_data(data=_counters(start), usage=_USAGE)

        self.grids: GridState | None = None
        if model.grids:
            rows = grid_table.table_rows(model)
            table = Table(device, grid_table.COLUMNS, rows, in_textures, channels=1)
            values = tensors[:3, network:].ravel()
            table.write(np.pad(values, (0, rows * grid_table.COLUMNS - len(values))))
            self.grids = GridState(
                table, device.create_buffer(size=4 * model.grid_size, usage=_USAGE)
            )

        self.replay_pool: wgpu.GPUBuffer | None = None
        if replay:
            bucket_bytes = bucket_size(model) * record_parts(model) * 16
            self.replay_pool = device.create_buffer(size=BUCKETS * bucket_bytes, usage=_USAGE)
            for bucket in start.replay_pool:
                records = np.pad(bucket.records, ((0, 0), (0, -bucket.records.shape[1] % 4)))
                device.queue.write_buffer(self.replay_pool, bucket.index * bucket_bytes, records)

    @property
    def nbytes(self) -> int:
        held = (
            self.weights,
            self.published,
            self.optimizer,
            self.counters,
            self.replay_pool,
            *(self.grids or ()),
        )
        return sum(item.nbytes if isinstance(item, Table) else item.size for item in held if item)

    def progress(self) -> Progress:
        return _progress(self._read_counters())

    def published_weights(self) -> Floats:
        return np.concatenate([self.published.read(), self._read_grids()[0]])

    def snapshot(self) -> Snapshot:
        counters = self._read_counters()
        tensors = self._read(self.optimizer).reshape(-1, 4, 4).transpose(1, 0, 2).reshape(4, -1)
        # The grids are not averaged: each step reaches only some of their texels.
        tensors = np.hstack([tensors, self._read_grids()[[0, 1, 2, 0]]])
        buckets, fields = [], len(record_fields(self._model))
        if self.replay_pool:
            pool = self._read(self.replay_pool).reshape(BUCKETS, bucket_size(self._model), -1)
            for index in counters["used"][: counters["used_count"]]:
                records = pool[index, : counters["filled"][index], :fields]
                buckets.append(Bucket(int(index), int(counters["cursor"][index]), records))
        weights, first_moment, second_moment, average = tensors
        return Snapshot(
            _progress(counters), weights, first_moment, second_moment, average, tuple(buckets)
        )

    def _read_grids(self) -> Floats:
        """Their values and both moments."""
        table = self.grids.table.read() if self.grids else np.empty(0, np.float32)
        return table[: 3 * self._model.grid_size].reshape(3, self._model.grid_size)

    def _buffer(self, values: NDArray[np.number]) -> wgpu.GPUBuffer:
        return self._device.create_buffer_with_data(data=np.ascontiguousarray(values), usage=_USAGE)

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
