"""Small things about arrays of numbers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def to_half(values: Floats) -> Floats:
    """Rounded to FP16, as weights are published. Values past its range become infinite."""
    with np.errstate(over="ignore"):
        return values.astype(np.float16)


def rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
