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
_MOST_SUMS = 4  # of units, in a thread that does not hold their inputs
_CACHED_NUMBERS = 2**16  # in a tile that stays in a CPU's second-level cache
# The most weights that a thread of the resident kernel owns. It holds each three times. A GPU's
# thread has about 250 registers. On a CPU the limit is compile time, which grows faster than this.
_OWN_WEIGHTS_ON_GPU, _OWN_WEIGHTS_ON_CPU = 72, 400
# Up to this batch size, one core does a step's work sooner than two dispatches can start.
_FUSED_BATCH = 1024
# In one dispatch. That keeps well within the 65,535 passes of loops that Mesa 22 allows.
_FUSED_STEPS, _FUSED_SAMPLES = 16, 4096


@dataclass(frozen=True)
class Stage:
    """A layer's rows in the tile, and the blocks of its matrix that threads take one at a time."""

    layer: Layer
    input_row: int
    output_row: int
    rows: int
    columns: int
    units_at_once: int  # whose sums a thread holds in the forward pass
    vec4s_at_once: int  # of their inputs, that it loads together
    deltas_at_once: int  # that it loads together in the backward pass

    @property
    def blocks_across(self) -> int:
        return self.layer.columns // self.columns

    @property
    def blocks(self) -> int:
        return self.blocks_across * (self.layer.rows // self.rows)


@dataclass(frozen=True)
class Plan:
    units_per_thread: int  # if the network stays in registers, and otherwise 0
    lanes: int
    stages: tuple[Stage, ...]
    loss_row: int | None  # where each output's loss goes, unless that is its error squared
    tile_rows: int
    samples: int  # that a tile holds
    group_threads: int  # threads that share out the sample groups
    unit_threads: int  # threads that share out a layer's units for one sample group
    chunks: int  # tiles that the batch fills
    workgroups: int
    partial_rows: int
    steps_at_once: int  # above 1 if one workgroup takes whole steps, and that many in a dispatch

    @property
    def resident(self) -> bool:
        return self.units_per_thread > 0

    @property
    def group_size(self) -> int:
        """How many different samples a sample group holds."""
        return 1 if self.resident else 4

    @property
    def butterfly(self) -> list[int]:
        """The distances between threads at which a subgroup adds up a sum."""
        return [2**power for power in range(self.lanes.bit_length() - 1)]

    @property
    def sample_groups(self) -> int:
        """Columns of the tile."""
        return self.samples // 4

    @property
    def tiles_down(self) -> int:
        """In the texture that holds every workgroup's tile, where there is one."""
        return min(self.workgroups, _TEXTURE_SIDE // self.tile_rows)


def make_plan(
    model: Network,
    tuning: Tuning,
    batch_size: int,
    loss_is_delta_squared: bool = True,
) -> Plan:
    heights = [model.layers[0].columns, *(layer.rows for layer in model.layers)]
    tops = list(accumulate(heights, initial=0))
    tile_rows = tops[-1] + (0 if loss_is_delta_squared else model.outputs)
    samples = tuning.samples
    if tuning.scratch_in_textures:
        # Every tile costs a row of partial gradients, and a texture has room for larger ones.
        largest = min(
            tuning.most_samples, _CACHED_NUMBERS // tile_rows, math.isqrt(64 * batch_size)
        )
        while 2 * samples <= largest:
            samples *= 2
    while not tuning.scratch_in_textures and tile_rows * samples // 4 > _WORKGROUP_VEC4S:
        samples //= 2
    group_threads = min(samples // 4 // tuning.sample_groups_per_thread, tuning.threads)
    if units := _units_per_thread(model, tuning):
        group_threads = min(samples, tuning.lanes)
    unit_threads = tuning.threads // group_threads
    stages = tuple(
        Stage(
            layer,
            tops[index],
            tops[index + 1],
            *_block(layer, tuning),
            *_at_once(layer, tuning, unit_threads),
        )
        for index, layer in enumerate(model.layers)
    )
    chunks = math.ceil(batch_size / samples)
    workgroups = chunks if units and tuning.in_textures else min(chunks, tuning.max_workgroups)
    is_fused = units and tuning.shuffles and tuning.wide_texels and not model.trainable
    is_fused = is_fused and batch_size <= _FUSED_BATCH
    return Plan(
        units_per_thread=units,
        lanes=tuning.lanes,
        stages=stages,
        loss_row=None if loss_is_delta_squared else tops[-1],
        tile_rows=tile_rows,
        samples=samples,
        group_threads=group_threads,
        unit_threads=unit_threads,
        chunks=chunks,
        workgroups=1 if is_fused else workgroups,
        partial_rows=chunks if tuning.in_textures else workgroups,
        steps_at_once=min(_FUSED_STEPS, _FUSED_SAMPLES // batch_size) if is_fused else 1,
    )


def _units_per_thread(model: Network, tuning: Tuning) -> int:
    """0 if the network does not fit in a subgroup's registers."""
    most = _OWN_WEIGHTS_ON_CPU if tuning.lanes <= 16 else _OWN_WEIGHTS_ON_GPU
    if not model.hidden or model.outputs > 4 or model.network_size > most * tuning.lanes:
        return 0
    # Eight threads always take four, because tiled.wgsl adds the outputs in the same order as that.
    choices = (4,) if tuning.lanes == 8 else (1, 2, 4)
    widest = max(*model.hidden, model.trainable_features)
    return next((units for units in choices if units * tuning.lanes >= widest), 0)


def _at_once(layer: Layer, tuning: Tuning, unit_threads: int) -> tuple[int, int, int]:
    """Units, vec4s of inputs, and deltas: as many as leave a third of the registers free."""
    units = 1 if tuning.holds_inputs else min(math.ceil(layer.rows / unit_threads), _MOST_SUMS)
    room = tuning.registers * 2 // 3
    # A vec4 of weights for each unit meets four inputs, or one delta, of four samples.
    return (
        units,
        _largest_divisor(layer.columns // 4, room // (16 + 4 * units)),
        _largest_divisor(layer.rows, room // 8),
    )


def _largest_divisor(count: int, most: int) -> int:
    return max(size for size in range(1, most + 1) if count % size == 0)


def _block(layer: Layer, tuning: Tuning) -> tuple[int, int]:
    """The shape with which the busiest thread has the least to do."""

    def cost(block: tuple[int, int]) -> int:
        rows, columns = block
        turns = math.ceil(layer.rows * layer.columns / (rows * columns * tuning.threads))
        return turns * (rows * columns + _LOAD_COST * (rows + columns))

    heights = _divisors(layer.rows) if layer.activation else [layer.rows]
    blocks = [(rows, columns) for rows in heights for columns in _divisors(layer.columns)]
    fitting = (block for block in blocks if math.prod(block) <= tuning.largest_block)
    return min(fitting, key=cost, default=blocks[0])


def _divisors(count: int) -> list[int]:
    return [size for size in range(4, count + 1, 4) if count % size == 0]
