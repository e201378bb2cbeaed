"""What a function takes and gives, whether it is a source or a model.

Sources, models, checkpoints, the viewer's controls and exports all read a signature. Inside a
network, each axis's range is mapped to t, from -1 to 1.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base import checks
from ..base.errors import ArgumentError

OUT_OF_RANGE_MODES = ("clamp", "wrap", "mirror")
PARAMETER = "parameter"  # the name of a source's first axis, which is most often time
PARAMETER_FIELDS = ("t", "t1", "t2", "t3")  # what shader code calls a model's parameters

# A host that computes an end of the range in float32 may miss it by a few rounding errors.
_SLACK = 2**-22

Parameter = float | Sequence[float]


@dataclass(frozen=True)
class Axis:
    """One number that a function depends on."""

    low: float = -1.0
    high: float = 1.0
    name: str = PARAMETER
    repeats: bool = False  # the range is one period, so `high` gives what `low` does
    still: bool = False  # the function takes any value, and ignores it

    @classmethod
    def checked(cls, value: object, name: str = "parameter_range") -> Axis:
        """From a pair of numbers. None stands for a source that has no parameter."""
        if isinstance(value, Axis):
            return value
        return STILL if value is None else cls(*checks.interval(name, value))

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))

    def to_t(self, parameter: object, out_of_range: str | None = None) -> float:
        value = checks.number("parameter", parameter)
        if out_of_range is not None:
            checks.choice("out_of_range", out_of_range, OUT_OF_RANGE_MODES)
        if self.still:
            return 0.0
        share = (value - self.low) / (self.high - self.low)
        if 0 <= share <= 1:
            return share * 2 - 1
        slack = _SLACK * max(abs(self.low), abs(self.high))
        if not self.low - slack <= value <= self.high + slack:
            if out_of_range is None and not self.repeats:
                raise ArgumentError(
                    f"The parameter {value:g} is outside the model's range, "
                    f"{self.low:g} to {self.high:g}. Stay within it, or train with a wider one. "
                    "In Python, drawing also takes out_of_range."
                )
            if out_of_range in ("wrap", None):
                share %= 1
            elif out_of_range == "mirror":
                share = 1 - abs(share % 2 - 1)
        return min(max(share, 0.0), 1.0) * 2 - 1

    @property
    def seconds(self) -> float:
        """To play it. A range that could be in seconds takes that, and any other takes four."""
        return self.high - self.low if 1 <= self.high - self.low <= 30 else 4.0

    def from_t(self, t: float) -> float:
        half = (self.high - self.low) / 2
        return 0.0 if self.still else min(max(self.low + half + t * half, self.low), self.high)

    def over(self, limits: Sequence[float] | None, owner: str) -> Axis:
        """The axis with the limits of `--range`, if that was given."""
        if limits is None or (self.repeats and tuple(limits) == tuple(self)):
            return self
        if self.still:
            raise ArgumentError(f"{owner} is a still, so it has no parameter. Leave out --range.")
        return Axis(limits[0], limits[1], self.name)

    def part(self, limits: Sequence[float] | None, owner: str) -> Axis:
        """The same for a trained model, which knows nothing outside its own range."""
        part = self.over(limits, owner)
        for end in part:
            self.to_t(end)
        return part


DEFAULT_RANGE = Axis()
STILL = Axis(still=True)


class Input(NamedTuple):
    """A texture that the host supplies."""

    name: str
    channels: int
    color_space: str = "linear"


@dataclass(frozen=True)
class Signature:
    """A function of a place and some parameters. Where it has inputs, those are the place."""

    parameters: tuple[Axis, ...] = (DEFAULT_RANGE,)
    place: tuple[Axis, ...] = (Axis(name="x"), Axis(name="y"))
    inputs: tuple[Input, ...] = ()
    outputs: int = 3
    alpha: bool = False  # the fourth output is alpha: no transform, and no part in the PSNR
    color_space: str = "linear"

    @property
    def axes(self) -> tuple[Axis, ...]:
        channels = sum(each.channels for each in self.inputs)
        return (tuple(Axis(name=f"input{at}") for at in range(channels)) or self.place) + (
            self.parameters
        )

    @property
    def fields(self) -> tuple[str, ...]:
        """What shader code calls the axes."""
        count = len(self.parameters)
        place = self.axes[: len(self.axes) - count]
        return (*(axis.name for axis in place), *PARAMETER_FIELDS[:count])

    @property
    def still(self) -> bool:
        return not self.parameters or self.parameters[0].still

    @property
    def colors(self) -> int:
        """How many of the outputs are not alpha."""
        return self.outputs - self.alpha

    @property
    def targets(self) -> int:
        """How many textures the outputs fill."""
        return math.ceil(self.outputs / 4)

    @property
    def picture(self) -> Signature:
        """Of a picture that holds this function's outputs."""
        return Signature(outputs=self.outputs, alpha=self.alpha, color_space=self.color_space)

    def repeating(self, loop: bool, tile: bool) -> Signature:
        """With `loop` the first parameter repeats, and with `tile` the place does."""
        if loop and self.still:
            raise ArgumentError("A still has no parameter to loop over. Leave out --loop.")
        first = tuple(replace(axis, repeats=loop or axis.repeats) for axis in self.parameters[:1])
        place = tuple(replace(axis, repeats=tile or axis.repeats) for axis in self.place)
        return replace(self, parameters=first + self.parameters[1:], place=place)

    @property
    def loops(self) -> bool:
        return any(axis.repeats for axis in self.parameters[:1])

    @property
    def tiles(self) -> bool:
        return all(axis.repeats for axis in self.place)

    def to_ts(self, parameter: Any, out_of_range: str | None = None) -> tuple[float, ...]:
        """Always four, as the kernels take them."""
        axes = self.parameters
        if isinstance(parameter, float) and len(axes) == 1:
            return axes[0].to_t(parameter, out_of_range), 0.0, 0.0, 0.0
        values = parameter_values(parameter)
        if not values and self.still:
            values = [0.0]
        if len(values) != len(axes):
            wanted = "a number" if len(axes) == 1 else f"{len(axes)} numbers"
            raise ArgumentError(f"parameter must be {wanted} for this model, not {parameter!r}.")
        ts = [axis.to_t(value, out_of_range) for axis, value in zip(axes, values, strict=True)]
        return (*ts, *[0.0] * (checks.MAX_PARAMETERS - len(ts)))


PICTURE = Signature()


def checked_ranges(value: Any, name: str = "parameter_range") -> tuple[Axis, ...]:
    """One range, or a sequence of them for several parameters."""
    if (
        isinstance(value, list | tuple | np.ndarray)
        and np.iterable(value)
        and all(map(np.iterable, value))
    ):
        if not 1 <= len(value) <= checks.MAX_PARAMETERS:
            raise ArgumentError(f"{name} must have 1 to {checks.MAX_PARAMETERS} ranges.")
        return tuple(
            replace(Axis.checked(each, name), name=f"{PARAMETER}{at or ''}")
            for at, each in enumerate(value)
        )
    return (Axis.checked(value, name),)


def listed_ranges(axes: Sequence[Axis]) -> list[Any]:
    """As `checked_ranges` takes them."""
    pairs = list(map(list, axes))
    return pairs if len(pairs) > 1 else pairs[0]


def parameter_values(parameter: Any) -> list[Any]:
    is_single = isinstance(parameter, str) or not np.iterable(parameter)
    return [parameter] if is_single else list(parameter)
