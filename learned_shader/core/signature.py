"""The map between a source's own parameter and the network's t in [-1, 1]."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import checks
from ..base.errors import ArgumentError

OUT_OF_RANGE_MODES = ("clamp", "wrap", "mirror")

# A host that computes an end of the range in float32 may miss it by a few rounding errors.
_SLACK = 2**-22

Parameter = float | Sequence[float]


class ParameterRange(NamedTuple):
    low: float
    high: float

    @property
    def still(self) -> bool:
        return False

    @classmethod
    def checked(cls, value: object, name: str = "parameter_range") -> ParameterRange:
        """None stands for a source that has no parameter."""
        if value is None or isinstance(value, _Still):
            return STILL
        low, high = checks.pair(name, value)
        if not low < high:
            raise ArgumentError(f"{name} must go from low to high, not from {low:g} to {high:g}.")
        return cls(low, high)

    def to_t(self, parameter: object, out_of_range: str | None = None) -> float:
        value = checks.number("parameter", parameter)
        if out_of_range is not None:
            checks.choice("out_of_range", out_of_range, OUT_OF_RANGE_MODES)
        share = (value - self.low) / (self.high - self.low)
        if 0 <= share <= 1:
            return share * 2 - 1
        slack = _SLACK * max(abs(self.low), abs(self.high))
        if not self.low - slack <= value <= self.high + slack:
            if out_of_range is None:
                raise ArgumentError(
                    f"The parameter {value:g} is outside the model's range, "
                    f"{self.low:g} to {self.high:g}. Stay within it, or train with a wider one. "
                    "In Python, drawing also takes out_of_range."
                )
            if out_of_range == "wrap":
                share %= 1
            elif out_of_range == "mirror":
                share = 1 - abs(share % 2 - 1)
        return min(max(share, 0.0), 1.0) * 2 - 1

    def from_t(self, t: float) -> float:
        half = (self.high - self.low) / 2
        return min(max(self.low + half + t * half, self.low), self.high)


class _Still(ParameterRange):
    """Takes any value, and ignores it."""

    @property
    def still(self) -> bool:
        return True

    def to_t(self, parameter: object, out_of_range: str | None = None) -> float:
        super().to_t(parameter, "clamp" if out_of_range is None else out_of_range)
        return 0.0

    def from_t(self, t: float) -> float:
        return 0.0


def checked_ranges(value: Any, name: str = "parameter_range") -> tuple[ParameterRange, ...]:
    """One range, or a sequence of them for several parameters."""
    if (
        isinstance(value, list | tuple | np.ndarray)
        and np.iterable(value)
        and all(map(np.iterable, value))
    ):
        if not 1 <= len(value) <= checks.MAX_PARAMETERS:
            raise ArgumentError(f"{name} must have 1 to {checks.MAX_PARAMETERS} ranges.")
        return tuple(ParameterRange.checked(each, name) for each in value)
    return (ParameterRange.checked(value, name),)


def to_ts(
    ranges: Sequence[ParameterRange], parameter: Any, out_of_range: str | None = None
) -> tuple[float, ...]:
    """Always four, as the kernels take them."""
    if isinstance(parameter, float) and len(ranges) == 1:
        return ranges[0].to_t(parameter, out_of_range), 0.0, 0.0, 0.0
    values = parameter_values(parameter)
    if not values and ranges[0].still:
        values = [0.0]
    if len(values) != len(ranges):
        wanted = "a number" if len(ranges) == 1 else f"{len(ranges)} numbers"
        raise ArgumentError(f"parameter must be {wanted} for this model, not {parameter!r}.")
    ts = [each.to_t(value, out_of_range) for each, value in zip(ranges, values, strict=True)]
    return (*ts, *[0.0] * (checks.MAX_PARAMETERS - len(ts)))


def parameter_values(parameter: Any) -> list[Any]:
    is_single = isinstance(parameter, str) or not np.iterable(parameter)
    return [parameter] if is_single else list(parameter)


DEFAULT_RANGE = ParameterRange(-1.0, 1.0)
STILL = _Still(*DEFAULT_RANGE)
