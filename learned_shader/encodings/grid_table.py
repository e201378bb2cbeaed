"""The grids in GPU memory while they train. `wgsl/encodings/grid.wgsl` is the shader side."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

from ..mlp.model import Grid, Model


@dataclass(frozen=True)
class Level:
    grid: Grid
    first_value: int
    first_feature: int


def levels(model: Model) -> list[Level]:
    values = accumulate((grid.values for grid in model.grids), initial=0)
    channels = accumulate((grid.channels for grid in model.grids), initial=0)
    return list(map(Level, model.grids, values, channels))


def table_size(model: Model) -> int:
    """Its numbers are the grids' values as in the flat vector, and then their two moments."""
    return 3 * model.grid_size
