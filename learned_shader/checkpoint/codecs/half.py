"""FP16, which every layer's weights have."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from .codec import Codec


@dataclass(frozen=True)
class Half(Codec):
    """Its steps are too fine to matter in training, so values are rounded only when published."""

    bits = 16
    dtype = "float16"

    def rounded(self, values: Floats) -> Floats:
        return values

    def rounded_wgsl(self, values: str) -> str:
        return values

    def pack(self, values: Floats) -> bytes:
        return values.astype("<f2").tobytes()

    def unpack(self, data: bytes, shape: tuple[int, ...]) -> Floats:
        return np.frombuffer(data, "<f2", math.prod(shape)).reshape(shape)

    def texels_js(self) -> str:
        return "(bytes) => new Uint16Array(bytes.buffer)"


FP16 = Half()
