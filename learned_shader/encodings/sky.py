"""Reads an equirectangular picture as a sphere, so that a sky has no seam and no pinched poles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..codegen.expressions import HALF_PI, PI
from ..codegen.program import Let, Named, Notes, Statement, components
from .domain import Domain
from .encoding import Encoding, Keys


@dataclass(frozen=True)
class Sky(Encoding):
    """It has no features of its own. It gives the other encodings a direction to work on."""

    keys = ("domain",)
    capabilities = ("direction",)

    @classmethod
    def from_keys(cls, keys: Keys, domain: Domain) -> Sky | None:
        name = checks.choice("domain", keys.get("domain", "picture"), ("picture", "direction"))
        if domain.signature.inputs and "domain" in keys:
            raise ArgumentError(
                "A model with inputs has no domain: they take the place of x and y."
            )
        if name == "direction" and domain.signature.tiles:
            raise ArgumentError("A sky goes all the way round already. Leave out --tile.")
        return cls() if name == "direction" else None

    @classmethod
    def read(cls, entry: Keys, domain: Domain) -> Sky | None:
        name = checks.choice("domain", entry["domain"], ("picture", "direction", "inputs"))
        return cls() if name == "direction" else None

    def entry(self, domain: Domain) -> dict[str, Any]:
        return {"domain": domain.name}

    def domain(self, before: Domain) -> Domain:
        return _Sphere(before.signature)


def direction(x: Floats, y: Floats) -> Floats:
    """Of a point in an equirectangular picture. Its centre looks along -z, with y up."""
    level = np.cos(np.pi / 2 * y)
    return np.stack(
        [level * np.sin(np.pi * x), -np.sin(np.pi / 2 * y), -level * np.cos(np.pi * x)], -1
    )


class _Sphere(Domain):
    @property
    def name(self) -> str:
        return "direction"

    @property
    def axes(self) -> tuple[str, ...]:
        return ("dx", "dy", "dz", *self.fields[2:])

    @property
    def repeating(self) -> set[str]:
        return super().repeating | {"x"}

    def to_axes(self, fields: Floats) -> Floats:
        return np.hstack([direction(fields[:, 0], fields[:, 1]), fields[:, 2:]])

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
    def arguments(self) -> Named:
        return [(3, "direction")]

    def unpacked(self) -> tuple[Sequence[Statement], list[str]]:
        return [Let(3, "unit", "normalize(direction)")], components([(3, "unit")])

    def argument_notes(self) -> Notes:
        return [("direction", "of any length. y is up, and the source's centre is along -z.")]
