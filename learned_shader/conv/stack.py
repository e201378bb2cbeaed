"""A chain of layers on a device, for inputs of one shape: its tensors, and its two passes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..gpu.recording import Dispatch
from ..gpu.storage import StorageArray
from ..gpu.templates import compute_pipeline, render
from ..gpu.tuning import Tuning
from ..optim.recipes import BUCKETS
from .chain import IDENTITY, Chain, Convolution, Placed, Shape
from .tiles import gather_tile, product_tile, sample_groups

# WebGPU's default limits.
_MOST_VEC4S = 2**23  # in a buffer that a kernel binds
_LONGEST_SIDE = 8192  # of a texture
_MOST_WORKGROUPS, _MOST_THREADS = 65_535, 256
# Mesa 22 ends a thread's loops after 65,535 passes in all, and a thread has at most two of these.
_LONGEST_LOOP = 30_000


@dataclass(frozen=True)
class Slices:
    """How the pixels are dealt among the rows of partial gradients."""

    per_sample: bool
    shares: int  # the rows of each sample, or of them all
    count: int
    sample_groups: int  # that a row takes pixels from


class Stack:
    def __init__(self, device: wgpu.GPUDevice, chain: Chain, shape: Shape, tuning: Tuning) -> None:
        self.device, self.chain, self.tuning = device, chain, tuning
        self.shapes = chain.shapes(shape)
        for each in self.shapes:
            _check_fit(f"A tensor of shape {list(each)}", sample_groups(each) * math.prod(each[1:]))
        self.activations = [IDENTITY, *(each.activation for each in chain.operations)]
        self.partial_columns = chain.size // 4 + 1
        sides = [side for each in self.shapes for side in _table_size(each)]
        sides += [self.partial_columns, self.slices(per_sample=True).count]
        if max(sides) > _LONGEST_SIDE:
            self.tuning = replace(tuning, in_textures=False)
        self.in_textures = self.tuning.in_textures
        self.values = [self.table(each) for each in self.shapes]  # before their activations
        self._pipelines: dict[str, wgpu.GPUComputePipeline] = {}

    def table(self, shape: Shape) -> StorageArray:
        return StorageArray(self.device, *_table_size(shape), self.in_textures)

    def slices(self, per_sample: bool) -> Slices:
        first = self.shapes[0]
        scope = 1 if per_sample else sample_groups(first)
        shares = math.ceil(scope * max(math.prod(each[1:]) for each in self.shapes) / _LONGEST_LOOP)
        if per_sample:
            return Slices(True, shares, shares * first.samples, scope)
        usual = min(2 * self.tuning.threads, _MOST_VEC4S // self.partial_columns)
        shares = max(usual, shares)
        return Slices(False, shares, shares, scope)

    def steps(self) -> list[tuple[int, Placed | None]]:
        """Each operation's number, with its parameters' place unless it is a pooling."""
        layers, operations = iter(self.chain.layers), enumerate(self.chain.operations)
        return [(at, next(layers) if isinstance(o, Convolution) else None) for at, o in operations]

    def forward(self, weights: StorageArray) -> list[Dispatch]:
        dispatches = []
        for at, layer in self.steps():
            tables, shape = self.values[at : at + 2], self.shapes[at]
            if layer:
                dispatches.append(self.convolve(at, layer, False, [weights, *tables]))
                continue
            needed = math.ceil(shape.height * shape.width / _LONGEST_LOOP)
            threads = max(self.tuning.threads, _power_of_two(needed))
            counts = (sample_groups(shape), shape.channels)
            dispatches.append(self.dispatch("pool", at, tables, counts, threads=threads))
        return dispatches

    def activate(self, result: StorageArray) -> Dispatch:
        """Writes the chain's output."""
        return self.elementwise(-1, [result, self.values[-1]], unpools=False)

    def convolve(
        self, at: int, layer: Placed, backward: bool, tables: Sequence[StorageArray]
    ) -> Dispatch:
        source, result = self.shapes[at : at + 2][:: -1 if backward else 1]
        tile = gather_tile(layer, backward, source, result, self.tuning)
        threads, across = self.workgroups(tile.items)
        counts = (across, layer.operation.groups * tile.blocks)
        return self.dispatch("convolve", at, tables, counts, tile=tile, threads=threads)

    def elementwise(self, at: int, tables: Sequence[StorageArray], unpools: bool) -> Dispatch:
        shape = self.shapes[at]
        items = sample_groups(shape) * shape.height * shape.width
        threads, across = self.workgroups(items)
        values = {"threads": threads, "items": items, "unpools": unpools}
        return self.dispatch("elementwise", at, tables, (across, shape.channels), **values)

    def workgroups(self, items: int) -> tuple[int, int]:
        """Their size and their count."""
        threads = max(self.tuning.threads, _power_of_two(math.ceil(items / _MOST_WORKGROUPS)))
        return threads, math.ceil(items / threads)

    def dispatch(
        self, kernel: str, at: int, bound: Sequence[Any], counts: Sequence[int], **values: Any
    ) -> Dispatch:
        return self.bound(self.pipeline(kernel, at, **values), bound, counts)

    def pipeline(self, kernel: str, at: int, **values: Any) -> wgpu.GPUComputePipeline:
        """`at` is the tensor whose shape and activation the kernel is made for."""
        code = render(
            f"conv/{kernel}.wgsl",
            shape=self.shapes[at],
            before=self.activations[at],
            in_textures=self.in_textures,
            partial_columns=self.partial_columns,
            **values,
        )
        if code not in self._pipelines:
            self._pipelines[code] = compute_pipeline(self.device, code, kernel)
        return self._pipelines[code]

    def bound(
        self, pipeline: wgpu.GPUComputePipeline, bound: Sequence[Any], counts: Sequence[int]
    ) -> Dispatch:
        resources = [item.resource if isinstance(item, StorageArray) else item for item in bound]
        return Dispatch.of(self.device, pipeline, resources, *counts)


