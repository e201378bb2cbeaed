"""What one thread of a convolution's kernels holds in registers, and so how many loads it saves."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ..gpu.tuning import Tuning
from .chain import Convolution, Placed, Shape

_LOAD_COST = 4  # of a vec4, in multiply-adds of one
_CARRY_COST = 2  # of a sum, from one pass of a loop to the next
_LONGEST_RUN = 8
_MOST_CHANNELS = 16
_MOST_STATEMENTS = 256  # in a loop's body; compile time grows faster than its length


@dataclass(frozen=True)
class GatherTile:
    """A run of pixels in some output channels, for `wgsl/conv/convolve.wgsl`.

    A convolution's input gradient is the transposed convolution with the same weights, and the
    other way round. So one kernel serves both passes of both kinds.
    """

    layer: Placed
    backward: bool
    source: Shape
    result: Shape
    run: int
    channels: int
    rows_at_once: int

    @property
    def operation(self) -> Convolution:
        return self.layer.operation

    @property
    def spreads(self) -> bool:
        """Whether the result is on the finer of the two grids."""
        return self.operation.transposed != self.backward

    @property
    def sources(self) -> int:
        """The source's channels in one group of a grouped convolution."""
        return self.source.channels // self.operation.groups

    @property
    def results(self) -> int:
        return self.result.channels // self.operation.groups

    @property
    def kernel_steps(self) -> tuple[int, int]:
        """From one kernel to the next result channel's, and to the next source channel's."""
        return (1, self.results) if self.backward else (self.sources, 1)

    @property
    def rows(self) -> int:
        """How many rows of a kernel can reach one pixel of the result."""
        operation = self.operation
        return math.ceil(operation.kernel[0] / (operation.stride[0] if self.spreads else 1))

    @property
    def advance(self) -> int:
        """How far a run moves the source."""
        stride = self.operation.stride[1]
        return self.run // stride if self.spreads else self.run * stride

    @cached_property
    def taps(self) -> list[tuple[int, int, int, int]]:
        """The multiply-adds for one row of a kernel. Each is a pixel of the run, the source's
        column that it meets, and the vec4 and the component that hold the weight between them."""
        stride, padding = self.operation.stride[1], self.operation.padding[1]
        pairs = [(x, k) for x in range(self.run) for k in range(self.operation.kernel[1])]
        if self.spreads:
            places = [(x, k, *divmod(x + padding - k, stride)) for x, k in pairs]
            return [(x, at, *divmod(k, 4)) for x, k, at, remainder in places if not remainder]
        return [(x, x * stride + k - padding, *divmod(k, 4)) for x, k in pairs]

    @property
    def offsets(self) -> list[int]:
        """The source's columns that a run meets. With padding, the first are negative."""
        return sorted({at for _, at, _, _ in self.taps})

    @property
    def is_padded(self) -> bool:
        """Whether a result can need a pixel that the source lacks."""
        return self.spreads or any(self.operation.padding) or any(self.operation.output_padding)

    @property
    def runs(self) -> int:
        return math.ceil(self.result.width / self.run)

    @property
    def blocks(self) -> int:
        """How many blocks of `channels` cover one group of the result's channels."""
        return math.ceil(self.results / self.channels)

    @property
    def items(self) -> int:
        return sample_groups(self.result) * self.result.height * self.runs

    @property
    def loads(self) -> int:
        return self.rows_at_once * (len(self.offsets) + self.channels * self.layer.vec4_count)

    @property
    def cost(self) -> float:
        one_pass = (
            _LOAD_COST * self.loads + self.statements + _CARRY_COST * self.run * self.channels
        )
        return self.runs * self.blocks * one_pass / self.rows_at_once

    @property
    def statements(self) -> int:
        return self.channels * self.rows_at_once * len(self.taps)


