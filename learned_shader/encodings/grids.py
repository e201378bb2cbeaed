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
from ..signature.measures import Measure, measured
from ..signature.signature import Signature
from .encoding import Code, Keys, Preview
from .grid import START, Grid, listed_grids, over, points_in
from .grid_axes import ANGLES, ARGUMENTS, Over, axes_of, checked_over, largest_table
from .grid_layout import Layout
from .grid_survey import survey
from .gridded import Gridded
from .pyramids import backdrop, pyramid
from .room import Room

_FILLING = ("auto", "stacked", "backdrop")  # the values of `grids` that fill a budget


@dataclass(frozen=True)
class Grids(Gridded):
    name = "grids"
    keys = ("grids", "over", *CODEC_KEYS)
    capabilities = (name, *CODEC_CAPABILITIES, "over")

    grids: tuple[Grid, ...]
    lies_over: Over | None = None

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Grids | None:
        if keys.get("grids") in _FILLING:
            return None
        entries = keys.get("grids", ())
        grids = listed_grids(
            "grids", entries, '"auto", "stacked" or "backdrop"', channels=4, codec=codec_in(keys)
        )
        has_depth = any(grid.size[2] > 1 for grid in grids)
        return cls(grids, _over(keys, signature, has_depth)) if grids else None

    @classmethod
    def for_budget(
        cls, keys: Keys, signature: Signature, room: Room, preview: Preview | None
    ) -> Callable[[Room], Grids] | None:
        if keys.get("grids") not in _FILLING:
            return None
        if own_axes := _over(keys, signature, keys["hidden"] == []):
            sides, channels = [1] * (3 if own_axes == ANGLES else len(own_axes)), signature.outputs
            channels = 4 if channels > 2 or keys["hidden"] else channels
            return lambda own: cls((largest_table(sides, channels, codec_in(keys), own),), own_axes)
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
        return cls(grids, _over(entry, signature, False)) if grids else None

    def entry(self, signature: Signature) -> dict[str, Any]:
        return {
            "grids": [grid.entry(self.wraps(signature)) for grid in self.grids]
        } | self._over_keys

    def as_keys(self) -> dict[str, Any]:
        return {"grids": [grid.as_keys() for grid in self.grids]} | self._over_keys

    @property
    def _over_keys(self) -> dict[str, Any]:
        own = self.lies_over
        return {"over": own if isinstance(own, str) else list(map(list, own))} if own else {}

    @property
    def requires(self) -> Sequence[str]:
        return [*super().requires, *self._over_keys]

    def check(self, signature: Signature) -> None:
        if not self.lies_over:
            super().check(signature)

    def wraps(self, signature: Signature) -> list[bool]:
        return [False] * 3 if self.lies_over else super().wraps(signature)

    def own_axes(self, signature: Signature) -> list[Measure]:
        return axes_of(self.lies_over, signature) if self.lies_over else []

    def _points(self, signature: Signature, fields: Floats) -> Floats:
        axes = self.own_axes(signature)
        return measured(axes, signature, fields) if axes else points_in(signature, fields)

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
        pairs, points = zip(self.grids, tensors, strict=True), self._points(signature, fields)
        return np.hstack(
            [grid.look_up(self.wraps(signature), texels, points) for grid, texels in pairs]
        )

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
            grid.scatter(self.wraps(signature), gradient, self._points(signature, fields), own)

    @property
    def features(self) -> list[str]:
        grids = self.named_grids.items()
        return [f"{name}.{axis}" for name, grid in grids for axis in "xyzw"[: grid.channels]]

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        own, wrapping = [each.code for each in self.own_axes(signature)], self.wraps(signature)
        place = vector(own or list(map(signature.domain.field, over(signature))))
        statements: list[Statement] = [Let(3, "place", place)]
        textures = [g.texture(wrapping, each) for g, each in zip(self.grids, tensors, strict=True)]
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


def _over(keys: Keys, signature: Signature, wants_three: bool) -> Over | None:
    """A function has no time, so there a third axis is a third argument."""
    given = keys.get("over", ARGUMENTS if wants_three and signature.domain.arguments else None)
    return None if given is None else checked_over(given, signature)
