"""Lays the slices of a 3D texture side by side in a 2D one, which is quicker to read."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .expressions import literal, vector
from .program import Let, Program, Sample, Statement
from .textures import Texture


class Atlas(NamedTuple):
    """Slices go along a row, and then down. Reads stop at their outermost texels' centres."""

    columns: int
    rows: int

    @classmethod
    def suiting(cls, size: Sequence[int]) -> Atlas:
        """The one with the fewest empty places, among those that are roughly square."""
        width, height, depth = size
        square = math.sqrt(depth * height / width)
        counts = range(math.ceil(square / 2), math.ceil(2 * square) + 1)
        shapes = (cls(min(count, depth), math.ceil(depth / count)) for count in counts)
        return min(shapes, key=lambda shape: (math.prod(shape), abs(shape.columns - square)))

    def of(self, texture: Texture) -> Texture:
        width, height, depth = texture.size
        slices = np.pad(texture.texels, [(0, math.prod(self) - depth), (0, 0), (0, 0), (0, 0)])
        rows = slices.reshape(self.rows, self.columns, height, width, -1).swapaxes(1, 2)
        return replace(
            texture, texels=rows.reshape(1, self.rows * height, self.columns * width, -1)
        )

    def centre(self, name: str, number: str) -> list[Let]:
        """Defines `name` as the texture coordinates of a slice's centre."""
        row, column = f"{name}_row", f"{number} - {name}_row * {literal(self.columns)}"
        return [
            Let(1, row, f"floor(({number} + 0.5) / {literal(self.columns)})"),
            Let(2, name, f"(vec2({column}, {row}) + 0.5) / {vector(list(map(literal, self)))}"),
        ]

    def coordinates(self, texture: Texture, centre: str, place: str) -> str:
        """Of `place`, from -1 to 1, in a slice of `texture`."""
        scales = (scale / count for scale, count in zip(texture.scales, self, strict=False))
        return f"{centre} + {place} * {vector(list(map(literal, scales)))}"


def flattened(program: Program) -> Program:
    """With only 2D textures, which every engine can import. A 3D read becomes two, blended."""

    def flat(statement: Statement) -> Iterator[Statement]:
        if not isinstance(statement, Sample) or program.textures[statement.texture].dimensions == 2:
            yield statement
            return
        name, number, place, *_ = statement
        texture = program.textures[number]
        atlas, depth = Atlas.suiting(texture.size), texture.size[2]
        scales = vector(list(map(literal, texture.scales[:2])))
        yield Let(3, f"{name}_whole", place)
        yield Let(2, f"{name}_within", f"clamp({name}_whole.xy - 0.5, -{scales}, {scales})")
        layer = f"{name}_whole.z * {literal(depth)} - 0.5"
        yield Let(1, f"{name}_depth", f"clamp({layer}, 0.0, {literal(depth - 1)})")
        yield Let(1, f"{name}_slice0", f"min(floor({name}_depth), {literal(depth - 2)})")
        yield Let(1, f"{name}_slice1", f"{name}_slice0 + 1.0")
        within = f"{name}_within / {vector(list(map(literal, atlas)))}"
        for side in range(2):
            yield from atlas.centre(f"{name}_centre{side}", f"{name}_slice{side}")
            yield Sample(f"{name}_side{side}", number, f"{name}_centre{side} + {within}")
        step = f"({name}_side1 - {name}_side0) * ({name}_depth - {name}_slice0)"
        yield Let(4, name, f"{name}_side0 + {step}")

    functions = [
        replace(each, body=[new for old in each.body for new in flat(old)])
        for each in program.functions
    ]
    textures = [Atlas.suiting(t.size).of(t) if t.dimensions == 3 else t for t in program.textures]
    return replace(program, functions=functions, textures=textures)