class Backward:
    """From `wanted` to the partial gradients. It reads what the stack's forward pass has kept."""

    def __init__(
        self, stack: Stack, loss: str, input_gradient: bool = False, per_sample: bool = False
    ) -> None:
        """`loss` is "l2", "cross-entropy", or "given" if `wanted` is the output's gradient."""
        self._stack, self._loss = stack, loss
        self.slices = slices = stack.slices(per_sample)
        what = "A gradient for each sample" if per_sample else "Summing the weights' gradients"
        _check_fit(what, stack.partial_columns * slices.count)
        self.partials = StorageArray(
            stack.device, stack.partial_columns, slices.count, stack.in_textures
        )
        self.wanted = stack.table(stack.shapes[-1])
        # Nothing before the first parameters needs a gradient, unless the caller does.
        first = next((at + 1 for at, layer in stack.steps() if layer), len(stack.shapes) - 1)
        wanted = range(0 if input_gradient else first, len(stack.shapes))
        self.deltas = {at: stack.table(stack.shapes[at]) for at in wanted}

    @property
    def nbytes(self) -> int:
        held = (*self._stack.values, *self.deltas.values(), self.wanted, self.partials)
        return sum(table.nbytes for table in held)

    def dispatches(
        self, weights: StorageArray, counters: wgpu.GPUBuffer | None = None
    ) -> list[Dispatch]:
        """With Adam's `counters`, these are part of a step."""
        stack, last = self._stack, len(self._stack.shapes) - 1
        threads, across = stack.workgroups(self.slices.count)
        bound = [stack.values[last], self.wanted, self.deltas[last], self.partials]
        start = stack.dispatch(
            "loss",
            last,
            [*bound, *([counters] if counters else [])],
            [across],
            loss=self._loss,
            is_step=bool(counters),
            buckets=BUCKETS,
            rows=self.wanted.rows,
            slices=self.slices,
            threads=threads,
        )
        dispatches = [start]
        for at, layer in reversed(stack.steps()):
            if layer:
                dispatches.append(self._weight_gradient(at, layer))
            if at not in self.deltas:
                break
            above, own = self.deltas[at + 1], self.deltas[at]
            kept = [stack.values[at]] if stack.activations[at] != IDENTITY else []
            dispatches.append(
                stack.convolve(at, layer, True, [weights, above, own, *kept])
                if layer
                else stack.elementwise(at, [own, above, *kept], unpools=True)
            )
        return dispatches

    def sums(self) -> Floats:
        """The flat gradient and then four parts of the loss; a row for each sample, or just one."""
        rows = self.partials.read().reshape(-1, self.slices.shares, 4 * self._stack.partial_columns)
        # One after another, as Adam adds them.
        return np.cumsum(rows, 1)[:, -1]

    def _weight_gradient(self, at: int, layer: Placed) -> Dispatch:
        stack = self._stack
        tile = product_tile(layer, stack.shapes[at], stack.shapes[at + 1], stack.tuning)
        threads, across = stack.workgroups(self.slices.count)
        down = min(tile.threads, _MOST_WORKGROUPS)
        return stack.dispatch(
            "weight_gradient",
            at,
            [stack.values[at], self.deltas[at + 1], self.partials],
            (across, down, math.ceil(tile.threads / down)),
            tile=tile,
            slices=self.slices,
            threads=threads,
            down=down,
        )


def packed(values: Floats, filler: float = 0.0) -> Floats:
    """From [N, C, H, W] to a tensor's layout. `filler` goes in the lanes past the last sample."""
    spare = ((0, -len(values) % 4), (0, 0), (0, 0), (0, 0))
    whole = np.pad(values, spare, constant_values=filler)
    return whole.reshape(-1, 4, *values.shape[1:]).transpose(0, 3, 2, 4, 1)


def unpacked(table: StorageArray, shape: Shape) -> Floats:
    vec4s = table.read().reshape(-1, shape.height, shape.channels, shape.width, 4)
    values = vec4s.transpose(0, 4, 2, 1, 3).reshape(-1, *shape[1:])
    return np.ascontiguousarray(values[: shape.samples])


def _table_size(shape: Shape) -> tuple[int, int]:
    return shape.channels * shape.width, sample_groups(shape) * shape.height


def _power_of_two(least: int) -> int:
    return min(1 << (least - 1).bit_length(), _MOST_THREADS)


def _check_fit(what: str, vec4_count: int) -> None:
    if vec4_count > _MOST_VEC4S:
        raise ArgumentError(
            f"{what} takes {math.ceil(vec4_count / 2**16):,} MiB, and the most is "
            f"{_MOST_VEC4S // 2**16}. Use fewer samples or smaller pictures."
        )
