"""A trainer's settings, checked once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from ..base import checks
from ..base.arrays import Floats
from ..core.recipes import RECIPES, Recipe, Schedule
from ..core.signature import DEFAULT_RANGE, ParameterRange, checked_ranges
from .model import TINY, Model
from .reference import LOSSES


@dataclass(frozen=True, kw_only=True)
class RunOptions(ABC):
    """Those of every kind of trainer."""

    _BATCH_SIZES: ClassVar[tuple[int, int]] = (checks.MIN_BATCH_SIZE, checks.MAX_BATCH_SIZE)

    batch_size: int = 256
    seed: int = 42
    learning_rate: float | None = None
    total_steps: int | None = None
    color_space: str = "linear"
    holdout: bool = True
    alpha: str = "mask"

    def __post_init__(self) -> None:
        checks.choice("color_space", self.color_space, checks.COLOR_SPACES)
        checks.choice("alpha", self.alpha, checks.ALPHA_MODES)
        checks.flag("holdout", self.holdout)
        # Stored as plain Python numbers, whatever NumPy type they arrive in.
        plain: dict[str, object] = {
            "batch_size": checks.integer("batch_size", self.batch_size, *self._BATCH_SIZES),
            "seed": checks.integer("seed", self.seed, 0, checks.MAX_SEED),
        }
        if self.learning_rate is not None:
            plain["learning_rate"] = checks.learning_rate(self.learning_rate)
        if self.total_steps is not None:
            plain["total_steps"] = checks.integer(
                "total_steps", self.total_steps, 1, checks.MAX_STEPS
            )
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    @property
    @abstractmethod
    def schedule(self) -> Schedule: ...

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or self.schedule.learning_rate

    @property
    def samples_per_step(self) -> int:
        return self.batch_size

    @abstractmethod
    def initial_parameters(self) -> Floats: ...

    @abstractmethod
    def describe(self) -> str: ...

    def _optimizer(self, recipe: Recipe) -> list[str]:
        adam = "preconditioned Adam" if recipe.preconditioned else "Adam"
        parts, schedule = [f"FP32 {adam} at rate {self.peak_rate:g}"], self.schedule
        if schedule.decay_steps:
            parts.append(f"linear decay over {schedule.decay_steps} steps")
        return parts + ["averaged weights"] * bool(schedule.averaging)


@dataclass(frozen=True)
class Options(RunOptions):
    model: Model = TINY
    recipe: str = "tuned"
    parameter_range: Any = DEFAULT_RANGE
    loss: str = "l2"

    def __post_init__(self) -> None:
        checks.choice("loss", self.loss, LOSSES)
        checks.choice("recipe", self.recipe, RECIPES)
        super().__post_init__()
        ranges = self.ranges if len(self.ranges) > 1 else self.range
        object.__setattr__(self, "parameter_range", ranges)

    @property
    def schedule(self) -> Schedule:
        return RECIPES[self.recipe].schedule(self.model, self.total_steps)

    @property
    def range(self) -> ParameterRange:
        return self.ranges[0]

    @property
    def ranges(self) -> tuple[ParameterRange, ...]:
        return checked_ranges(self.parameter_range)

    @property
    def trained_model(self) -> Model:
        return self.model.without_time() if self.range.still else self.model

    def initial_parameters(self) -> Floats:
        model = self.trained_model
        parameters = model.initial_parameters(self.seed)
        # A network of sines starts with a quiet last layer already.
        if model.activation == "relu":
            model.layers[-1].weight(parameters)[:] *= RECIPES[self.recipe].output_gain
        return parameters

    def describe(self) -> str:
        parts = [f"recipe {self.recipe}", *self._optimizer(RECIPES[self.recipe])]
        if self.loss != "l2":
            parts.append(f"{self.loss} loss")
        parts.append("one pixel in 8 held out" if self.holdout else "no pixels held out")
        return ", ".join(parts)
