"""The recipes: how samples are chosen and how the optimizer is driven."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

BUCKETS = 64
BUCKET_SIZE = 4096


@dataclass(frozen=True)
class Schedule:
    learning_rate: float  # the default peak
    warm_up: int = 0  # steps
    decay_steps: int = 0  # of a cosine; 0 keeps the rate constant
    final_share: float = 0.001  # of the peak, where the cosine ends and stays
    averaging: float = 0.0  # decay per step of the published weights' running mean


@dataclass(frozen=True)
class Recipe:
    betas: tuple[float, float]
    replay: bool  # mix parameter values in each batch, from a pool
    tries: int  # at finding a valid pixel, per sample
    schedule: Callable[[int | None], Schedule]  # for a run of that many steps, or an open one


def _classic_schedule(total_steps: int | None) -> Schedule:
    return Schedule(0.001)


def _tuned_schedule(total_steps: int | None) -> Schedule:
    if total_steps is None:
        return Schedule(0.01, warm_up=50, averaging=0.995)
    return Schedule(0.02, warm_up=min(100, total_steps // 10), decay_steps=total_steps)


RECIPES = {
    "tuned": Recipe(betas=(0.9, 0.99), replay=True, tries=8, schedule=_tuned_schedule),
    "classic": Recipe(betas=(0.9, 0.999), replay=False, tries=1, schedule=_classic_schedule),
}


def bucket_of(t: float) -> int:
    """Buckets are centred on evenly spaced values that include both ends of the range."""
    return round((t + 1) / 2 * (BUCKETS - 1))
