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
from ..gpu.tables import NUMBER_COLUMNS, Table, number_rows
from ..model import Floats, Model, to_half
from ..preconditioner import plain_bases
from .options import Options
from .recipes import BUCKETS, RECIPES, bucket_size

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
# The table that wgsl/adam.wgsl works in. All but the last part are as long as the network.
OPTIMIZER_PARTS = ("weights", "first_moment", "second_moment", "average", "scratch", "bases")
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
    bases: Floats | None = None  # the preconditioner's, unless they are still plain

    @classmethod
    def starting_from(cls, weights: Floats) -> Snapshot:
        zeros = np.zeros_like(weights)
        return cls(Progress(), weights, zeros, zeros, weights)


class GridState(NamedTuple):
    """As `wgsl/grid_adam.wgsl` binds them."""

    table: Table
    sums: wgpu.GPUBuffer


def _bucket_numbers(model: Model) -> int:
    return bucket_size(model) * record_parts(model) * 4


def check_fit(device: wgpu.GPUDevice, options: Options, in_textures: bool) -> None:
    model = options.trained_model
    tables = {
        "its replay pool": BUCKETS * _bucket_numbers(model) * RECIPES[options.recipe].replay,
        "its grids": grid_table.table_size(model),
    }
    for purpose, count in tables.items():
        rows = number_rows(count)
        require(device, "max-storage-buffer-binding-size", 4 * rows * NUMBER_COLUMNS, purpose)
        require(device, "max-buffer-size", 4 * rows * NUMBER_COLUMNS, purpose)
        require(device, "max-texture-dimension-2d", rows * in_textures, purpose)
    # Scoring binds the most: the source, the inputs and the grids.
    textures = model.targets + len(model.inputs) + len(model.grids)
    require(device, "max-sampled-textures-per-shader-stage", textures, "its textures")


class DeviceState:
    """A snapshot, uploaded for the kernels to carry forward."""

    def __init__(
        self, device: wgpu.GPUDevice, options: Options, start: Snapshot, in_textures: bool
    ) -> None:
        self._device = device
        self._model = model = options.trained_model
        self._is_averaged = bool(options.schedule.averaging)
        network = model.network_size
        self.weights = Table(device, network // 4, None, in_textures)
        self.weights.write(start.weights[:network])
        self.published = Table(device, network // 4, None, in_textures)
        self.published.write(to_half(start.average[:network]))
        self.counters = device.create_buffer_with_data(data=_counters(start), usage=_USAGE)

        def numbers(*parts: Floats) -> Table:
            values = np.concatenate([part.ravel() for part in parts])
            table = Table.of_numbers(device, len(values), in_textures)
            table.write(values)
            return table

        tensors = np.array([start.weights, start.first_moment, start.second_moment, start.average])
        bases = plain_bases(model) if start.bases is None else start.bases
        self.optimizer = numbers(tensors[:, :network], np.zeros(network), bases)

        self.grids: GridState | None = None
        if model.grids:
            sums = device.create_buffer(size=4 * model.grid_size, usage=_USAGE)
            self.grids = GridState(numbers(tensors[:3, network:]), sums)

        self.replay_pool: Table | None = None
        if RECIPES[options.recipe].replay:
            self.replay_pool = Table.of_numbers(
                device, BUCKETS * _bucket_numbers(model), in_textures
            )
            if start.replay_pool:
                pool = np.zeros((BUCKETS, bucket_size(model), 4 * record_parts(model)), np.float32)
                for bucket in start.replay_pool:
                    count, fields = bucket.records.shape
                    pool[bucket.index, :count, :fields] = bucket.records
                self.replay_pool.write(pool)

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
        counters, model = self._read_counters(), self._model
        tensors, rest = np.split(
            self.optimizer.read(), [OPTIMIZER_PARTS.index("bases") * model.network_size]
        )
        bases = np.resize(rest, plain_bases(model).shape)
        # Where nothing is averaged, the latest weights stand in. Grids never are: each step reaches
        # only some of their texels.
        network = tensors.reshape(-1, model.network_size)[[0, 1, 2, 3 * self._is_averaged]]
        grids = self._read_grids()[[0, 1, 2, 0]]
        weights, first_moment, second_moment, average = np.hstack([network, grids])
        buckets, fields = [], len(record_fields(model))
        if self.replay_pool:
            pool = self.replay_pool.read().reshape(BUCKETS, bucket_size(model), -1)
            for index in counters["used"][: counters["used_count"]]:
                records = pool[index, : counters["filled"][index], :fields]
                buckets.append(Bucket(int(index), int(counters["cursor"][index]), records))
        return Snapshot(
            _progress(counters),
            weights,
            first_moment,
            second_moment,
            average,
            tuple(buckets),
            bases,
        )

    def _read_grids(self) -> Floats:
        """Their values and both moments."""
        table = self.grids.table.read() if self.grids else np.empty(0, np.float32)
        return table[: 3 * self._model.grid_size].reshape(3, self._model.grid_size)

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
