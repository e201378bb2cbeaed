"""The encodings' memory on the GPU while they train, as `wgsl/encodings/table.wgsl` binds it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import wgpu
from numpy.typing import NDArray

from ..base.arrays import Floats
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
        parts = (start.weights, start.first_moment, start.second_moment)
        values = np.zeros((len(parts), model.table_size), np.float32)
        sums = np.zeros(model.table_size, np.int32)
        for flat, place in self._tensors():
            values[:, place] = [part[model.network_size :][flat] for part in parts]
            sums[place] = 0 if start.sums is None else start.sums[flat]
        if self._in_pairs:
            sums[1::2] -= sums[::2] < 0
        # The values, and then their two moments.
        self.table = StorageArray.of_numbers(device, values.size, tuning.in_textures, tuning.texel)
        self.table.write(values)
        self.sums = device.create_buffer_with_data(data=sums, usage=USAGE)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + int(self.sums.size)

    def values_in(self, table: Floats) -> Floats:
        """From a copy of the table: the values and both moments, laid out as in the flat vector."""
        rows = table[: 3 * self._model.table_size].reshape(3, -1)
        return np.hstack([rows[:, place] for _, place in self._tensors()])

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
