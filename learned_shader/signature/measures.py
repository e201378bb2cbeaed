"""Numbers from -1 to 1 that follow from a model's coordinates, in shader code and in NumPy.

The code uses only operators, `abs` and `sqrt`, so it is valid for vectors of samples too.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..codegen.expressions import literal
from .signature import Signature
from .uniforms import DIRECTION

Columns = Mapping[str, Floats]  # by the coordinates' names
Way = Sequence[str]  # the coordinates of a unit vector

_NEAR_HORIZON = 0.01  # within this height, `height` is about linear
# So is `apart` within this angle. Finer steps would get too few samples, and show as a false sun.
_NEAR_LIGHT = 0.05


class Measure(NamedTuple):
    code: str
    of: Callable[[Columns], Floats]


def measured(measures: Sequence[Measure], signature: Signature, fields: Floats) -> Floats:
    """With a row for each sample."""
    columns = dict(zip(signature.coordinates, signature.to_coordinates(fields).T, strict=True))
    return np.stack([each.of(columns) + 0 * fields[:, 0] for each in measures], -1)


def directions(signature: Signature) -> list[Way]:
    """That of a sky's view comes first."""
    names, domain = iter(signature.named_fields), signature.domain
    named = [(each.type, [*islice(names, len(each.varying))]) for each in signature.adjustable]
    own: list[Way] = [domain.coordinates] if domain.looks_around else []
    return own + [way for type, way in named if type == DIRECTION]


def line(weights: Mapping[str, float], offset: float = 0.0) -> Measure:
    terms = [f"({literal(weight)}) * {name}" for name, weight in weights.items() if weight]
    return Measure(
        " + ".join([*terms, f"({literal(offset)})"]),
        lambda given: np.asarray(sum(w * given[name] for name, w in weights.items()) + offset),
    )


def coordinate(name: str) -> Measure:
    return Measure(name, lambda given: given[name])


def height(way: Way) -> Measure:
    """It changes ten times as fast at the horizon as y does."""
    y, gain = way[1], (1 + _NEAR_HORIZON) ** 0.5
    return Measure(
        f"{literal(gain)} * {y} / sqrt(abs({y}) + {_NEAR_HORIZON})",
        lambda given: gain * given[y] / np.sqrt(np.abs(given[y]) + _NEAR_HORIZON),
    )


def cosine(one: Way, other: Way) -> Measure:
    pairs = list(zip(one, other, strict=True))
    return Measure(
        " + ".join(f"{a} * {b}" for a, b in pairs),
        lambda given: np.asarray(sum(given[a] * given[b] for a, b in pairs)),
    )


def apart(one: Way, other: Way) -> Measure:
    """It goes about as the root of the angle between them, and so is finest where they meet."""
    pairs, start = list(zip(one, other, strict=True)), _NEAR_LIGHT**0.5
    gain = 2 / ((2 + _NEAR_LIGHT) ** 0.5 - start)
    squares = " + ".join(f"({a} - {b}) * ({a} - {b})" for a, b in pairs)

    def of(given: Columns) -> Floats:
        chord = np.sqrt(sum((given[a] - given[b]) ** 2 for a, b in pairs))
        return np.asarray(gain * np.sqrt(chord + _NEAR_LIGHT) - (gain * start + 1))

    code = f"{literal(gain)} * sqrt(sqrt({squares}) + {_NEAR_LIGHT}) - {literal(gain * start + 1)}"
    return Measure(code, of)
