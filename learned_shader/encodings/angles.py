"""Fixed features of directions: the height of each, and the angle between each two.

They are the same however the directions turn about y, as a clear sky is.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..signature.measures import Measure, apart, coordinate, cosine, directions, height, measured
from ..signature.signature import Signature
from .encoding import Code, Encoding, Keys


@dataclass(frozen=True)
class Angles(Encoding):
    keys = capabilities = ("angles",)

    count: int

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Angles | None:
        if not checks.flag("angles", keys.get("angles", False)):
            return None
        if not directions(signature):
            raise ArgumentError("angles needs a sky, or a --vary NAME=direction.")
        return cls(len(_measures(signature)))

    @classmethod
    def read(cls, entry: Keys, signature: Signature) -> Angles | None:
        return cls.from_keys({"angles": "angles" in entry}, signature)

    def entry(self, signature: Signature) -> dict[str, Any]:
        return {"angles": self.count}

    @property
    def width(self) -> int:
        return self.count

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        return measured(_measures(signature), signature, fields)

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        return Code((), [each.code for each in _measures(signature)])


def _measures(signature: Signature) -> list[Measure]:
    """Last come the other coordinates as they are, so that it needs no more features beside it."""
    ways = directions(signature)
    unused = {"t"} if signature.still else set()
    rest = [name for name in signature.coordinates if name not in unused.union(*ways)]
    return [
        *(each for way in ways for each in (coordinate(way[1]), height(way))),
        *(each(*pair) for pair in combinations(ways, 2) for each in (cosine, apart)),
        *(coordinate(name) for name in rest if name not in signature.wrapping),
    ]
