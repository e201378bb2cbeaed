"""Spreads a grid's texels unevenly over the picture, so that more lie where the detail is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..codegen.expressions import literal, vector
from ..codegen.program import Let, Statement, Var
from .encoding import Preview

_MOST_STRIPS, _MOST_DENSITY = 32, 1000
_STRIPS, _USUAL_DENSITY = 16, 100  # of one that is fitted
# The density goes as this power of a strip's squared curvature. The floor is a share of the mean.
_POWER, _FLOOR = 0.3, 0.002
# Below each of these shares of the mean squared curvature, a strip needs half the texels again.
_FLAT = (0.0003, 0.003, 0.03)


@dataclass(frozen=True)
class Spread:
    """The picture is cut into equal strips, and each gets texels in proportion to its density."""

    densities: tuple[tuple[int, ...], ...] = ((1,), (1,))  # of the columns, and of the rows

    @classmethod
    def checked(cls, value: object) -> Spread:
        axes = [checks.listed("Each part of density", a) for a in checks.listed("density", value)]
        if len(axes) != 2 or not 1 <= len(axes[0]) == len(axes[1]) <= _MOST_STRIPS:
            raise ArgumentError(
                f"density must be two lists of the same length, from 1 to {_MOST_STRIPS}: one for "
                "the columns and one for the rows."
            )
        return cls(
            tuple(tuple(checks.integer("A density", n, 1, _MOST_DENSITY) for n in a) for a in axes)
        )

    @classmethod
    def fitted(cls, preview: Preview) -> Spread:
        """Linear filtering errs where the picture curves."""
        if min(preview.size) < 2 * _STRIPS:
            return cls()
        return cls(tuple(map(_densities, _curvatures(preview))))

    @classmethod
    def sparing(cls, preview: Preview) -> tuple[Spread, checks.Size]:
        """With fewer texels only in strips that are nearly flat; and the size at which the other
        strips have one for each pixel."""
        if min(preview.size) < 2 * _STRIPS:
            return cls(), preview.size
        columns, rows = densities = tuple(map(_sparing_densities, _curvatures(preview)))
        width, height = (
            round(side * np.mean(each) / max(each))
            for side, each in zip(preview.size, (columns, rows), strict=True)
        )
        return cls(densities), (width, height)

    def as_lists(self) -> list[list[int]]:
        return list(map(list, self.densities))

    @property
    def bends(self) -> list[tuple[float, tuple[float, ...]]]:
        """Where each strip starts, and how the slopes along x and y change there."""
        densities = np.array(self.densities, float)
        changes = np.diff(densities / densities.mean(1, keepdims=True), prepend=0).T
        starts = np.linspace(-1, 1, len(changes), endpoint=False).tolist()
        pairs = zip(starts, changes.tolist(), strict=True)
        return [(start, tuple(change)) for start, change in pairs if any(change)]

    def apply(self, places: Floats, wraps: Sequence[bool]) -> tuple[Floats, Floats]:
        """From rows of x and y in the picture to the same on the grids, and the slopes of that."""
        within = np.where(wraps, (places + 1) % 2 - 1, places.clip(-1, 1))
        spread, slopes = np.full_like(within, -1), np.zeros_like(within)
        for start, changes in self.bends:
            spread += np.maximum(within - start, 0) * changes
            slopes += (within >= start) * np.array(changes)
        return spread, slopes * (np.array(wraps) | (np.abs(places) < 1))

    def code(self, name: str, places: Sequence[str], wraps: Sequence[bool]) -> list[Statement]:
        """Defines the vector `name`, from expressions for x and y, or for two such pairs."""
        size = len(places)
        within = [
            f"{place} - 2.0 * floor(0.5 * ({place}) + 0.5)"
            if wraps[at % 2]
            else f"clamp({place}, -1.0, 1.0)"
            for at, place in enumerate(places)
        ]
        if all(len(set(each)) == 1 for each in self.densities):
            return [Let(size, name, vector(within))]
        statements: list[Statement] = [
            Let(size, f"{name}_from", vector(within)),
            Var(size, name, vector(["-1.0"] * size)),
        ]
        for start, changes in self.bends:
            past = f"max({name}_from + ({literal(-start)}), {vector(['0.0'] * size)})"
            slopes = vector(list(map(literal, changes)) * (size // 2))
            statements.append(f"{name} += {past} * {slopes}")
        return statements


def _curvatures(preview: Preview) -> list[Floats]:
    """The mean square in each strip, of columns and of rows."""
    columns, rows = (np.zeros(side - 2) for side in preview.size)
    for frame in preview.frames():
        columns += np.square(np.diff(frame, 2, 1), dtype=np.float64).sum((0, 2))
        rows += np.square(np.diff(frame, 2, 0), dtype=np.float64).sum((1, 2))
    return [np.array([part.mean() for part in np.array_split(a, _STRIPS)]) for a in (columns, rows)]


def _densities(strips: Floats) -> tuple[int, ...]:
    shares = (strips + _FLOOR * strips.mean() + 1e-30) ** _POWER
    return tuple(np.rint(_USUAL_DENSITY * shares / shares.mean()).astype(int).tolist())


def _sparing_densities(strips: Floats) -> tuple[int, ...]:
    """Powers of two, so that most strips match the one before, and take no code."""
    doublings = np.searchsorted(_FLAT, strips / (strips.mean() + 1e-30))
    return tuple((2**doublings).tolist())
