"""One trainable texture over x, y and t, of which encodings are built.

`wgsl/encodings/grid.wgsl` is the GPU's version.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.half import FP16
from ..checkpoint.codecs.registry import CODEC_KEYS, codec_in
from ..codegen.atlas import Atlas
from ..codegen.program import Let, Sample, Statement
from ..codegen.textures import Stored, Texture
from ..signature.signature import Signature
from .room import Room

MAX_SIDE = 2047  # WebGPU promises 3D textures of 2,048, and an axis that repeats has one more
START = 0.01  # the most that a feature's texel starts with

Wrapping = Sequence[bool]  # along each axis, whether the first texel follows the last


class Corner(NamedTuple):
    """One of the eight texels round each sample."""

    at: tuple[NDArray[np.intp], ...]  # t, y and x
    weight: Floats  # a column
    slopes: Floats  # of the weight, along x and y


@dataclass(frozen=True)
class Grid:
    """The outermost texels lie on the domain's edges, but along an axis that wraps."""

    size: tuple[int, int, int]
    channels: int
    codec: Codec = FP16

    @classmethod
    def checked(cls, entry: Mapping[str, Any], codec: Codec = FP16) -> Grid:
        size = entry["size"]
        listed = checks.listed("size", size)
        sides = [checks.integer("Each size of a grid", n, 1, MAX_SIDE) for n in listed]
        if len(sides) not in (2, 3):
            raise ArgumentError(f"A grid's size is [x, y] or [x, y, t], not {size!r}.")
        count = checks.integer("A grid's channels", entry["channels"], 1, 4)
        if count == 3:
            raise ArgumentError("A grid has 1, 2 or 4 channels, as textures do; not 3.")
        depth = sides[2] if sides[2:] else 1
        return cls((sides[0], sides[1], depth), count, codec_in(entry, codec))

    @property
    def texels(self) -> int:
        return math.prod(self.size)

    @property
    def values(self) -> int:
        return self.texels * self.channels

    @property
    def room(self) -> Room:
        """That it takes, before any padding. If it is compressed, while it is all zeros."""
        codec, values = self.codec, self.values
        file = codec.stored_size(values) if codec.is_variable else values * codec.bits / 8
        return Room(file, values * codec.texel_bytes)

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.size[::-1], self.channels)

    def as_keys(self) -> dict[str, Any]:
        codec = {} if self.codec == FP16 else self.codec.keys
        return {"size": list(self.size), "channels": self.channels, **codec}

    def entry(self, wrapping: Wrapping) -> dict[str, Any]:
        addressing = ["repeat" if each else "clamp" for each in wrapping]
        return self.as_keys() | {"texels": "on-edges", "filter": "linear", "addressing": addressing}

    def describe(self) -> str:
        bits = "" if self.codec == FP16 else f" {self.codec.describe()}"
        return "x".join(map(str, (*self.size, self.channels))) + bits

    def corners(self, wrapping: Wrapping, points: Floats) -> Iterator[Corner]:
        """`points` has a row of x, y and t for each sample, from -1 to 1."""
        size, repeats = np.array(self.size), np.array(wrapping)
        position = np.clip(points / 2 + 0.5, 0, 1) * (size - ~repeats)
        low = np.floor(position).astype(np.intp)
        for corner in product((0, 1), repeat=3):
            texel = np.where(repeats, (low + corner) % size, np.minimum(low + corner, size - 1))
            shares = np.where(corner, position - low, 1 - (position - low))
            rates = (np.array(corner) - 0.5) * (size - ~repeats)
            slopes = rates[:2] * shares[:, 1::-1] * shares[:, 2:]
            yield Corner(tuple(texel.T[::-1]), shares.prod(1, keepdims=True), slopes)

    def look_up(self, wrapping: Wrapping, texels: Floats, points: Floats) -> Floats:
        terms = [texels[at] * weight for at, weight, _ in self.corners(wrapping, points)]
        return np.asarray(np.sum(terms, 0))

    def scatter(self, wrapping: Wrapping, gradient: Floats, points: Floats, slopes: Floats) -> None:
        for at, weight, _ in self.corners(wrapping, points):
            np.add.at(gradient, at, slopes * weight)

    def texture(self, wrapping: Wrapping, texels: Floats) -> Texture:
        """With the first texels again after the last, it needs no sampler that repeats."""
        return Texture.of(Stored(self.codec, texels, self._repeats(wrapping)))

    def atlas(self, wrapping: Wrapping) -> Atlas:
        return Atlas.suiting(self._texture_size(wrapping))

    def texture_bytes(self, wrapping: Wrapping, atlas: Atlas) -> int:
        width, height, _ = self._texture_size(wrapping)
        return width * height * math.prod(atlas) * self.channels * self.codec.texel_bytes

    @property
    def reach(self) -> float:
        """The share of its texels that one sample reads."""
        return (8 if self.size[2] > 1 else 4) / self.texels

    def _repeats(self, wrapping: Wrapping) -> tuple[bool, ...]:
        x, y, t = wrapping
        return x, y, t and self.size[2] > 1

    def _texture_size(self, wrapping: Wrapping) -> list[int]:
        return list(map(sum, zip(self.size, self._repeats(wrapping), strict=True)))

    def sampled(self, name: str, number: int, at: str) -> list[Statement]:
        """Defines `name` as its values, from the texture of that number at the coordinates `at`."""
        codes = f"{name}_codes"
        if (values := self.codec.decoded(codes)) == codes:
            return [Sample(name, number, at)]
        return [Sample(codes, number, at), Let(4, name, values)]


class Level(NamedTuple):
    """A grid's place within an encoding."""

    grid: Grid
    first_feature: int


def room_of(grids: Sequence[Grid]) -> Room:
    return Room(*map(sum, zip(*(grid.room for grid in grids), strict=True)))


def levels_of(grids: Sequence[Grid]) -> list[Level]:
    channels = accumulate((grid.channels for grid in grids), initial=0)
    return list(map(Level, grids, channels))


def over(signature: Signature) -> tuple[str, str, str]:
    """The fields that grids lie over."""
    return signature.fields[0], signature.fields[1], "t"


def wraps(signature: Signature) -> list[bool]:
    """Along which of those the first texel follows the last."""
    return [field in signature.wrapping for field in over(signature)]


def points_in(signature: Signature, fields: Floats) -> Floats:
    return fields[:, list(map(signature.fields.index, over(signature)))]


def listed_grids(
    name: str, entries: object, otherwise: str, channels: int, codec: Codec = FP16
) -> tuple[Grid, ...]:
    """From the key `name` of a model file. `otherwise` is what else it could have held."""
    listed = checks.listed(name, entries, otherwise and f" or {otherwise}")
    for entry in listed:
        unless = otherwise and f", unless {name} is {otherwise},"
        checks.instance(f"Each grid{unless}", entry, Mapping)
        checks.keys("A grid", entry, ("size", "channels", *CODEC_KEYS))
    return tuple(
        Grid.checked({"size": None, "channels": channels, **entry}, codec) for entry in listed
    )
