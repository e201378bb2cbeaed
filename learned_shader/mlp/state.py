"""What training a network changes beside its layers: its encodings and the replay pool."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..checkpoint.snapshot import Bucket, Snapshot
from ..checkpoint.trimming import trimmed
from ..gpu.limits import require
from ..gpu.readback import read_together
from ..gpu.storage import NUMBER_COLUMNS, StorageArray, number_rows
from ..gpu.tuning import Tuning
from ..optim.optimizer import Optimizer, named_counters
from ..optim.recipes import BUCKETS
from .encoding_state import EncodingState
from .model import Network
from .options import Options
from .replay import Regions, bucket_size, record_fields, record_parts


def _bucket_numbers(model: Network) -> int:
    return bucket_size(model) * record_parts(model) * 4


def check_fit(device: wgpu.GPUDevice, options: Options, in_textures: bool) -> None:
    model = options.model
    tables = {
        "its replay pool": BUCKETS * _bucket_numbers(model) * options.method.replay,
        "its grids": model.table_size,
    }
    for purpose, count in tables.items():
        rows = number_rows(count)
        require(device, "max-storage-buffer-binding-size", 4 * rows * NUMBER_COLUMNS, purpose)
        require(device, "max-buffer-size", 4 * rows * NUMBER_COLUMNS, purpose)
        require(device, "max-texture-dimension-2d", rows * in_textures, purpose)
    # Scoring binds the most: the source, the inputs and the grids.
    grids = sum(len(encoding.shapes) for encoding in model.encodings)
    textures = model.signature.targets + len(model.signature.inputs) + grids
    require(device, "max-sampled-textures-per-shader-stage", textures, "its textures")


class DeviceState(Optimizer):
    def __init__(
        self, device: wgpu.GPUDevice, options: Options, start: Snapshot, tuning: Tuning
    ) -> None:
        self._model = model = options.model
        in_textures = tuning.in_textures
        super().__init__(device, model, start, tuning, bool(options.schedule.averaging))
        self.encodings = EncodingState(device, model, start, tuning) if model.trainable else None
        self.regions = Regions(model, start)
        self.replay_pool: StorageArray | None = None
        if options.method.replay:
            count = BUCKETS * _bucket_numbers(model)
            self.replay_pool = StorageArray.of_numbers(device, count, in_textures, tuning.texel)
            if start.replay_pool:
                pool = np.zeros((BUCKETS, bucket_size(model), 4 * record_parts(model)), np.float32)
                for bucket in start.replay_pool:
                    count, fields = bucket.records.shape
                    pool[bucket.index, :count, :fields] = bucket.records
                self.replay_pool.write(pool)

    @property
    def nbytes(self) -> int:
        own = self.encodings.nbytes if self.encodings else 0
        return super().nbytes + own + (self.replay_pool.nbytes if self.replay_pool else 0)

    def published_weights(self) -> Floats:
        if not self.encodings:
            return super().published_weights()
        tables = [self.published.resource, self.encodings.table.resource]
        layers, values = read_together(self._device, tables)
        return self._stored(self.encodings.values_in(values, layers))[0]

    def snapshot(self) -> Snapshot:
        own, resources = self.encodings, [self.counters, self._numbers.resource]
        resources += [self.replay_pool.resource] if self.replay_pool else []
        resources += [own.sums, *(each.resource for each in own.arrays)] if own else []
        counters, numbers, *rest = read_together(self._device, resources)
        layers = self._layers(counters, numbers)
        buckets = self._buckets(counters, rest.pop(0)) if self.replay_pool else ()
        layers = replace(layers, replay_pool=buckets, regions=tuple(self.regions.centres))
        if not own:
            return layers
        waiting = own.sums_in(rest.pop(0))
        # Encodings are never averaged: each step reaches only some of their values.
        published = own.values_in(rest[-1 if self._model.block_codec else 0], layers.average)
        weights, first, second = (own.values_in(rest.pop(0), part) for part in layers.tensors[:3])
        average, is_trimmed = self._stored(published)
        layers = replace(layers, weights=weights, first_moment=first, second_moment=second)
        return replace(layers, average=average, is_trimmed=is_trimmed, sums=waiting)

    def _stored(self, parameters: Floats) -> tuple[Floats, bool]:
        if self._model.block_codec:
            return parameters, False
        cut = trimmed(self._model, parameters) if self._model.is_compressed else None
        return self._model.rounded(parameters if cut is None else cut), cut is not None

    def _buckets(self, counters: Floats, pool: Floats) -> tuple[Bucket, ...]:
        named, fields = named_counters(counters), len(record_fields(self._model))
        rings = pool.reshape(BUCKETS, bucket_size(self._model), -1)
        return tuple(
            Bucket(int(at), int(named["cursor"][at]), rings[at, : named["filled"][at], :fields])
            for at in named["used"][: named["used_count"]]
        )
