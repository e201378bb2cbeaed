"""A model's features and outputs as shader expressions.

The text is valid in WGSL, GLSL and HLSL. Features are valid for scalars and for vectors.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..mlp.model import LOG_GAIN, LOG_KNEE, LOG_LIMIT, Model

_PI, _HALF_PI = f"{math.pi:.8f}", f"{math.pi / 2:.8f}"
_Multiples = tuple[int, ...]


@dataclass(frozen=True)
class Encoding:
    """Named values in the order to define them, then one expression per feature."""

    definitions: tuple[tuple[str, str], ...]
    features: tuple[str, ...]
    # The axes that are not among the fields, in terms of those.
    axes: tuple[tuple[str, str], ...]


def shader_encoding(model: Model) -> Encoding:
    """Takes one sine and one cosine per axis, and gets the next few by angle identities."""
    definitions: dict[str, str] = {}
    axes = model.axes

    def wave(kind: str, multiples: _Multiples) -> str:
        name = f"{kind}_{_angle_name(axes, multiples)}"
        if name not in definitions:
            expression = expand(kind, multiples)
            definitions[name] = expression
        return name

    def expand(kind: str, multiples: _Multiples) -> str:
        # Identities would multiply a GPU's error in the first sine by the frequency.
        if sum(map(abs, multiples)) != 2:
            terms = _combination(axes, multiples)
            if terms in axes and not terms.startswith("input"):
                return f"{kind}({_PI} * {terms})"
            angle = f"angle_{_angle_name(axes, multiples)}"
            definitions.setdefault(angle, f"{_PI} * {_nearest_zero(f'({terms})', 2)}")
            return f"{kind}({angle})"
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
            features.append(_combination(axes, feature.multiples))
        else:
            features.append(wave(feature.kind, feature.multiples))
    direction = (
        ("dx", f"cos({_HALF_PI} * y) * sin({_PI} * x)"),
        ("dy", f"-sin({_HALF_PI} * y)"),
        ("dz", f"-cos({_HALF_PI} * y) * cos({_PI} * x)"),
    )
    derived = direction if model.domain == "direction" else ()
    return Encoding(tuple(definitions.items()), tuple(features), derived)


def sine(radians: str) -> str:
    """The sine of a named value of any size."""
    return f"sin({_nearest_zero(radians, 2 * math.pi)})"


def _nearest_zero(value: str, period: float) -> str:
    """WGSL promises an accurate sine only from -pi to pi, and some GPUs give no more."""
    return f"({value} - {round(float(period), 8)} * floor({value} * {round(1 / period, 9)} + 0.5))"


def grid_point(model: Model, atan2: str = "atan2") -> tuple[str, str, str]:
    """Where the grids are read, from -1 to 1, in terms of the axes."""
    if model.domain != "direction":
        return model.fields[0], model.fields[1], "t"
    # Straight up, the longitude is undefined, and some GPUs give NaN for it.
    return (
        f"{atan2}(dx, 1.0e-12 - dz) / {_PI}",
        f"{atan2}(-dy, sqrt(dx * dx + dz * dz)) / {_HALF_PI}",
        "t",
    )


def transformed(model: Model, outputs: Sequence[str]) -> list[str]:
    """The source's own numbers, from the network's."""
    if model.transform == "linear":
        return list(outputs)
    return [
        f"{LOG_KNEE} * (exp({LOG_GAIN} * min({output}, {LOG_LIMIT})) - 1.0)"
        for output in outputs[: model.colors]
    ] + list(outputs[model.colors :])


def _angle_name(axes: Sequence[str], multiples: _Multiples) -> str:
    return "_".join(
        f"{'minus_' if multiple < 0 else ''}{abs(multiple) if abs(multiple) > 1 else ''}{axis}"
        for multiple, axis in zip(multiples, axes, strict=True)
        if multiple
    )


def _combination(axes: Sequence[str], multiples: _Multiples) -> str:
    return " + ".join(
        axis if multiple == 1 else f"{multiple}.0 * {axis}"
        for multiple, axis in zip(multiples, axes, strict=True)
        if multiple
    )
