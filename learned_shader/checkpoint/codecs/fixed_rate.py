"""Integers of 4 or 8 bits. With n = 2^bits, the code q stands for (q + 0.5) / n - 0.5."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...codegen.expressions import literal
from ...gpu.templates import render
from .codec import Codec


@dataclass(frozen=True)
class FixedRate(Codec):
    capabilities = ("packed",)

    bits: int

    @property
    def dtype(self) -> str:
        return f"uint{self.bits}"

    def rounded(self, values: Floats) -> Floats:
        return self._values(self._codes(values))

    def rounded_wgsl(self, values: str) -> str:
        count, limit = self._count, f"vec4f({self.limit})"
        return f"clamp((floor({values} * {count}.0) + 0.5) / {count}.0, -{limit}, {limit})"

    def bounded_wgsl(self, values: str) -> str:
        # A value that drifted far past the last code would be slow to come back.
        return f"clamp({values}, vec4f(-0.5), vec4f(0.5))"

    def pack(self, values: Floats) -> bytes:
        """Of the codes that share a byte, the first has its lowest bits."""
        codes = self._codes(values.astype(np.float32)).ravel()
        shared = np.pad(codes, (0, -len(codes) % len(self._shifts))).reshape(-1, len(self._shifts))
        return bytes((shared << self._shifts).sum(1, np.uint8))

    def unpack(self, data: bytes, shape: tuple[int, ...]) -> Floats:
        codes = np.frombuffer(data, np.uint8)[:, None] >> self._shifts & np.uint8(self._count - 1)
        return self._values(codes.ravel()[: math.prod(shape)]).reshape(shape)

    def texels(self, values: Floats) -> NDArray[np.uint8]:
        """No format of 4 bits can be filtered everywhere, so codes are spread over a byte."""
        return self._codes(values) * np.uint8(255 // (self._count - 1))

    def texels_js(self) -> str:
        return render("checkpoint/fixed_rate.js", bits=self.bits)

    def decoded(self, texel: str) -> str:
        return f"{texel} * {literal(2 * self.limit)} - {literal(self.limit)}"

    @property
    def _count(self) -> int:
        return 1 << self.bits

    @property
    def limit(self) -> float:
        """The largest value, and minus the smallest."""
        return 0.5 - 0.5 / self._count

    @property
    def _shifts(self) -> NDArray[np.uint8]:
        return np.arange(0, 8, self.bits, dtype=np.uint8)

    def _codes(self, values: Floats) -> NDArray[np.uint8]:
        count = self._count
        return np.asarray((np.floor(values * count) + count // 2).clip(0, count - 1), np.uint8)

    def _values(self, codes: NDArray[np.uint8]) -> Floats:
        return (codes.astype(np.float32) + 0.5) / self._count - 0.5


UINT4, UINT8 = FixedRate(4), FixedRate(8)
