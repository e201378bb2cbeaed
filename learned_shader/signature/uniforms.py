"""The named values that a model keeps adjustable: a shader's uniforms or a function's arguments.

One has three forms. Its *value* is in the source's own type and units. Its *controls* are the
sliders that a person moves. Its *ts* are what the network takes, each from -1 to 1.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..codegen.expressions import literal

PARAMETER = "parameter"  # the name of a source's first axis, which is most often time
DIRECTION = "direction"
LIGHT = "LIGHT0_DIRECTION"  # the way to the sun. In an engine, a sky takes it from the scene
TYPES = ("float", "int", "uint", "bool", DIRECTION)

# A host that computes an end of the range in float32 may miss it by a few rounding errors.
SLACK = 2**-22

Value = float | tuple[float, ...]


class Control(NamedTuple):
    label: str
    low: float
    high: float
    start: float
    is_whole: bool = False


@dataclass(frozen=True)
class Uniform:
    """A component whose range has no width is held there, and costs the network nothing."""

    name: str
    low: tuple[float, ...]
    high: tuple[float, ...]
    type: str = "float"
    start: tuple[float, ...] | None = None  # the source's own default, within the range

    @classmethod
    def checked(cls, name: object, limits: Any, type: str = "float") -> Uniform:
        """`limits` is "direction", or a low and a high that are both numbers or both vectors."""
        if not isinstance(name, str) or not name.isidentifier():
            raise ArgumentError(f"{name!r} cannot name a uniform. Use letters, digits and _.")
        if isinstance(limits, str) and limits == DIRECTION:
            return cls(name, (-1.0,) * 3, (1.0,) * 3, DIRECTION)
        subject = f"The range of {name}"
        ends = list(limits) if np.iterable(limits) and not isinstance(limits, str) else []
        if len(ends) != 2:
            raise ArgumentError(f'{subject} must be a low and a high, or "direction": {limits!r}.')
        low, high = (_numbers(subject, end) for end in ends)
        if len(low) != len(high) or not 1 <= len(low) <= 4:
            raise ArgumentError(f"{subject} needs the same count, from 1 to 4, at each end.")
        if low == high or any(a > b for a, b in zip(low, high, strict=True)):
            raise ArgumentError(f"{subject} must rise, not go from {text(low)} to {text(high)}.")
        if any(a < b and not _is_wide(a, b) for a, b in zip(low, high, strict=True)):
            raise ArgumentError(f"{subject} is more than a shader's float32 can work with.")
        least, most = {"uint": (0, 2**24), "bool": (0, 1)}.get(type, (-(2**24), 2**24))
        if checks.choice(f"The type of {name}", type, TYPES[:-1]) != "float" and not all(
            number.is_integer() and least <= number <= most for number in low + high
        ):
            raise ArgumentError(
                f"{name} is of type {type}, so it needs whole numbers from {least} to {most}."
            )
        return cls(name, low, high, type)

    def starting_at(self, default: Sequence[float] | None) -> Uniform:
        """At the nearest value that it can take. One number fills a vector."""
        numbers = [] if default is None else [float(number) for number in default]
        numbers *= self.size if len(numbers) == 1 else 1
        is_usable = len(numbers) >= self.size and not any(map(math.isnan, numbers))
        if self.type == DIRECTION:
            is_usable = is_usable and 0 < math.hypot(*numbers[:3]) < math.inf
        if not is_usable:
            return replace(self, start=None)
        start = np.array(numbers[: self.size])
        if self.type == DIRECTION:
            start = np.array(self.value(start))
        else:
            start = np.clip(start.round() if self.is_whole else start, self.low, self.high)
        return replace(self, start=tuple(start.tolist()))

    @property
    def size(self) -> int:
        return len(self.low)

    @property
    def is_whole(self) -> bool:
        return self.type not in ("float", DIRECTION)

    @property
    def limits(self) -> Any:
        """As `checked` takes them."""
        return DIRECTION if self.type == DIRECTION else (_value(self.low), _value(self.high))

    @property
    def range_text(self) -> str:
        if self.type == DIRECTION:
            return "a unit vector"
        return f"{text(self.low)} to {text(self.high)}" + (", whole" if self.is_whole else "")

    @property
    def varying(self) -> list[int]:
        """The components that the network has an axis for."""
        return [at for at in range(self.size) if self.low[at] < self.high[at]]

    @property
    def labels(self) -> list[str]:
        """Of those components."""
        return [self.name + (f".{'xyzw'[at]}" if self.size > 1 else "") for at in self.varying]

    @property
    def controls(self) -> list[Control]:
        """A direction has two, in degrees: to the right of -z, and up towards y."""
        if self.type == DIRECTION:
            turn, rise = self.positions(np.array(self.start)).tolist() if self.start else (45, 45)
            return [
                Control(f"{self.name} azimuth", -180, 180, turn),
                Control(f"{self.name} elevation", -90, 90, rise),
            ]
        controls = []
        for at, label in zip(self.varying, self.labels, strict=True):
            middle = self.low[at] / 2 + self.high[at] / 2
            middle = float(math.floor(middle)) if self.is_whole else middle
            start = self.start[at] if self.start else middle
            controls.append(Control(label, self.low[at], self.high[at], start, self.is_whole))
        return controls

    def numbers(self, positions: Floats) -> Floats:
        """Values for positions of the controls. Both have the last axis to themselves."""
        if self.type == DIRECTION:
            turn, rise = np.moveaxis(np.radians(positions), -1, 0)
            level = np.cos(rise)
            return np.stack([level * np.sin(turn), np.sin(rise), -level * np.cos(turn)], -1)
        numbers = np.broadcast_to(self.low, (*positions.shape[:-1], self.size)).copy()
        numbers[..., self.varying] = np.round(positions) if self.is_whole else positions
        return numbers

    def positions(self, numbers: Floats) -> Floats:
        """The other way."""
        if self.type != DIRECTION:
            return numbers[..., self.varying]
        x, y, z = np.moveaxis(numbers, -1, 0)
        return np.stack(
            [np.degrees(np.arctan2(x, -z)), np.degrees(np.arctan2(y, np.hypot(x, z)))], -1
        )

    def spread(self, shares: Floats) -> Floats:
        """Positions for shares from 0 to 1. Even shares give even values, also on a sphere."""
        if self.type == DIRECTION:
            rise = np.degrees(np.arcsin(2 * shares[..., 1] - 1))
            return np.stack([360 * shares[..., 0] - 180, rise], -1)
        low, high = np.take([self.low, self.high], self.varying, 1)
        if self.is_whole:
            return np.asarray(np.minimum(np.floor(low + shares * (high - low + 1)), high))
        return np.asarray(np.clip(low * (1 - shares) + high * shares, low, high))

    def at(self, positions: Sequence[float] | Floats) -> Value:
        return _value(self.numbers(np.array(positions, np.float64)).tolist())

    def along(self, share: float) -> Value:
        """With every control that far from its low to its high."""
        return self.at(self.spread(np.full(len(self.controls), share)))

    @property
    def default(self) -> Value:
        """The source's own, or else the middle of the range."""
        if self.start:
            return _value(self.start)
        return self.at([control.start for control in self.controls])

    def value(self, given: object, clamps: bool = False) -> Value:
        """What a user gave, checked. Components that are held may be left off the end."""
        numbers = _numbers(self.name, given)
        if not self.varying[-1] < len(numbers) <= self.size:
            wanted = "a number" if self.size == 1 else f"{self.size} numbers"
            raise ArgumentError(f"{self.name} must be {wanted}, not {given!r}.")
        if self.type == DIRECTION:
            if not (length := math.hypot(*numbers)):
                raise ArgumentError(f"{self.name} is a direction, so it cannot be all zeros.")
            return numbers if abs(length - 1) < SLACK else tuple(n / length for n in numbers)
        if self.is_whole and not all(number.is_integer() for number in numbers):
            raise ArgumentError(f"{self.name} takes whole numbers, not {text(numbers)}.")
        numbers += self.low[len(numbers) :]
        inside = tuple(map(min, map(max, numbers, self.low), self.high))
        slack = SLACK * max(map(abs, self.low + self.high))
        if not clamps and math.dist(numbers, inside) > slack:
            raise ArgumentError(
                f"{self.name} {text(numbers)} is outside the model's range, {self.range_text}. "
                "Stay within it, or train with a wider one."
            )
        return _value(inside)

    def ts(self, value: Value) -> Iterator[float]:
        numbers = value if isinstance(value, tuple) else (value,)
        for at in self.varying:
            yield 2 * (numbers[at] - self.low[at]) / (self.high[at] - self.low[at]) - 1

    def code(self, variable: str) -> list[str]:
        """The ts of a variable of the uniform's own type, as shader expressions."""
        if self.type == DIRECTION:
            return [f"normalize({variable}).{axis}" for axis in "xyz"]
        expressions = []
        for at in self.varying:
            part = variable + (f".{'xyzw'[at]}" if self.size > 1 else "")
            middle, half = self.low[at] / 2 + self.high[at] / 2, (self.high[at] - self.low[at]) / 2
            number = f"float({part})" if self.is_whole else part
            t = f"({number} - ({literal(middle)})) / {literal(half)}"
            expressions.append(f"clamp({t}, -1.0, 1.0)")
        return expressions

    def as_json(self) -> dict[str, Any]:
        ends = {"low": list(self.low), "high": list(self.high)}
        default = {"default": list(self.start)} if self.start else {}
        return {"name": self.name, "type": self.type, **ends, **default}

    @classmethod
    def from_json(cls, entry: Any) -> Uniform:
        limits = DIRECTION if entry["type"] == DIRECTION else (entry["low"], entry["high"])
        uniform = cls.checked(entry["name"], limits, entry["type"])
        if "default" not in entry:
            return uniform
        return uniform.starting_at(_numbers(f"The default of {uniform.name}", entry["default"]))


