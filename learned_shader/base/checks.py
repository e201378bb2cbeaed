"""The documented limits, and the checks that every entry point applies to its arguments."""

from __future__ import annotations

import difflib
import math
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from .errors import ArgumentError

MIN_PIXELS, MAX_PIXELS = 32, 16_777_216
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 32, 65_536
MAX_ITERATIONS = 1024
STEPS_AHEAD = 2 * MAX_ITERATIONS  # a power of two, above what one call's sampler can run ahead
MAX_LEARNING_RATE = 0.1
MAX_STEPS = 2**31 - 1
MAX_FRAMES = 10_000  # of an animation
MAX_VARIED = 8  # numbers of uniforms, beside the parameter. A direction counts as two.
MAX_SEED = 2**32 - 1
MAX_SHADER_BYTES = 2**20
WIDTHS, MAX_LAYERS = (4, 64), 4  # hidden ones
MAX_PARAMETERS, MAX_INPUTS, MAX_OUTPUTS = 4, 16, 16
MAX_BANDS, MAX_GRIDS, MAX_FEATURES = 10, 8, 128
MAX_KIB, MAX_COST = 16_384, 1_000_000
GPU_PER_FILE = 16  # bytes of textures for each byte of the weights, unless a limit is given
MAX_GRID_VALUES = 2**25
# A search takes no more than this many, which with their two moments are 128 MiB.
MOST_TRAINED_VALUES = 2**27 // 12
MAX_MAP_SIDE, BITS_PER_TEXEL = 8192, (1, 24)  # of a material
IDENTIFIER = r"[A-Za-z](_?[A-Za-z0-9]){0,63}"  # safe in every shader language
MAX_FLOAT32 = 3.4028234663852886e38

PRECISIONS = ("fp32", "fp16")  # of the layers' arithmetic, when a finished model draws
COLOR_SPACES = ("linear", "srgb")

HELD_OUT_TILE = 32  # in pixels of a filter's target; at least twice what any preset's output sees
# In place of a filter's wanted output that does not count. It is finite, because Metal's compiler
# may take it that no number is infinite or NaN.
MASKED = -(2.0**127)

Size = tuple[int, int]


def _is_integer(value: object) -> bool:
    # The abstract classes are slow to test, so the usual type goes first.
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def integer(name: str, value: Any, low: int, high: int) -> int:
    if not _is_integer(value) or not low <= int(value) <= high:
        raise ArgumentError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}."
        )
    return int(value)


def number(name: str, value: Any) -> float:
    if type(value) is float or (isinstance(value, Real) and not isinstance(value, bool)):
        try:
            result = float(value)
        except OverflowError:
            result = math.inf
        if abs(result) <= MAX_FLOAT32:
            return result
    raise ArgumentError(f"{name} must be a number that is finite in float32, not {value!r}.")


def pair(name: str, value: Any) -> tuple[float, float]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must be two numbers, not {value!r}.") from None
    return number(f"Each value of {name}", first), number(f"Each value of {name}", second)


def interval(name: str, value: Any) -> tuple[float, float]:
    low, high = pair(name, value)
    if not low < high:
        raise ArgumentError(f"{name} must go from low to high, not from {low:g} to {high:g}.")
    return low, high


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ArgumentError(f"{name} must be True or False, not {value!r}.")
    return value


def instance(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise ArgumentError(f"{name} must be a {wanted}, not {type(value).__name__}.")


def learning_rate(value: object) -> float:
    rate = number("learning_rate", value)
    if not 0 < rate <= MAX_LEARNING_RATE:
        raise ArgumentError(
            f"learning_rate must be above 0 and at most {MAX_LEARNING_RATE}, not {value!r}."
        )
    return rate


def size(name: str, width: int, height: int) -> Size:
    if min(width, height) < 1 or not MIN_PIXELS <= width * height <= MAX_PIXELS:
        raise ArgumentError(
            f"{name} is {width}x{height}; it must have {MIN_PIXELS} to {MAX_PIXELS:,} pixels."
        )
    return width, height


def listed(name: str, value: Any, otherwise: str = "") -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise ArgumentError(f"{name} must be a list{otherwise}, not {value!r}.")
    return value


def keys(subject: str, given: Mapping[Any, Any], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(str(key).lower(), known, 1)
            suggestion = (
                f"Did you mean {close[0]!r}?" if close else f"Its keys are {', '.join(known)}."
            )
            raise ArgumentError(f"{subject} has no key {key!r}. {suggestion}")
