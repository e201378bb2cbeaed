"""Builds the expressions of a program."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

TYPES = ("float", "vec2", "vec3", "vec4")
PI, HALF_PI = f"{math.pi:.8f}", f"{math.pi / 2:.8f}"


def vector(values: Sequence[str]) -> str:
    return f"{TYPES[len(values) - 1]}({', '.join(values)})"


def literal(value: float) -> str:
    """The shortest decimal that reads back as exactly this number in float32."""
    single = np.float32(value)
    plain = np.format_float_positional(single, trim="0")
    return min(plain, np.format_float_scientific(single, trim="0", exp_digits=1), key=len)


def weight_literal(value: float) -> str:
    """Seven digits are far finer than FP16, and keep the default model's export under 40 KB."""
    return literal(float(f"{value:.7g}"))


def sine(radians: str) -> str:
    """The sine of a named value of any size."""
    return f"sin({nearest_zero(radians, 2 * math.pi)})"


def nearest_zero(value: str, period: float) -> str:
    """WGSL promises an accurate sine only from -pi to pi, and some GPUs give no more."""
    return f"({value} - {round(float(period), 8)} * floor({value} * {round(1 / period, 9)} + 0.5))"
