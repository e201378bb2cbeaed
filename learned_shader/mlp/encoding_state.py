"""The encodings' memory on the GPU while they train, as `wgsl/encodings/table.wgsl` binds it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.half import FP16
from ..checkpoint.snapshot import Snapshot
from ..gpu.storage import StorageArray
from ..gpu.tuning import Tuning
from ..optim.optimizer import USAGE
from .model import Network


class EncodingState:
    def __init__(
        self, device: wgpu.GPUDevice, model: Network, start: Snapshot, tuning: Tuning
    ) -> None:
        self._model, self._in_pairs = model, tuning.long_atomics
        self._device, self._tuning = device, tuning
        self._trained = [
            self._uploaded(part)
            for part in (start.weights, start.first_moment, start.second_moment)
        ]
        # What the other kernels read.
        self.table = self._trained[0]
        if model.block_codec:
            self.table = self._uploaded(model.rounded(start.average))
        sums = np.zeros(model.table_size, np.int32)
        for flat, place in self._tensors():
            sums[place] = 0 if start.sums is None else start.sums[flat]
        if self._in_pairs:
            sums[1::2] -= sums[::2] < 0
        self.sums = device.create_buffer_with_data(data=sums, usage=USAGE)

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self.arrays) + int(self.sums.size)

    @property
    def arrays(self) -> list[StorageArray]:
        """The values, their two moments, and any rounded copy of them."""
        return self._trained + ([self.table] if self._model.block_codec else [])

    @property
    def swept(self) -> list[Any]:
        """As `wgsl/encodings/sweep.wgsl` binds them. Compressed values have no first moment."""
        values, first, second, *copy = (each.resource for each in self.arrays)
        has_first = not all(codec.is_variable for codec in self._codecs())
        return [values, self.sums, second, first if has_first else None, *copy]

    def values_in(self, copy: Floats, layers: Floats) -> Floats:
        """A flat vector, from a copy of one of the `arrays` and from the layers' part."""
        return np.concatenate([layers, *(copy[place] for _, place in self._tensors())])

    def _codecs(self) -> Iterator[Codec]:
        for each in self._model.encodings:
            yield from (each.codecs.get(name, FP16) for name in each.shapes)

    def _uploaded(self, parameters: Floats) -> StorageArray:
        model, tuning = self._model, self._tuning
        values = np.zeros(model.table_size, np.float32)
        for flat, place in self._tensors():
            values[place] = parameters[model.network_size :][flat]
        array = StorageArray.of_numbers(self._device, values.size, tuning.in_textures, tuning.texel)
        array.write(values)
        return array

    def sums_in(self, copy: Floats) -> NDArray[np.int32]:
        sums = copy.view(np.int32).copy()
        if self._in_pairs:
            sums[1::2] += sums[::2] < 0
        return np.concatenate([sums[place] for _, place in self._tensors()])

    def _tensors(self) -> Iterator[tuple[slice, slice]]:
        """Where each is among the encodings' values, and in the table."""
        first = 0
        for place in (place for slot in self._model.slots for place in slot.places.values()):
            yield slice(first, first + len(place)), slice(place.start, place.stop)
            first += len(place)
