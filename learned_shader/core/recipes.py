"""The recipes: how samples are chosen and how the optimizer is driven."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ..mlp.model import Model
from ..mlp.reference import hash32

BUCKETS = 64


@dataclass(frozen=True)
class Schedule:
    learning_rate: float  # the default peak
    warm_up: int = 0  # steps
    decay_steps: int = 0  # in a straight line; 0 keeps the rate constant
    final_share: float = 0.001  # of the peak, where the decay ends and stays
    averaging: float = 0.0  # decay per step of the published weights' running mean

    @classmethod
    def tuned(cls, peak: float, total_steps: int | None) -> Schedule:
        if total_steps is None:
            return cls(peak / 3, warm_up=50, averaging=0.995)
        return cls(peak, warm_up=min(200, total_steps // 10), decay_steps=total_steps)


@dataclass(frozen=True)
class Recipe:
    betas: tuple[float, float]
    replay: bool  # mix parameter values in each batch, from a pool
    tries: int  # at finding a valid pixel, per sample
    preconditioned: bool  # see preconditioner.py
    output_gain: float  # on the last layer's first weights
    # For a run of that many steps, or an open one.
    schedule: Callable[[Model, int | None], Schedule]


def _classic_schedule(model: Model, total_steps: int | None) -> Schedule:
    return Schedule(0.001)


def _tuned_schedule(model: Model, total_steps: int | None) -> Schedule:
    return Schedule.tuned(0.03 if model.activation == "relu" else 0.01, total_steps)


RECIPES = {
    "tuned": Recipe(
        betas=(0.9, 0.99),
        replay=True,
        tries=8,
        preconditioned=True,
        output_gain=0.1,
        schedule=_tuned_schedule,
    ),
    "classic": Recipe(
        betas=(0.9, 0.999),
        replay=False,
        tries=1,
        preconditioned=False,
        output_gain=1.0,
        schedule=_classic_schedule,
    ),
}


def bucket_size(model: Model) -> int:
    """A large model would learn a small pool by heart."""
    if model.grids:
        return 16384
    return 8192 if model.is_large else 4096


def least_pool(model: Model) -> int:
    """The samples that the pool must hold for training to go on through blank frames.

    With no fresh ones, a model learns a smaller pool by heart and gets worse everywhere else.
    """
    return 32 * model.size


def bucket_for(model: Model, t: float, step: int) -> int:
    """Where the samples go of a call that starts at `step`."""
    if model.inputs or model.parameters > 1:
        # One number does not tell such frames apart, so each replaces a random earlier one.
        return int(hash32(step % 2**32)[0]) % BUCKETS
    # Buckets are centred on evenly spaced values that include both ends of the range.
    return round((t + 1) / 2 * (BUCKETS - 1))
