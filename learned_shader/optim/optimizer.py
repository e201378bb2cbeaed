"""Adam's side of any model: its memory on the GPU, and that as plain arrays for saving."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.arrays import Floats, to_half
from ..base.checks import STEPS_AHEAD
from ..checkpoint.model import Layout
from ..checkpoint.snapshot import Progress, Snapshot
from ..gpu.readback import read_together
from ..gpu.recording import Dispatch, Repeated
from ..gpu.storage import StorageArray
from ..gpu.tuning import Tuning
from .kernels import basis_workgroups, first_workgroups, table_parts
from .preconditioner import PERIOD, plain_bases
from .recipes import BUCKETS

# The struct in wgsl/optim/state.wgsl.
STATE = np.dtype(
    [
        ("steps", "u4"),
        ("smoothed_loss", "f4"),
        ("current_step", "u4"),
        ("first_sampled_step", "u4"),
        ("sampled_steps", "u4"),
        ("learning_rate", "f4"),
        ("bucket", "u4"),
        ("width", "u4"),
        ("height", "u4"),
        ("saw_valid_sample", "u4"),
        ("valid_call", "u4"),
        ("steering", "f4", 2),
        ("used_count", "u4"),
        ("pool_size", "u4"),
        ("used", "u4", BUCKETS),
        ("filled", "u4", BUCKETS),
        ("cursor", "u4", BUCKETS),
        ("masked", "u4", STEPS_AHEAD),
    ]
)
USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


class Optimizer:
    """A snapshot of the layers, uploaded for the kernels to carry forward."""

    def __init__(
        self,
        device: wgpu.GPUDevice,
        model: Layout,
        start: Snapshot,
        tuning: Tuning,
        is_averaged: bool,
    ) -> None:
        self._device, self._layout, self._tuning = device, model, tuning
        self._is_averaged = is_averaged
        network, in_textures = model.network_size, tuning.in_textures
        self.weights = StorageArray(device, network // 4, None, in_textures)
        self.weights.write(start.weights[:network])
        self.published = StorageArray(device, network // 4, None, in_textures)
        self.published.write(to_half(start.average[:network]))
        self.counters = device.create_buffer_with_data(data=_counters(start), usage=USAGE)
        bases = plain_bases(model) if start.bases is None else start.bases
        self._parts = parts = table_parts(model, tuning)
        self._numbers = StorageArray.of_numbers(device, parts["end"], tuning.scratch_in_textures)
        self._numbers.write(
            np.concatenate([*start.tensors[:, :network], np.zeros(network), bases.ravel()])
        )

    @property
    def nbytes(self) -> int:
        tables = (self.weights, self.published, self._numbers)
        return sum(table.nbytes for table in tables) + int(self.counters.size)

    def bindings(self, partials: StorageArray) -> list[Any]:
        tables = (self._numbers, partials, self.weights, self.published)
        return [self.counters, *(table.resource for table in tables)]

    def dispatches(
        self, pipelines: Mapping[str, wgpu.GPUComputePipeline], partials: StorageArray
    ) -> list[Repeated]:
        """`pipelines` has those that `adam_kernels` names."""
        model, bindings = self._layout, self.bindings(partials)
        workgroups = first_workgroups(model, self._tuning)[-1]
        found = [Repeated(Dispatch.of(self._device, pipelines["adam"], bindings, workgroups))]
        if improve := pipelines.get("improve"):
            dispatch = Dispatch.of(self._device, improve, bindings[:2], *basis_workgroups(model))
            found.append(Repeated(dispatch, PERIOD))
        return found

    def set_learning_rate(self, rate: float) -> None:
        """For steps that have no sampler to do it, and that are submitted straight away."""
        offset = 4 * (STATE.names or ()).index("learning_rate")
        self._device.queue.write_buffer(self.counters, offset, np.array([rate], np.float32))

    def progress(self) -> Progress:
        return _progress(self._device.queue.read_buffer(self.counters))

    def published_weights(self) -> Floats:
        return self.published.read()

    def snapshot(self) -> Snapshot:
        """Of one moment, even while another thread trains."""
        return self._layers(*read_together(self._device, [self.counters, self._numbers.resource]))

    def _layers(self, counters: Floats, numbers: Floats) -> Snapshot:
        size = self._layout.network_size
        tensors, rest = np.split(numbers, [self._parts["bases"]])
        weights, first_moment, second_moment, average, *_ = tensors.reshape(-1, size)
        bases = np.resize(rest, plain_bases(self._layout).shape)
        # Where nothing is averaged, the latest weights stand in.
        published = average if self._is_averaged else weights
        progress = _progress(counters)
        return Snapshot(progress, weights, first_moment, second_moment, published, (), bases)


def named_counters(data: Any) -> NDArray[np.void]:
    return np.frombuffer(data, STATE).reshape(())


def _progress(data: Any) -> Progress:
    counters = named_counters(data)
    return Progress(
        steps=int(counters["steps"]),
        loss=float(counters["smoothed_loss"]),
        size=(int(counters["width"]), int(counters["height"])),
        saw_valid_sample=bool(counters["saw_valid_sample"]),
        steering=tuple(counters["steering"].tolist()),
    )


def _counters(start: Snapshot) -> bytes:
    counters = np.zeros((), STATE)
    counters["steps"] = start.progress.steps
    counters["smoothed_loss"] = start.progress.loss
    counters["width"], counters["height"] = start.progress.size
    counters["saw_valid_sample"] = start.progress.saw_valid_sample
    counters["steering"] = start.progress.steering
    counters["used_count"] = len(start.replay_pool)
    counters["pool_size"] = sum(len(bucket.records) for bucket in start.replay_pool)
    for place, bucket in enumerate(start.replay_pool):
        counters["used"][place] = bucket.index
        counters["filled"][bucket.index] = len(bucket.records)
        counters["cursor"][bucket.index] = bucket.cursor
    return counters.tobytes()
