"""Reads an equirectangular picture as a sphere, so that a sky has no seam and no pinched poles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.errors import ArgumentError
from ...codegen.expressions import HALF_PI, PI
from ...codegen.program import Let, Named, Notes, Statement, components
from ..space import FrameQuery, ParameterSpace, SliderSpace
from ..uniforms import DIRECTION, Uniform
from .domain import Domain
from .picture import Picture

# The shares of the frames that have a light below each of these heights.
_SHARES, _HEIGHTS = (0, 0.08, 0.2, 0.55, 0.8, 1), (-1, -0.3, -0.1, 0.1, 0.5, 1)


@dataclass(frozen=True)
class Sphere(Picture):
    """The picture's centre looks along -z, with y up."""

    name = "direction"
    capabilities = (name,)
    caption = "Drag to look around."
    looks_around = True
    material = "sky"

    def tiled(self) -> Domain:
        raise ArgumentError("A sky goes all the way round already. Leave out --tile.")

    def space(self, adjustable: Sequence[Uniform]) -> type[ParameterSpace]:
        return _SkySpace if adjustable else ParameterSpace

    @property
    def wrapping(self) -> set[str]:
        return {"x"}

    @property
    def coordinates(self) -> tuple[str, ...]:
        return "dx", "dy", "dz"

    def to_coordinates(self, place: Floats) -> Floats:
        x, y = place.T
        level = np.cos(np.pi / 2 * y)
        return np.stack(
            [level * np.sin(np.pi * x), -np.sin(np.pi / 2 * y), -level * np.cos(np.pi * x)], -1
        )

    @property
    def definitions(self) -> Sequence[tuple[str, str]]:
        return (
            ("dx", f"cos({HALF_PI} * y) * sin({PI} * x)"),
            ("dy", f"-sin({HALF_PI} * y)"),
            ("dz", f"-cos({HALF_PI} * y) * cos({PI} * x)"),
        )

    def field(self, name: str) -> str:
        # Straight up, the longitude is undefined, and some GPUs give NaN for it.
        return {
            "x": f"atan2(dx, 1.0e-12 - dz) / {PI}",
            "y": f"atan2(-dy, sqrt(dx * dx + dz * dz)) / {HALF_PI}",
        }.get(name, name)

    @property
    def exported(self) -> Named:
        return [(3, "direction")]

    def unpacked(self) -> tuple[Sequence[Statement], list[str]]:
        return [Let(3, "unit", "normalize(direction)")], components([(3, "unit")])

    def place_of(self, exported: Floats) -> Floats:
        x, y, z = exported.T
        turn, rise = np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))
        return np.stack([turn / np.pi, -2 * rise / np.pi], -1)

    def notes(self) -> Notes:
        return [("direction", "of any length. y is up, and the source's centre is along -z.")]

    def size_notes(self, size: Size | None) -> Notes:
        return []


class _SkySpace(SliderSpace):
    """A sky changes fastest while its light is near the horizon, and hardly at all by night."""

    def _spread(self, parameter: float, shares: Floats) -> FrameQuery:
        ways = [each.type == DIRECTION for each in self.uniforms]
        ends = np.cumsum([len(each.controls) for each in self.uniforms])[ways] - 1
        shares = shares.astype(float)
        shares[ends] = (np.interp(shares[ends], _SHARES, _HEIGHTS) + 1) / 2
        return super()._spread(parameter, shares)
