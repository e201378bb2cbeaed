"""Trainable features on grids over x, y and t. `wgsl/encodings/grids.wgsl` is the GPU's version."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..codegen.expressions import literal, vector
from ..codegen.program import Let, Sample, Statement
from ..codegen.textures import Texture
from .domain import Domain
from .encoding import Code, Keys, Preview, TrainableEncoding, Update
from .grid_layout import MAX_SIDE, Grid
from .grid_survey import survey

_START = 0.01  # the most that a texel starts with


class Level(NamedTuple):
    """A grid's place within the encoding."""

    grid: Grid
    first_value: int
    first_feature: int


class Sweep(NamedTuple):
    """The workgroups that take one grid's Adam step."""

    first_workgroup: int
    workgroups: int
    by_texel: bool  # or else a thread takes one corner of one sample, if that makes fewer


@dataclass(frozen=True)
class Grids(TrainableEncoding):
    name = "grids"
    keys = capabilities = ("grids",)

    grids: tuple[Grid, ...]

    @classmethod
    def from_keys(cls, keys: Keys, domain: Domain) -> Grids | None:
        if keys.get("grids") == "auto":
            return None
        entries = checks.listed("grids", keys.get("grids", ()), ' or "auto"')
        for entry in entries:
            checks.instance('Each grid, unless grids is "auto",', entry, Mapping)
            checks.keys("A grid", entry, ("size", "channels"))
        grids = tuple(_checked(each.get("size"), each.get("channels", 4)) for each in entries)
        return cls(grids) if grids else None

    @classmethod
    def for_budget(
        cls, keys: Keys, domain: Domain, values: int, preview: Preview | None
    ) -> Callable[[int], Grids] | None:
        if keys.get("grids") != "auto":
            return None
        layout = survey(preview, domain.signature.still, values)
        return lambda count: cls(layout.grids(count))

    @classmethod
    def read(cls, entry: Keys, domain: Domain) -> Grids | None:
        grids = tuple(_checked(each["size"], each["channels"]) for each in entry["grids"])
        return cls(grids) if grids else None

    def entry(self, domain: Domain) -> dict[str, Any]:
        addressing = ["repeat" if wraps else "clamp" for wraps in self.wraps(domain)]
        sampling = {"texels": "on-edges", "filter": "linear", "addressing": addressing}
        return {
            "grids": [
                {"size": list(g.size), "channels": g.channels, **sampling} for g in self.grids
            ]
        }

    def check(self, domain: Domain) -> None:
        signature = domain.signature
        if len(self.grids) > checks.MAX_GRIDS:
            raise ArgumentError(
                f"The model has {len(self.grids)} grids; the most is {checks.MAX_GRIDS}."
            )
        if len(domain.fields) - len(signature.parameters) < 2:
            raise ArgumentError(
                "Grids lie over the first two input channels, and there is only one."
            )
        if signature.still and any(grid.size[2] > 1 for grid in self.grids):
            raise ArgumentError(
                "A still has no time axis, so the third size of each grid must be 1."
            )

    @staticmethod
    def over(domain: Domain) -> tuple[str, str, str]:
        """The fields that the grids lie over."""
        return domain.fields[0], domain.fields[1], "t"

    def wraps(self, domain: Domain) -> list[bool]:
        """Along which of those the first texel follows the last."""
        return [field in domain.repeating for field in self.over(domain)]

    @property
    def levels(self) -> list[Level]:
        values = accumulate((grid.values for grid in self.grids), initial=0)
        channels = accumulate((grid.channels for grid in self.grids), initial=0)
        return list(map(Level, self.grids, values, channels))

    @property
    def width(self) -> int:
        return sum(grid.channels for grid in self.grids)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {f"grid{at}": (*g.size[::-1], g.channels) for at, g in enumerate(self.grids)}

    def initialize(self, tensors: Sequence[Floats], random: np.random.Generator) -> None:
        for texels in tensors:
            texels[:] = random.uniform(-_START, _START, texels.shape)

    def forward(self, domain: Domain, tensors: Sequence[Floats], fields: Floats) -> Floats:
        return np.hstack(
            [
                np.sum(
                    [texels[at] * weight for at, weight in self._corners(domain, grid, fields)], 0
                )
                for grid, texels in zip(self.grids, tensors, strict=True)
            ]
        )

    def backward(
        self,
        domain: Domain,
        tensors: Sequence[Floats],
        fields: Floats,
        slopes: Floats,
        gradients: Sequence[Floats],
    ) -> None:
        for (grid, _, first), gradient in zip(self.levels, gradients, strict=True):
            for at, weight in self._corners(domain, grid, fields):
                np.add.at(gradient, at, slopes[:, first : first + grid.channels] * weight)

    def _corners(
        self, domain: Domain, grid: Grid, fields: Floats
    ) -> Iterator[tuple[tuple[NDArray[np.intp], ...], Floats]]:
        """The eight texels round each sample, as (t, y, x) indices, with their weights."""
        size, wraps = np.array(grid.size), np.array(self.wraps(domain))
        point = fields[:, list(map(domain.fields.index, self.over(domain)))]
        position = np.clip(point / 2 + 0.5, 0, 1) * (size - ~wraps)
        low = np.floor(position).astype(np.intp)
        for corner in product((0, 1), repeat=3):
            texel = np.where(wraps, (low + corner) % size, np.minimum(low + corner, size - 1))
            weight = np.where(corner, position - low, 1 - (position - low)).prod(1)
            yield tuple(texel.T[::-1]), weight[:, None]

    @property
    def features(self) -> list[str]:
        grids = enumerate(self.grids)
        return [f"grid{at}.{axis}" for at, grid in grids for axis in "xyzw"[: grid.channels]]

    def code(self, domain: Domain, tensors: Sequence[Floats], first_texture: int) -> Code:
        statements: list[Statement] = [
            Let(3, "place", vector(list(map(domain.field, self.over(domain)))))
        ]
        textures = [self._texture(domain, texels) for texels in tensors]
        for number, texture in enumerate(textures):
            scales = vector(list(map(literal, texture.scales)))
            place = f"place.{'xyz'[: texture.dimensions]} * {scales} + 0.5"
            statements.append(Sample(f"grid{number}", first_texture + number, place))
        return Code(statements, self.features, textures)

    def _texture(self, domain: Domain, texels: Floats) -> Texture:
        """With the first texels again after the last, it needs no sampler that repeats."""
        x, y, t = self.wraps(domain)
        return Texture(
            np.pad(texels, [(0, int(n)) for n in (t and len(texels) > 1, y, x, 0)], "wrap")
        )

    @property
    def parts(self) -> int:
        return len(self.grids)

    def sweeps(self, batch_size: int, threads: int) -> list[Sweep]:
        sweeps, first = [], 0
        for grid in self.grids:
            corners = batch_size * (8 if grid.size[2] > 1 else 4)
            workgroups = math.ceil(min(grid.texels, corners) / threads)
            sweeps.append(Sweep(first, workgroups, grid.texels <= corners))
            first += workgroups
        return sweeps

    def update(self, batch_size: int, threads: int) -> Update:
        sweeps = self.sweeps(batch_size, threads)
        return Update(sum(s.workgroups for s in sweeps), not all(s.by_texel for s in sweeps))

    def resolves(self, size: checks.Size) -> bool:
        return self.grids[0].size[:2] == size

    def describe(self) -> str:
        return f"{len(self.grids)} feature grid{'s' * (len(self.grids) > 1)}"

    def summary(self) -> dict[str, str]:
        return {"grids": ", ".join("x".join(map(str, (*g.size, g.channels))) for g in self.grids)}


def _checked(size: object, channels: object) -> Grid:
    listed = checks.listed("size", size)
    sides = [checks.integer("Each size of a grid", n, 1, MAX_SIDE) for n in listed]
    if len(sides) not in (2, 3):
        raise ArgumentError(f"A grid's size is [x, y] or [x, y, t], not {size!r}.")
    count = checks.integer("A grid's channels", channels, 1, 4)
    if count == 3:
        raise ArgumentError("A grid has 1, 2 or 4 channels, as float16 textures do; not 3.")
    return Grid((sides[0], sides[1], sides[2] if sides[2:] else 1), count)
