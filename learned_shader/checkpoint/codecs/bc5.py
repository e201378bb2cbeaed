"""BC5, which GPUs decode as they filter. A tensor of it is blocks x 16 texels x 2 channels.

Each channel of a block has a low and a high end of 8 bits, and each texel is one of 8 even steps
from the one to the other. So a texel is n / 1785 for a whole n. It stands for (2n - 1785) / 4096.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.errors import LearnedShaderError
from ...codegen.expressions import literal
from ...gpu.templates import render
from .codec import Codec

STEPS, FITS = 7, 4
_LARGEST, _DIVISOR = 255 * STEPS, 4096
_AT_ONCE = 2**14  # blocks, so that the work stays in the cache
# A block stores 0 for its high end, 1 for its low, and from 2 on the steps down from the high.
_CODES = np.array([1, 7, 6, 5, 4, 3, 2, 0], np.uint64)
_SHIFTS = 16 + 3 * np.arange(16, dtype=np.uint64)[:, None]


@dataclass(frozen=True)
class Bc5(Codec):
    capabilities = ("bc5",)
    block = (8, "checkpoint/bc5.wgsl")
    bits = 4
    limit = _LARGEST / _DIVISOR  # the largest value, and minus the smallest
    steps, fits = STEPS, FITS

    @property
    def dtype(self) -> str:
        return "bc5"

    def rounded(self, values: Floats) -> Floats:
        return np.concatenate([_values(*_fitted(part)) for part in _parts(values)])

    def rounded_wgsl(self, values: str) -> str:
        return values

    def bounded_wgsl(self, values: str) -> str:
        return f"clamp({values}, vec4f(-{self.limit}), vec4f({self.limit}))"

    def pack(self, values: Floats) -> bytes:
        def words(part: Floats) -> NDArray[Any]:
            low, high, steps = (each.astype(np.uint64) for each in _fitted(part))
            return np.asarray(high | low << 8 | (_CODES[steps] << _SHIFTS).sum(0), "<u8")

        return b"".join(words(part).tobytes() for part in _parts(values))

    def unpack(self, data: bytes, shape: tuple[int, ...]) -> Floats:
        def values(words: NDArray[Any]) -> Floats:
            flat = words.ravel()
            low, high = flat >> 8 & 255, flat & 255
            steps = np.argsort(_CODES)[flat >> _SHIFTS & 7]
            if (low > high).any() or steps[:, low == high].any():
                raise LearnedShaderError("a block of it does not have eight even steps")
            return _values(*(each.astype(np.float32) for each in (low, high, steps)))

        blocks = np.frombuffer(data, "<u8", 2 * shape[0]).reshape(-1, 2)
        return np.concatenate(list(map(values, _parts(blocks))))

    def texels(self, values: Floats) -> NDArray[np.uint8]:
        return np.asarray(np.rint(_in_bytes(values)), np.uint8)

    def texels_js(self) -> str:
        return render("checkpoint/bc5.js")

    def decoded(self, texel: str) -> str:
        return f"{texel} * {literal(2 * self.limit)} - {literal(self.limit)}"


def _parts(blocks: NDArray[Any]) -> list[NDArray[Any]]:
    return np.array_split(blocks, math.ceil(len(blocks) / _AT_ONCE))


def _in_bytes(values: Floats) -> Floats:
    return ((values.astype(np.float32) * _DIVISOR + _LARGEST) / (2 * STEPS)).clip(0, 255)


def _fitted(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The low ends, the high ends, and 16 rows of steps. `wgsl/checkpoint/bc5.wgsl` does the same.

    It takes turns at finding the nearest steps, and the ends with the least squared error. Both
    ends are always used, so that rounding what is rounded already changes nothing.
    """
    texels = _in_bytes(values).swapaxes(0, 1).reshape(16, -1)
    least, largest, total = texels.min(0), texels.max(0), texels.sum(0)

    def nearest(low: Floats, high: Floats) -> Floats:
        steps = np.rint((texels - low) * (STEPS / np.maximum(high - low, 1e-3))).clip(0, STEPS)
        return np.where(texels == least, 0, np.where(texels == largest, STEPS, steps))

    low, high = least, largest
    for _ in range(FITS):
        steps = nearest(low, high)
        count = steps.sum(0)
        spread = np.maximum(16 * np.square(steps).sum(0) - count**2, 1)
        slope = (16 * (steps * (texels - least)).sum(0) - count * (total - 16 * least)) / spread
        low = (total - slope * count) / 16
        high = low + STEPS * slope
    low, high = (np.rint(each).clip(0, 255) for each in (low, high))
    return low, high, nearest(low, high) * (high > low)


def _values(low: Floats, high: Floats, steps: Floats) -> Floats:
    whole = STEPS * low + steps * (high - low)
    return ((2 * whole - _LARGEST) / _DIVISOR).reshape(16, -1, 2).swapaxes(0, 1)


BC5 = Bc5()
