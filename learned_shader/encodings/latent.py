"""One of a material's latent textures. It has mip levels, and repeats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import checks
from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import ArgumentError
from ..checkpoint.codecs.bc5 import BC5, Bc5
from ..checkpoint.codecs.fixed_rate import UINT4, FixedRate
from ..codegen import mipmaps
from ..codegen.mipmaps import SIDE, Mipmaps, block_counts, first_blocks, level_sizes


class Format(NamedTuple):
    codec: Bc5 | FixedRate
    channels: int
    on_gpu: str


FORMATS = {"bc5": Format(BC5, 2, mipmaps.BC5), "rgba4": Format(UINT4, 4, mipmaps.RGBA4)}


@dataclass(frozen=True)
class Latent:
    """With four `taps` it is read at the corners of a square whose side is half a texel of level 0.

    Their differences give the network its slopes, which is what a normal map holds, and let it
    interpolate more sharply than a sampler does.
    """

    format: str
    size: Size
    first_level: int = 0  # the material's level that its level 0 goes with
    taps: int = 1

    @classmethod
    def checked(cls, entry: Mapping[str, Any]) -> Latent:
        checks.pair("A latent's size", entry["size"])
        width, height = (
            checks.integer("A latent's side", n, SIDE, checks.MAX_MAP_SIDE) for n in entry["size"]
        )
        if width % SIDE or height % SIDE or entry["taps"] not in (1, 4):
            raise ArgumentError("A latent has whole blocks of 4 x 4 texels, and 1 or 4 taps.")
        format = checks.choice("A latent's format", entry["format"], FORMATS)
        first_level = checks.integer("firstLevel", entry["firstLevel"], 0, 16)
        return cls(format, (width, height), first_level, int(entry["taps"]))

    def entry(self) -> dict[str, Any]:
        own = {"format": self.format, "size": list(self.size), "levels": self.levels}
        return own | {"firstLevel": self.first_level, "taps": self.taps}

    def describe(self) -> str:
        return f"{self.size[0]}x{self.size[1]} {self.format.upper()}"

    @property
    def codec(self) -> Bc5 | FixedRate:
        return FORMATS[self.format].codec

    @property
    def channels(self) -> int:
        return FORMATS[self.format].channels

    @property
    def levels(self) -> int:
        return len(level_sizes(self.size))

    @property
    def shape(self) -> tuple[int, int, int]:
        return first_blocks(self.size)[-1], SIDE**2, self.channels

    @property
    def shift(self) -> tuple[float, float]:
        """From the middle of the taps to each of them, in UVs."""
        texels = 0.25 if self.taps > 1 else 0.0
        return texels / self.size[0], texels / self.size[1]

    @property
    def offsets(self) -> list[tuple[float, float]]:
        """Of the taps, row by row."""
        u, v = self.shift
        return [(x * u, y * v) for y, x in product((-1, 1), repeat=2)][: self.taps]

    def bias(self, material: Size) -> float:
        """With which a sampler takes the levels that go with those of a map of that size."""
        return math.log2(math.prod(material) / math.prod(self.size)) / 2 - self.first_level

    def corners(self, uv: Floats, level: Floats) -> Iterator[tuple[NDArray[np.intp], Floats]]:
        """The eight texels of a trilinear read, counted through all blocks, and their weights."""
        sizes, firsts = np.array(level_sizes(self.size)), np.array(first_blocks(self.size))
        across = np.array([block_counts(each)[0] for each in level_sizes(self.size)])
        own = (level - self.first_level).clip(0, self.levels - 1)
        for deeper, *corner in product((0, 1), repeat=3):
            number = np.minimum(own.astype(np.intp) + deeper, self.levels - 1)
            position = uv * sizes[number] - 0.5
            low = np.floor(position)
            x, y = ((low.astype(np.intp) + corner) % sizes[number]).T
            block = firsts[number] + y // SIDE * across[number] + x // SIDE
            weight = (1 - np.abs(position - low - corner)).prod(1) * (1 - np.abs(own % 1 - deeper))
            yield (block * SIDE + y % SIDE) * SIDE + x % SIDE, weight[:, None]

    def mipmaps(self, values: Floats) -> Mipmaps:
        return Mipmaps(FORMATS[self.format].on_gpu, self.size, self.codec, values)
