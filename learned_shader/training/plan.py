"""Fits a model and a batch onto the gradient kernel's threads and tile."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate

from ..gpu.tuning import Tuning
from ..model import Layer, Model


@dataclass(frozen=True)
class Stage:
    """A layer's rows in the tile, and the block of its matrix that one thread owns."""

    layer: Layer
    input_row: int
    output_row: int
    rows: int
    columns: int

    @property
    def blocks_across(self) -> int:
        return self.layer.inputs // self.columns

    @property
    def threads(self) -> int:
        return self.blocks_across * (self.layer.outputs // self.rows)


@dataclass(frozen=True)
class Plan:
    stages: tuple[Stage, ...]
    tile_rows: int
    quads: int  # columns of the tile
    quad_threads: int  # threads that share out the quads
    unit_threads: int  # threads that share out a layer's units for one quad
    chunks: int  # tiles that the batch fills
    workgroups: int


def make_plan(model: Model, tuning: Tuning, batch_size: int) -> Plan:
    tops = list(accumulate(model.shape, initial=0))
    stages = tuple(
        Stage(layer, tops[index], tops[index + 1], *_block(layer, tuning.threads))
        for index, layer in enumerate(model.layers)
    )
    quads = tuning.samples // 4
    quad_threads = quads // tuning.quads_per_thread
    chunks = math.ceil(batch_size / tuning.samples)
    return Plan(
        stages=stages,
        tile_rows=tops[-1],
        quads=quads,
        quad_threads=quad_threads,
        unit_threads=tuning.threads // quad_threads,
        chunks=chunks,
        workgroups=min(chunks, tuning.max_workgroups),
    )


def _block(layer: Layer, threads: int) -> tuple[int, int]:
    """The smallest block that covers the matrix with `threads`, and of those the squarest."""
    heights = _divisors(layer.outputs) if layer.relu else [layer.outputs]
    fitting = [
        (rows, columns)
        for rows in heights
        for columns in _divisors(layer.inputs)
        if layer.inputs * layer.outputs <= rows * columns * threads
    ]
    return min(fitting, key=lambda block: (block[0] * block[1], block[0] + block[1]))


def _divisors(count: int) -> list[int]:
    return [size for size in range(4, count + 1, 4) if count % size == 0]
