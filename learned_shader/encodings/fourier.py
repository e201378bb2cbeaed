"""Fixed features: the axes themselves, and sines and cosines of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..codegen.expressions import PI, nearest_zero
from ..codegen.program import Let
from ..signature.axis import PARAMETER_FIELDS
from ..signature.signature import Signature
from .encoding import Code, Encoding, Keys

_DEFAULT_BANDS = 2  # where the default features do not apply
_MOST_WITH_NAMES = checks.MAX_FEATURES - 4 * checks.MAX_GRIDS
_OTHER_KEYS = ("latents", "grids", "keyframes", "angles")  # A model with one needs none of these.
_SAVED_KINDS = ("linear", "one", "sin", "cos")

_Multiples = tuple[int, ...]


@dataclass(frozen=True)
class Feature:
    """One input of the first layer, as a function of the model's axes."""

    kind: Literal["linear", "zero", "one", "sin", "cos"]
    # The argument is the dot product of these with the axes, times pi for sin and cos.
    multiples: tuple[int, ...] = (0, 0, 0)


DEFAULT_FEATURES = (
    Feature("linear", (1, 0, 0)),
    Feature("linear", (0, 1, 0)),
    Feature("linear", (0, 0, 1)),
    Feature("one"),
    Feature("sin", (1, 0, 0)),
    Feature("cos", (1, 0, 0)),
    Feature("sin", (0, 1, 0)),
    Feature("cos", (0, 1, 0)),
    Feature("sin", (0, 0, 1)),
    Feature("cos", (0, 0, 1)),
    Feature("sin", (1, 1, 0)),
    Feature("cos", (1, -1, 0)),
    Feature("sin", (2, 0, 0)),
    Feature("sin", (0, 2, 0)),
    Feature("cos", (2, 0, 0)),
    Feature("cos", (0, 2, 0)),
)