@dataclass(frozen=True)
class ProductTile:
    """Some kernels' gradients, for `wgsl/conv/weight_gradient.wgsl`.

    Each is a sum of products of two tensors: a coarse one, and a fine one that the stride skips
    through. A convolution's input is the fine one, and a transposed convolution's the coarse one.
    """

    layer: Placed
    coarse: Shape
    fine: Shape
    run: int  # coarse pixels that are taken together
    channels: int  # coarse ones
    rows: int  # of each kernel

    @property
    def operation(self) -> Convolution:
        return self.layer.operation

    @property
    def coarse_channels(self) -> int:
        """The coarse channels in one group of a grouped convolution."""
        return self.coarse.channels // self.operation.groups

    @property
    def fine_channels(self) -> int:
        return self.fine.channels // self.operation.groups

    @property
    def taps(self) -> list[tuple[int, int, int]]:
        """The products for one row of a kernel. Each is a column of the kernel, a coarse pixel of
        the run, and the fine column that it meets."""
        columns, stride = range(self.operation.kernel[1]), self.operation.stride[1]
        return [(k, x, x * stride + k) for k in columns for x in range(self.run)]

    @property
    def offsets(self) -> list[int]:
        """The fine columns that a run meets, from the first."""
        return sorted({at for _, _, at in self.taps})

    @property
    def blocks(self) -> int:
        """How many blocks of `channels` cover one group of coarse channels."""
        return math.ceil(self.coarse_channels / self.channels)

    @property
    def threads(self) -> int:
        """How many threads work on one slice of the pixels."""
        return self.fine.channels * self.blocks * (self.operation.kernel[0] // self.rows)

    @property
    def sums(self) -> int:
        return self.channels * self.rows * self.operation.kernel[1]

    @property
    def loads(self) -> int:
        return self.channels * self.run + self.rows * len(self.offsets)

    @property
    def cost(self) -> float:
        return self.threads / self.run * (_LOAD_COST * self.loads + self.sums * self.run)


def sample_groups(shape: Shape) -> int:
    """A sample group is four samples, one in each component of a vec4."""
    return math.ceil(shape.samples / 4)


def gather_tile(
    layer: Placed, backward: bool, source: Shape, result: Shape, tuning: Tuning
) -> GatherTile:
    """The cheapest tile that fits in a thread's registers, or else the smallest."""
    operation = layer.operation
    # Where the result is the finer one, runs must all start at the same phase of the stride.
    spreads = operation.transposed != backward
    step = operation.stride[1] if spreads else 1
    tiles = [
        GatherTile(layer, backward, source, result, run, channels, rows)
        for run in range(step, max(step, _LONGEST_RUN) + 1, step)
        for channels in range(1, _MOST_CHANNELS + 1)
        for rows in (1, math.ceil(operation.kernel[0] / (operation.stride[0] if spreads else 1)))
    ]
    fitting = (
        tile
        for tile in tiles
        if 4 * tile.run * tile.channels <= tuning.largest_block
        and 4 * (tile.run * tile.channels + tile.loads) <= tuning.registers
        and tile.statements <= _MOST_STATEMENTS
    )
    return min(fitting, key=lambda tile: tile.cost, default=tiles[0])


def product_tile(layer: Placed, given: Shape, output: Shape, tuning: Tuning) -> ProductTile:
    coarse, fine = (given, output) if layer.operation.transposed else (output, given)
    tiles = [
        ProductTile(layer, coarse, fine, run, channels, rows)
        for run in range(1, _LONGEST_RUN + 1)
        if coarse.width % run == 0
        for channels in range(1, _MOST_CHANNELS + 1)
        for rows in (1, layer.operation.kernel[0])
    ]
    fitting = (
        tile
        for tile in tiles
        if tile.sums <= tuning.largest_block
        and tile.sums + 4 * tile.loads <= tuning.registers
        and tile.sums * tile.run <= _MOST_STATEMENTS
    )
    return min(fitting, key=lambda tile: tile.cost, default=tiles[0])
