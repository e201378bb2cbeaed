"""A material: several maps over the same UVs, which repeat. Its parameter is the mip level."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import numpy as np

from ...base import checks
from ...base.arrays import Floats
from ...base.checks import Size
from ...base.errors import ArgumentError
from ...codegen.expressions import literal
from ...codegen.mipmaps import level_sizes
from ...codegen.program import Named
from ..axis import Axis
from ..roles import ROLES
from .domain import Domain, Keys

LEVEL = "level"
# The shares of the samples that the first levels get. Each later one gets half of the last's.
_FIRST_SHARES, _LEAST_SHARE = (0.76, 0.14, 0.05), 0.003


@dataclass(frozen=True)
class Surface(Domain):
    name = "surface"
    capabilities = (name,)
    sampler = "sample_surface"
    replays = False
    gives_colors = False
    plays = False
    noun = "material"
    material = "lit"

    roles: tuple[str, ...] = ("color",)
    size: Size = (64, 64)  # of level 0
    # A role with its least and largest number, for each that goes beyond 0 to 1.
    spans: tuple[tuple[str, float, float], ...] = ()
    function: str | None = None  # that gives the maps of a procedural one

    @classmethod
    def read(cls, document: Keys) -> Self | None:
        if document["model"]["domain"] != cls.name:
            return None
        entry = document["material"]
        roles = tuple(checks.choice("A role", each, ROLES) for each in entry["roles"])
        if roles != tuple(each for each in ROLES if each in roles):
            raise ArgumentError(f"Its roles must be in the order {', '.join(ROLES)}.")
        spans = tuple(
            (checks.choice("A role with a span", role, roles), *checks.interval(role, span))
            for role, span in dict(entry["spans"]).items()
        )
        function = entry.get("function")
        checks.instance("function", function or "", str)
        return cls(roles, checked_size("The material", entry["size"]), spans, function)

    def entry(self) -> dict[str, Any]:
        spans = {role: [low, high] for role, low, high in self.spans}
        own = {"roles": list(self.roles), "size": list(self.size), "levels": self.levels}
        function = {"function": self.function} if self.function else {}
        return {"material": {**own, "spans": spans, **function}}

    def summary(self) -> dict[str, Any]:
        return {"maps": ", ".join(self.roles), "levels": self.levels, "function": self.function}

    @property
    def source_options(self) -> dict[str, Any]:
        return {"function": self.function} if self.function else {}

    @property
    def level_sizes(self) -> list[Size]:
        return level_sizes(self.size)

    @property
    def levels(self) -> int:
        return len(self.level_sizes)

    @property
    def level_axis(self) -> Axis:
        return Axis(0.0, self.levels - 1.0)

    @property
    def level_shares(self) -> list[float]:
        """Of the samples in training."""
        later = (max(_FIRST_SHARES[-1] / 2**n, _LEAST_SHARE) for n in range(1, self.levels))
        shares = [*_FIRST_SHARES, *later][: self.levels]
        return [share / sum(shares) for share in shares]

    @property
    def channels(self) -> Mapping[str, slice]:
        """Where each role is among the outputs."""
        ends = list(accumulate((ROLES[role].channels for role in self.roles), initial=0))
        return dict(zip(self.roles, map(slice, ends, ends[1:]), strict=False))

    @property
    def outputs(self) -> int:
        return sum(ROLES[role].channels for role in self.roles)

    def check_outputs(self, outputs: int) -> None:
        if outputs != self.outputs:
            raise ArgumentError(f"Its maps have {self.outputs} channels, and not {outputs}.")

    @property
    def limits(self) -> Floats:
        """The numbers that are learned as 0, and then those that are learned as 1."""
        limits = np.repeat(np.array([[0], [1]], np.float32), self.outputs, 1)
        for role, *ends in self.spans:
            limits[:, self.channels[role]] = np.array(ends)[:, None]
        return limits

    @property
    def saturates(self) -> tuple[bool, bool]:
        return True, True

    def finished(self, outputs: Floats) -> Floats:
        low, high = self.limits
        return np.asarray(low + (high - low) * outputs.clip(0, 1))

    def finishing(self, outputs: Sequence[str]) -> list[str]:
        clamped = (f"clamp({output}, 0.0, 1.0)" for output in outputs)
        return [
            each if (low, high) == (0, 1) else f"{literal(low)} + {literal(high - low)} * {each}"
            for each, low, high in zip(clamped, *self.limits.tolist(), strict=True)
        ]

    def shown_outputs(self, outputs: int) -> int:
        return 3

    @property
    def place(self) -> tuple[Axis, ...]:
        return Axis(name="x", repeats=True), Axis(name="y", repeats=True)

    def loaded(self, texels: Sequence[str]) -> list[str]:
        return ["xy.x", "xy.y"]

    @property
    def exported(self) -> Named:
        return [(2, "xy")]


def checked_size(subject: str, size: Any) -> Size:
    checks.pair(subject, size)
    width, height = (checks.integer(f"A side of {subject}", n, 1, checks.MAX_PIXELS) for n in size)
    if max(width, height) > checks.MAX_MAP_SIDE:
        raise ArgumentError(
            f"{subject} is {width}x{height}, and a side may have {checks.MAX_MAP_SIDE:,} texels. "
            "Scale it down first."
        )
    return checks.size(subject, width, height)
