"""Whole multiples of a step, most of them zero, in an entropy-coded stream."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...codegen.expressions import literal
from ...gpu.templates import render
from . import contexts, entropy
from .codec import LENGTH_BYTES, Codec

_ZERO_TEXEL = 128
# Some samplers round a filtered byte. That is harmless if a step is this many units.
_UNITS_PER_STEP = 8


@dataclass(frozen=True)
class Compressed(Codec):
    capabilities = ("compressed",)
    is_variable = True

    name: str
    limit: int  # the largest multiple
    step: float

    @property
    def keys(self) -> dict[str, Any]:
        return {"bits": self.name}

    @property
    def dtype(self) -> str:
        return self.name

    def describe(self) -> str:
        return self.name

    def rounded(self, values: Floats) -> Floats:
        return self._codes(values) * np.float32(self.step)

    def rounded_wgsl(self, values: str) -> str:
        return f"round({values} * {literal(1 / self.step)}) * {literal(self.step)}"

    def bounded_wgsl(self, values: str) -> str:
        bound = literal((self.limit + 0.4) * self.step)
        return f"clamp({values}, vec4f(-{bound}), vec4f({bound}))"

    def stored_size(self, count: int) -> int:
        return LENGTH_BYTES + entropy.blank_bytes(count, self.limit)

    def packed_size(self, values: Floats) -> int:
        """At most, with its length."""
        return LENGTH_BYTES + entropy.most_bytes(self._codes(values), self.limit)

    def pack(self, values: Floats) -> bytes:
        return entropy.encoded(self._codes(values), self.limit)

    def unpack(self, data: bytes, shape: tuple[int, ...]) -> Floats:
        return entropy.decoded(data, shape, self.limit) * np.float32(self.step)

    def texels(self, values: Floats) -> NDArray[Any]:
        if not self._in_bytes:
            return super().texels(values)
        return (self._codes(values) * np.int16(_UNITS_PER_STEP) + _ZERO_TEXEL).astype(np.uint8)

    def texels_js(self) -> str:
        every = self.texels(np.arange(-self.limit, self.limit + 1, dtype=np.float32) * self.step)
        return render(
            "checkpoint/compressed.js",
            contexts=contexts,
            entropy=entropy,
            limit=self.limit,
            in_bytes=self._in_bytes,
            zero=_ZERO_TEXEL,
            units=_UNITS_PER_STEP,
            one=int(every.view(f"u{every.itemsize}")[self.limit + 1]),
        )

    def decoded(self, texel: str) -> str:
        unit = self.step / _UNITS_PER_STEP
        scaled = f"{texel} * {literal(255 * unit)} - {literal(_ZERO_TEXEL * unit)}"
        return scaled if self._in_bytes else texel

    @property
    def _in_bytes(self) -> bool:
        return self.limit * _UNITS_PER_STEP < _ZERO_TEXEL

    def _codes(self, values: Floats) -> NDArray[np.int8]:
        multiples = np.rint(values.astype(np.float32) / np.float32(self.step))
        return np.asarray(multiples.clip(-self.limit, self.limit), np.int8)


COMPRESSED = Compressed("compressed", 15, 1 / 8)
WIDE = Compressed("compressed-wide", 127, 1 / 8)
FINE = Compressed("compressed-fine", 127, 1 / 64)