@dataclass(frozen=True)
class Fourier(Encoding):
    keys = ("bands",)

    features: tuple[Feature, ...] = DEFAULT_FEATURES

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Fourier | None:
        is_table = not keys["hidden"] and (keys.get("grids") or keys.get("keyframes"))
        if keys.get("bands") is None and (is_table or keys.get("angles")):
            return None
        # A ramp along an axis that repeats would jump where the ends meet.
        repeats = [axis in signature.wrapping for axis in signature.coordinates]
        kept = tuple(
            feature
            for feature in _features(signature, keys.get("bands"))
            if feature.kind != "linear" or not np.any(np.multiply(feature.multiples, repeats))
        )
        return cls(kept or (Feature("one", (0,) * len(repeats)),))

    @classmethod
    def of_sliders(cls, signature: Signature) -> Fourier:
        """Just their positions."""
        count, sliders = len(signature.coordinates), len(signature.named_fields)
        axes = np.eye(count, dtype=int)[count - sliders :].tolist()
        return cls(tuple(Feature("linear", tuple(axis)) for axis in axes))

    @classmethod
    def read(cls, entry: Keys, signature: Signature) -> Fourier | None:
        if any(map(entry.get, _OTHER_KEYS)) and not entry["features"]:
            return None
        features = tuple(
            Feature(
                checks.choice("A feature's kind", each["kind"], _SAVED_KINDS),  # type: ignore[arg-type]
                tuple(checks.integer("A multiple", n, -(2**16), 2**16) for n in each["multiples"]),
            )
            for each in entry["features"]
        )
        if not features:
            raise ValueError("it has no features")
        for each in features:
            is_constant = not any(each.multiples)
            if len(each.multiples) != len(signature.coordinates) or is_constant != (
                each.kind == "one"
            ):
                raise ValueError(
                    f"a {each.kind} feature cannot have the multiples {each.multiples}"
                )
        return cls(features)

    def entry(self, signature: Signature) -> dict[str, Any]:
        return {
            "features": [{"kind": f.kind, "multiples": list(f.multiples)} for f in self.features]
        }

    @property
    def width(self) -> int:
        return len(self.features)

    @property
    def unused(self) -> Sequence[bool]:
        return [feature.kind == "zero" for feature in self.features]

    def steady(self, signature: Signature) -> Sequence[bool]:
        place = len(signature.domain.coordinates)
        return [not any(feature.multiples[:place]) for feature in self.features]

    def without(self, axis: int) -> Fourier:
        return Fourier(
            tuple(replace(f, kind="zero") if f.multiples[axis] else f for f in self.features)
        )

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        axes, columns = signature.to_coordinates(fields), []
        for feature in self.features:
            argument = axes @ np.array(feature.multiples, np.float64)
            if feature.kind == "linear":
                columns.append(argument)
            elif feature.kind in ("zero", "one"):
                columns.append(np.full_like(argument, feature.kind == "one"))
            else:
                columns.append(getattr(np, feature.kind)(np.pi * argument))
        return np.stack(columns, -1)

    def remainders(self, radius: float) -> Floats:
        turns = [sum(map(abs, f.multiples)) * (f.kind in ("sin", "cos")) for f in self.features]
        angles = radius * np.pi * np.array(turns)
        # Taylor's remainder for a sinusoid, and the error of a slope from central differences.
        return np.asarray(angles**2 / 2 + angles**3 / 6)

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        """Takes one sine and one cosine per axis, and gets the next few by angle identities."""
        definitions: dict[str, str] = {}
        axes = signature.coordinates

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
                    return f"{kind}({PI} * {terms})"
                angle = f"angle_{_angle_name(axes, multiples)}"
                definitions.setdefault(angle, f"{PI} * {nearest_zero(f'({terms})', 2)}")
                return f"{kind}({angle})"
            last = max(axis for axis, multiple in enumerate(multiples) if multiple)
            sign = 1 if multiples[last] > 0 else -1
            unit = tuple(int(axis == last) for axis in range(len(multiples)))
            rest = tuple(
                multiple - sign * one for multiple, one in zip(multiples, unit, strict=True)
            )
            other, sign = ("cos", sign) if kind == "sin" else ("sin", -sign)
            return (
                f"{wave(kind, rest)} * {wave('cos', unit)} {'+' if sign > 0 else '-'} "
                f"{wave(other, rest)} * {wave('sin', unit)}"
            )

        features = []
        for feature in self.features:
            if feature.kind in ("zero", "one"):
                features.append("1.0" if feature.kind == "one" else "0.0")
            elif feature.kind == "linear":
                features.append(_combination(axes, feature.multiples))
            else:
                features.append(wave(feature.kind, feature.multiples))
        return Code([Let(1, *definition) for definition in definitions.items()], features)


def _features(signature: Signature, bands: object) -> tuple[Feature, ...]:
    count = len(signature.coordinates)

    def along(axis: int, multiple: int) -> tuple[int, ...]:
        return tuple(multiple * (other == axis) for other in range(count))

    if bands is None and signature.domain.coordinates == ("x", "y"):
        more = (0,) * (count - 3)
        usual = (replace(f, multiples=f.multiples + more) for f in DEFAULT_FEATURES)
        return (*usual, *(Feature("linear", along(axis, 1)) for axis in range(3, count)))
    given = _DEFAULT_BANDS if bands is None else bands
    pair = given if isinstance(given, list | tuple) and len(given) == 2 else (given, given)
    of_place, of_time = (checks.integer("bands", n, 0, checks.MAX_BANDS) for n in pair)
    octaves = [of_time if name in PARAMETER_FIELDS else of_place for name in signature.coordinates]
    if not signature.domain.has_parameter:
        octaves.pop()
    # Uniforms and arguments give up octaves until all fit, with room for any grids.
    named = range(len(octaves) - len(signature.named_fields), len(octaves))
    while named and octaves[-1] and len(octaves) + 2 * sum(octaves) > _MOST_WITH_NAMES:
        octaves[named[0] :] = [octaves[-1] - 1] * len(named)
    features = [Feature("linear", along(axis, 1)) for axis in range(len(octaves))]
    for axis in range(len(octaves)):
        for octave in range(octaves[axis]):
            multiples = along(axis, 2**octave)
            features += [Feature("sin", multiples), Feature("cos", multiples)]
    return tuple(features)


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
