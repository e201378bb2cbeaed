"""Where the grids lie in GPU memory while they train. `wgsl/grid.wgsl` is the shader side."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..model import Floats, Grid, Model

COLUMNS = 1024  # of the table, which has a vec4 for each texel of each grid in turn


@dataclass(frozen=True)
class Level:
    grid: Grid
    first_texel: int
    first_value: int  # counted from the first grid's
    first_feature: int


def levels(model: Model) -> list[Level]:
    grids = model.grids
    starts = (
        accumulate([getattr(grid, count) for grid in grids], initial=0)
        for count in ("texels", "values", "channels")
    )
    return [Level(*entry) for entry in zip(grids, *starts, strict=False)]


def table_rows(model: Model) -> int:
    return math.ceil(sum(grid.texels for grid in model.grids) / COLUMNS)


def table_values(model: Model, parameters: Floats) -> Floats:
    table = np.zeros((table_rows(model) * COLUMNS, 4), np.float32)
    for level, values in zip(levels(model), model.grid_values(parameters), strict=True):
        texels = table[level.first_texel : level.first_texel + level.grid.texels]
        texels[:, : level.grid.channels] = values.reshape(len(texels), -1)
    return table
