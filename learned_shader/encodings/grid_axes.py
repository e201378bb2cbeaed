"""What grids lie over, where that is not the place and the time: the key `over` of a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..base import checks
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..signature.measures import Measure, apart, directions, height, line
from ..signature.signature import Signature
from .grid import MAX_SIDE, Grid
from .room import Room

ANGLES, ARGUMENTS = "angles", "arguments"
# Or else a row for each axis: a weight for each of the model's coordinates, and then an offset.
Over = str | tuple[tuple[float, ...], ...]


def checked_over(given: Any, signature: Signature) -> Over:
    count = len(signature.coordinates)
    if given == ANGLES:
        if len(directions(signature)) < 2:
            raise ArgumentError("Grids over angles need two directions, as a sky and its light.")
        return ANGLES
    if given == ARGUMENTS:
        axes = range(min(len(signature.domain.place), 3))
        given = [[float(at == axis) for at in range(count + 1)] for axis in axes]
    rows = checks.listed("over", given, f' or "{ANGLES}" or "{ARGUMENTS}"')
    over = tuple(
        tuple(checks.number("Each number of over", n) for n in checks.listed("A row of over", row))
        for row in rows
    )
    if not 1 <= len(over) <= 3 or any(len(row) != count + 1 for row in over):
        raise ArgumentError(f"over must have one to three rows, each of {count + 1} numbers.")
    if any(abs(number) > checks.MAX_FLOAT32 for row in over for number in row):
        raise ArgumentError("The numbers of over are more than a shader's float32 can hold.")
    return over


def axes_of(over: Over, signature: Signature) -> list[Measure]:
    """Always three."""
    if isinstance(over, str):
        view, light, *_ = directions(signature)
        return [height(view), apart(view, light), height(light)]
    own = [line(dict(zip(signature.coordinates, row, strict=False)), row[-1]) for row in over]
    return [*own, line({}), line({})][:3]


def largest_table(sides: Sequence[float], channels: int, codec: Codec, room: Room) -> Grid:
    """With its sides in those proportions."""

    def at(scale: float) -> Grid:
        own = [min(max(round(scale * side / max(sides)), 2), MAX_SIDE) for side in sides]
        x, y, z = [*own, 1, 1][:3]
        return Grid((x, y, z), channels, codec)

    scales = range(min(MAX_SIDE, math.ceil(max(room.gpu, 2))), 1, -1)
    return next((grid for grid in map(at, scales) if room.holds(grid.room)), at(2))
