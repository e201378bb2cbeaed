"""A filter trainer's settings, checked once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

from ..base import checks
from ..base.arrays import Floats
from ..core.recipes import RECIPES, Schedule
from ..mlp.options import RunOptions
from .model import FilterModel

PATCH = 16  # the side of the input whose outputs make up one sample
# A patch says the same wherever it comes from, so there is no need to mix frames in a batch.
RECIPE = replace(RECIPES["tuned"], replay=False)
_PEAK_RATE = 0.02


@dataclass(frozen=True, kw_only=True)
class FilterOptions(RunOptions):
    _BATCH_SIZES: ClassVar[tuple[int, int]] = (1, 1024)

    model: FilterModel
    batch_size: int = 16
    input_color_space: str = "linear"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("input_color_space", self.input_color_space, checks.COLOR_SPACES)
        checks.choice("A filter's alpha", self.alpha, ("mask", "ignore"))

    @property
    def schedule(self) -> Schedule:
        return Schedule.tuned(_PEAK_RATE, self.total_steps)

    @property
    def samples_per_step(self) -> int:
        return self.batch_size * PATCH**2

    def initial_parameters(self) -> Floats:
        return self.model.initial_parameters(self.seed)

    def describe(self) -> str:
        held_out = "one tile in 8 held out" if self.holdout else "no tiles held out"
        return ", ".join([f"{PATCH}x{PATCH} patches", *self._optimizer(RECIPE), held_out])
