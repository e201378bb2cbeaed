"""Lays the slices of a 3D texture side by side in a 2D one, which is quicker to read."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..codegen.expressions import literal, vector
from ..codegen.program import Let
from ..codegen.textures import Texture


class Atlas(NamedTuple):
    """Slices go along a row, and then down. Reads stop at their outermost texels' centres."""

    columns: int
    rows: int

    @classmethod
    def suiting(cls, texture: Texture) -> Atlas:
        """The one with the fewest empty places, among those that are roughly square."""
        width, height, depth = texture.size
        square = math.sqrt(depth * height / width)
        counts = range(math.ceil(square / 2), math.ceil(2 * square) + 1)
        shapes = (cls(min(count, depth), math.ceil(depth / count)) for count in counts)
        return min(shapes, key=lambda shape: (math.prod(shape), abs(shape.columns - square)))

    def of(self, texture: Texture) -> Texture:
        width, height, depth = texture.size
        slices = np.pad(texture.texels, [(0, math.prod(self) - depth), (0, 0), (0, 0), (0, 0)])
        rows = slices.reshape(self.rows, self.columns, height, width, -1).swapaxes(1, 2)
        return Texture(rows.reshape(1, self.rows * height, self.columns * width, -1))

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
