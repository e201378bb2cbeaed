"""Adam's kernels for any model: their code, and how their work is shared out."""

from __future__ import annotations

import math
from itertools import accumulate
from typing import Any, NamedTuple

from ..checkpoint.model import Layout
from ..gpu.tuning import Tuning
from . import preconditioner
from .adam import EPSILON, GRADIENT_LIMIT
from .preconditioner import SIDE, blocks
from .recipes import BUCKETS, Recipe, Schedule

# The loss until a valid sample has been seen, and where it is too large for float32.
NO_LOSS = 2.0**127
_BASIS_THREADS = 64


class _Slab(NamedTuple):
    """The part of a block that a workgroup of `wgsl/optim/by_weight.wgsl` takes."""

    rows: int = 4
    shares: int = 4

    @property
    def items(self) -> int:
        return self.rows * SIDE // 4 + 1

    @property
    def threads(self) -> int:
        return self.items * self.shares

    @property
    def exchange(self) -> int:
        return 4 * self.threads


_SLAB = _Slab()


def first_workgroups(model: Layout, tuning: Tuning) -> list[int]:
    """Of each block, and then the count of them all."""
    counts = (1 if tuning.adam_threads else math.ceil(b.rows / _SLAB.rows) for b in blocks(model))
    return list(accumulate(counts, initial=0))


def basis_workgroups(model: Layout) -> tuple[int, int]:
    return (SIDE - 1) ** 2 // 4 // _BASIS_THREADS, len(blocks(model))


def table_parts(model: Layout, tuning: Tuning) -> dict[str, int]:
    """Where each part starts in the table that the kernels work in, and where that ends."""
    names = ("weights", "first_moment", "second_moment", "average", "along")
    sizes = dict.fromkeys(names, model.network_size) | {"bases": len(blocks(model)) * SIDE**2}
    by_weight = _SLAB.exchange * first_workgroups(model, tuning)[-1] * tuning.scratch_in_textures
    sizes["exchange"] = model.network_size if tuning.adam_threads else by_weight
    return dict(zip([*sizes, "end"], accumulate(sizes.values(), initial=0), strict=True))


def adam_kernels(tuning: Tuning, recipe: Recipe) -> list[str]:
    """Their names in `wgsl/optim`."""
    return ["adam", "improve"] if recipe.preconditioned and not tuning.adam_threads else ["adam"]


def adam_values(
    model: Layout,
    tuning: Tuning,
    recipe: Recipe,
    schedule: Schedule,
    partial_rows: int,
    errors_per_batch: int,
) -> dict[str, Any]:
    """What those are made from, but for the sizes of a replay pool."""
    return {
        "model": model,
        "tuning": tuning,
        "recipe": recipe,
        "schedule": schedule,
        "partial_rows": partial_rows,
        "errors_per_batch": errors_per_batch,
        "buckets": BUCKETS,
        "preconditioner": preconditioner,
        "blocks": blocks(model),
        "side": SIDE,
        "slab": _SLAB,
        "first_workgroups": first_workgroups(model, tuning),
        "basis_threads": _BASIS_THREADS,
        "used_columns": sorted({column for block in blocks(model) for column in block.columns}),
        "optimizer_parts": table_parts(model, tuning),
        "no_loss": NO_LOSS,
        "gradient_limit": GRADIENT_LIMIT,
        "epsilon": EPSILON,
    }
