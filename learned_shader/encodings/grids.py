"""Trainable features on grids over x, y and t. `wgsl/encodings/grids.wgsl` is the GPU's version."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..checkpoint.codecs.compressed import COMPRESSED
from ..checkpoint.codecs.half import FP16
from ..checkpoint.codecs.registry import CODEC_CAPABILITIES, CODEC_KEYS, codec_in
from ..codegen.expressions import vector
from ..codegen.program import Let, Statement
from ..signature.signature import Signature
from .encoding import Code, Keys, Preview
from .grid import START, Grid, listed_grids, over, points_in
from .grid_layout import Layout
from .grid_survey import survey
from .gridded import Gridded
from .pyramids import backdrop, pyramid
from .room import Room

_FILLING = ("auto", "stacked", "backdrop")  # the values of `grids` that fill a budget


@dataclass(frozen=True)
class Grids(Gridded):
    name = "grids"
    keys = ("grids", *CODEC_KEYS)
    capabilities = (name, *CODEC_CAPABILITIES)

    grids: tuple[Grid, ...]

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Grids | None:
        if keys.get("grids") in _FILLING:
            return None
        entries = keys.get("grids", ())
        grids = listed_grids(
            "grids", entries, '"auto", "stacked" or "backdrop"', channels=4, codec=codec_in(keys)
        )
        return cls(grids) if grids else None

    @classmethod
    def for_budget(
        cls, keys: Keys, signature: Signature, room: Room, preview: Preview | None
    ) -> Callable[[Room], Grids] | None:
        if keys.get("grids") not in _FILLING:
            return None
        if keys["grids"] == "backdrop":
            flat = Layout.over(preview.size if preview else None, codec_in(keys, COMPRESSED))
            return lambda own: cls(backdrop(flat, own))
        codec = codec_in(keys)
        like = Layout(
            codec=FP16 if codec.is_variable else codec, stacked=keys["grids"] == "stacked"
        )
        layout = survey(preview, signature.still, room, like)
        if codec.is_variable:
            return lambda own: cls(pyramid(replace(layout, codec=codec), layout.depth, own))
        return lambda own: cls(layout.grids(own))

    @classmethod
    def read(cls, entry: Keys, signature: Signature) -> Grids | None:
        grids = tuple(map(Grid.checked, entry["grids"]))
        return cls(grids) if grids else None

    def entry(self, signature: Signature) -> dict[str, Any]:
        return {"grids": [grid.entry(signature) for grid in self.grids]}

    def as_keys(self) -> dict[str, Any]:
        return {"grids": [grid.as_keys() for grid in self.grids]}

    @property
    def named_grids(self) -> dict[str, Grid]:
        return {f"grid{at}": grid for at, grid in enumerate(self.grids)}

    @property
    def width(self) -> int:
        return sum(grid.channels for grid in self.grids)

    def initialize(self, tensors: Sequence[Floats], random: np.random.Generator) -> None:
        for texels in tensors:
            texels[:] = random.uniform(-START, START, texels.shape)

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        pairs, points = zip(self.grids, tensors, strict=True), points_in(signature, fields)
        return np.hstack([grid.look_up(signature, texels, points) for grid, texels in pairs])

    def backward(
        self,
        signature: Signature,
        tensors: Sequence[Floats],
        fields: Floats,
        slopes: Floats,
        gradients: Sequence[Floats],
    ) -> None:
        for (grid, first), gradient in zip(self.levels, gradients, strict=True):
            own = slopes[:, first : first + grid.channels]
            grid.scatter(signature, gradient, points_in(signature, fields), own)

    @property
    def features(self) -> list[str]:
        grids = self.named_grids.items()
        return [f"{name}.{axis}" for name, grid in grids for axis in "xyzw"[: grid.channels]]

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        place = vector(list(map(signature.domain.field, over(signature))))
        statements: list[Statement] = [Let(3, "place", place)]
        textures = [g.texture(signature, each) for g, each in zip(self.grids, tensors, strict=True)]
        for at, (name, grid) in enumerate(self.named_grids.items()):
            statements += grid.sampled(name, first_texture + at, textures[at].coordinates("place"))
        return Code(statements, self.features, textures)

    @property
    def parts(self) -> int:
        return len(self.grids)

    def describe(self) -> str:
        return f"{len(self.grids)} feature grid{'s' if self.grids[1:] else ''}"

    def summary(self) -> dict[str, str]:
        return {"grids": ", ".join(grid.describe() for grid in self.grids)}
