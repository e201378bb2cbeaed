"""The losses. Each has the kernels' code and its NumPy reference side by side."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..base.arrays import Floats
from .lightness import lightness, lightness_slope


class Loss(ABC):
    # The body of `loss_term` in wgsl/mlp/batch.wgsl, which gives half the slope and then the loss.
    wgsl: str
    includes: ClassVar[tuple[str, ...]] = ()  # the files in wgsl/ that it needs
    # Then the loss is half its slope, squared, and the kernels need not store it.
    is_squared_error: ClassVar[bool] = False

    @abstractmethod
    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        """Each output's loss and its slope. A row is a sample, which starts with its `colors`."""

    def for_outputs(self, are_light: bool) -> Loss:
        """The one to train with, for a network that does or does not put out linear light."""
        return self

    def clamped(self, at_zero: bool, at_one: bool) -> Loss:
        """The one to train with, for outputs that are clamped at those ends."""
        return self


class L2(Loss):
    wgsl = "return LossTerm(error, error * error);"
    is_squared_error = True

    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        return (outputs - targets) ** 2, 2 * (outputs - targets)

    def clamped(self, at_zero: bool, at_one: bool) -> Loss:
        return SaturatingL2(at_zero, at_one) if at_zero or at_one else self


class SaturatingL2(L2):
    """For outputs that are clamped at 0, at 1 or at both. Where such an end is wanted, going past
    it is no error."""

    def __init__(self, at_zero: bool, at_one: bool) -> None:
        self._at_zero, self._at_one = at_zero, at_one
        below = "wanted <= vec4f()" if at_zero else "vec4<bool>()"
        above = "wanted >= vec4f(1.0)" if at_one else "vec4<bool>()"
        self.wgsl = f"""let is_past = select({above}, {below}, error < vec4f());
    let seen = select(error, vec4f(), is_past);
    return LossTerm(seen, seen * seen);"""

    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        is_below = self._at_zero & (targets <= 0) & (outputs < targets)
        is_above = self._at_one & (targets >= 1) & (outputs > targets)
        return super().terms(np.where(is_below | is_above, targets, outputs), targets, colors)


class L1(Loss):
    wgsl = "return LossTerm(0.5 * sign(error), abs(error));"

    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        return np.abs(outputs - targets), np.sign(outputs - targets)


class RelativeL2(Loss):
    """Its divisor counts as a constant."""

    FLOOR = 0.01
    wgsl = f"""let delta = error / (output * output + {FLOOR});
    return LossTerm(delta, error * delta);"""

    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        error, divisor = outputs - targets, outputs**2 + self.FLOOR
        return error**2 / divisor, 2 * error / divisor


class DisplayL2(Loss):
    """The squared error in lightness."""

    wgsl = """let shown = lightness(output);
    let seen = select(error, shown.value - lightness(wanted).value, is_color);
    return LossTerm(select(error, seen * shown.slope, is_color), seen * seen);"""
    includes = ("optim/lightness.wgsl",)

    def terms(self, outputs: Floats, targets: Floats, colors: int) -> tuple[Floats, Floats]:
        is_color = np.arange(outputs.shape[1]) < colors
        seen = np.where(is_color, lightness(outputs) - lightness(targets), outputs - targets)
        return seen**2, 2 * seen * np.where(is_color, lightness_slope(outputs), 1)

    def for_outputs(self, are_light: bool) -> Loss:
        """sRGB, logarithms and a function's results are about as a screen shows them already."""
        return self if are_light else L2()


LOSSES: dict[str, Loss] = {
    "display": DisplayL2(),
    "l2": L2(),
    "relative-l2": RelativeL2(),
    "l1": L1(),
}
