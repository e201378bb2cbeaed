"""A model's features as shader expressions in x, y and t."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..model import Model

_AXES = "xyt"
_Multiples = tuple[int, ...]


@dataclass(frozen=True)
class Encoding:
    """Named values in the order to define them, then one expression per feature.

    The text is valid in WGSL, GLSL and HLSL, for scalars and for vectors.
    """

    definitions: tuple[tuple[str, str], ...]
    features: tuple[str, ...]


def shader_encoding(model: Model) -> Encoding:
    """Takes one sine and one cosine per axis, and gets the rest by angle identities."""
    definitions: dict[str, str] = {}

    def wave(kind: str, multiples: _Multiples) -> str:
        name = f"{kind}_{_angle_name(multiples)}"
        if name not in definitions:
            expression = expand(kind, multiples)
            definitions[name] = expression
        return name

    def expand(kind: str, multiples: _Multiples) -> str:
        if sum(map(abs, multiples)) == 1:
            return f"{kind}({math.pi:.8f} * {_combination(multiples)})"
        last = max(axis for axis, multiple in enumerate(multiples) if multiple)
        sign = 1 if multiples[last] > 0 else -1
        unit = tuple(int(axis == last) for axis in range(len(multiples)))
        rest = tuple(multiple - sign * one for multiple, one in zip(multiples, unit, strict=True))
        other, sign = ("cos", sign) if kind == "sin" else ("sin", -sign)
        return (
            f"{wave(kind, rest)} * {wave('cos', unit)} {'+' if sign > 0 else '-'} "
            f"{wave(other, rest)} * {wave('sin', unit)}"
        )

    features = []
    for feature in model.features:
        if feature.kind in ("zero", "one"):
            features.append("1.0" if feature.kind == "one" else "0.0")
        elif feature.kind == "linear":
            features.append(_combination(feature.multiples))
        else:
            features.append(wave(feature.kind, feature.multiples))
    return Encoding(tuple(definitions.items()), tuple(features))


def _angle_name(multiples: _Multiples) -> str:
    return "_".join(
        f"{'minus_' if multiple < 0 else ''}{abs(multiple) if abs(multiple) > 1 else ''}{axis}"
        for multiple, axis in zip(multiples, _AXES, strict=True)
        if multiple
    )


def _combination(multiples: _Multiples) -> str:
    return " + ".join(
        axis if multiple == 1 else f"{multiple}.0 * {axis}"
        for multiple, axis in zip(multiples, _AXES, strict=True)
        if multiple
    )
