"""Fits a model and a batch onto the kernels' threads and tile."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate

from ..gpu.tuning import Tuning
from .model import Layer, Network

THREADS = 64  # of the sampler and the encodings' Adam
# WebGPU's default limits.
_WORKGROUP_VEC4S = 16384 // 16
_TEXTURE_SIDE = 8192
# What a load from the tile costs, in multiply-adds.
_LOAD_COST = 8
_CACHED_NUMBERS = 2**16  # in a tile that stays in a CPU's second-level cache
# Eight threads own four units each. Compile time grows faster than the weights they hold.
_RESIDENT_WIDTH, _RESIDENT_SIZE = 32, 3200


@dataclass(frozen=True)
class Stage:
    """A layer's rows in the tile, and the blocks of its matrix that threads take one at a time."""

    layer: Layer
    input_row: int
    output_row: int
    rows: int
    columns: int

    @property
    def blocks_across(self) -> int:
        return self.layer.columns // self.columns

    @property
    def blocks(self) -> int:
        return self.blocks_across * (self.layer.rows // self.rows)


@dataclass(frozen=True)
class Plan:
    resident: bool  # the network stays in registers, and there is no tile
    stages: tuple[Stage, ...]
    loss_row: int | None  # where each output's loss goes, unless that is its error squared
    tile_rows: int
    samples: int  # that a tile holds
    group_threads: int  # threads that share out the sample groups
    unit_threads: int  # threads that share out a layer's units for one sample group
    chunks: int  # tiles that the batch fills
    workgroups: int
    partial_rows: int

    @property
    def sample_groups(self) -> int:
        """Columns of the tile."""
        return self.samples // 4

    @property
    def tiles_down(self) -> int:
        """In the texture that holds every workgroup's tile, where there is one."""
        return min(self.workgroups, _TEXTURE_SIDE // self.tile_rows)


def make_plan(model: Network, tuning: Tuning, batch_size: int, loss: str = "l2") -> Plan:
    heights = [model.layers[0].columns, *(layer.rows for layer in model.layers)]
    tops = list(accumulate(heights, initial=0))
    stages = tuple(
        Stage(layer, tops[index], tops[index + 1], *_block(layer, tuning))
        for index, layer in enumerate(model.layers)
    )
    tile_rows = tops[-1] + model.outputs * (loss != "l2")
    samples = tuning.samples
    if tuning.in_textures:
        # Every tile costs a row of partial gradients, and a texture has room for larger ones.
        largest = min(
            tuning.most_samples, _CACHED_NUMBERS // tile_rows, math.isqrt(64 * batch_size)
        )
        while 2 * samples <= largest:
            samples *= 2
    while not tuning.in_textures and tile_rows * samples // 4 > _WORKGROUP_VEC4S:
        samples //= 2
    group_threads = min(samples // 4 // tuning.sample_groups_per_thread, tuning.threads)
    chunks = math.ceil(batch_size / samples)
    resident = tuning.shuffles and _fits_in_registers(model)
    workgroups = chunks if resident else min(chunks, tuning.max_workgroups)
    return Plan(
        resident=resident,
        stages=stages,
        loss_row=None if loss == "l2" else tops[-1],
        tile_rows=tile_rows,
        samples=samples,
        group_threads=group_threads,
        unit_threads=tuning.threads // group_threads,
        chunks=chunks,
        workgroups=workgroups,
        partial_rows=chunks if tuning.in_textures else workgroups,
    )


def _fits_in_registers(model: Network) -> bool:
    is_small = max(model.hidden) <= _RESIDENT_WIDTH and model.network_size <= _RESIDENT_SIZE
    return is_small and model.outputs <= 4 and not model.trainable


def _block(layer: Layer, tuning: Tuning) -> tuple[int, int]:
    """The shape with which the busiest thread has the least to do."""

    def cost(block: tuple[int, int]) -> int:
        rows, columns = block
        turns = math.ceil(layer.rows * layer.columns / (rows * columns * tuning.threads))
        return turns * (rows * columns + _LOAD_COST * (rows + columns))

    heights = _divisors(layer.rows) if layer.activation else [layer.rows]
    blocks = [(rows, columns) for rows in heights for columns in _divisors(layer.columns)]
    return min((block for block in blocks if math.prod(block) <= tuning.largest_block), key=cost)


def _divisors(count: int) -> list[int]:
    return [size for size in range(4, count + 1, 4) if count % size == 0]