class Setting(dict[str, Value]):
    """A value for the parameter and for each uniform, by name. It is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def within_limit(uniforms: Sequence[Uniform]) -> tuple[Uniform, ...]:
    count = sum(len(uniform.controls) for uniform in uniforms)
    if count > checks.MAX_VARIED:
        names = ", ".join(uniform.name for uniform in uniforms)
        raise ArgumentError(
            f"{names} come to {count} numbers, and at most {checks.MAX_VARIED} can vary. Hold some "
            "of them still: a component stays where both ends of its range are the same."
        )
    return tuple(uniforms)


def check_names(names: Sequence[Any]) -> None:
    """Of a checkpoint's parameter and what follows it."""
    are_names = all(isinstance(name, str) and name.isidentifier() for name in names)
    if not are_names or not names or len(set(names)) < len(names) or PARAMETER in names[1:]:
        raise ValueError(f"{names} cannot be its names")


def text(value: Value, digits: int = 6) -> str:
    numbers = value if isinstance(value, tuple) else (value,)
    return ",".join(f"{number + 0:.{digits}g}" for number in numbers)


def _numbers(subject: str, given: Any) -> tuple[float, ...]:
    parts = given if np.iterable(given) and not isinstance(given, str) else [given]
    return tuple(
        float(part) if isinstance(part, bool | np.bool_) else checks.number(subject, part)
        for part in parts
    )


def _value(numbers: Sequence[float]) -> Value:
    return numbers[0] if len(numbers) == 1 else tuple(numbers)


def _is_wide(low: float, high: float) -> bool:
    if max(-low, high, high - low) > checks.MAX_FLOAT32:
        return False
    return bool(np.float32(high) - np.float32(low) > 2 * np.finfo(np.float32).tiny)


def parameter_text(parameter: Any) -> str:
    if isinstance(parameter, Mapping):
        return " ".join(f"{name}={text(value, 3)}" for name, value in parameter.items())
    if isinstance(parameter, tuple):
        return f"({', '.join(map(parameter_text, parameter))})"
    return f"{parameter:.8g}"
