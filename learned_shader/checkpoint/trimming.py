"""Makes compressed grids fit their budget, where training has not yet brought them within it."""

from __future__ import annotations

import numpy as np

from ..base.arrays import Floats
from .codecs.compressed import Compressed
from .model import Model
from .weights_file import fixed_size

_FIRST_CUT, _GROWTH, _HALVINGS = 1 / 256, 4, 3


def trimmed(model: Model, parameters: Floats) -> Floats | None:
    """With every compressed value drawn towards zero, by as little as will do. None if it fits."""

    def cut(steps: float) -> Floats | None:
        result = parameters.copy()
        tensors = model.tensors(result)
        size = fixed_size(tensors)
        for _, values, _, codec in tensors:
            if isinstance(codec, Compressed):
                values -= values.clip(-steps * codec.step, steps * codec.step)
                size += codec.packed_size(values)
        return result if size <= model.file_size else None

    if not np.isfinite(parameters).all() or cut(0) is not None:
        return None
    low, high = 0.0, _FIRST_CUT
    # This ends, because a model has room for grids of zeros.
    while (best := cut(high)) is None:
        low, high = high, _GROWTH * high
    for _ in range(_HALVINGS if low else 0):
        middle = (low + high) / 2
        if (found := cut(middle)) is None:
            low = middle
        else:
            best, high = found, middle
    return best
