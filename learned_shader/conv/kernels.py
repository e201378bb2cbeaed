"""A filter's training kernels, their memory, and the order in which they run."""

from __future__ import annotations

import struct
from collections.abc import Sequence

import wgpu

from ..checkpoint.snapshot import Snapshot
from ..codegen.languages import WGSL
from ..gpu.recording import Arguments, Dispatch, due, record_pass, run_in_turn
from ..gpu.textures import as_argument_error, stand_in
from ..gpu.tuning import Tuning
from ..optim.optimizer import Optimizer
from ..optim.recipes import BUCKETS
from .chain import Shape
from .model import LUMA
from .options import PATCH, RECIPE, FilterOptions
from .stack import Backward, Stack
from .steps import adam_pipelines, step_dispatches
from .tiles import sample_groups

_CALL = struct.Struct("fI8x")  # as in wgsl/conv/patches.wgsl


class FilterKernels:
    def __init__(
        self, device: wgpu.GPUDevice, options: FilterOptions, tuning: Tuning, formats: Sequence[str]
    ) -> None:
        self._device, self._options = device, options
        side = PATCH + 2 * options.model.reach
        shape = Shape(options.batch_size, options.model.convolutions[0].inputs, side, side)
        self._stack = stack = Stack(device, options.model, shape, tuning)
        self._backward = Backward(stack, "l2")
        self._adam = adam_pipelines(stack, self._backward, RECIPE, options.schedule)
        self._arguments = Arguments(device, _CALL.size)
        threads, across = stack.workgroups(side**2)
        self._sampler_counts = (across, sample_groups(shape))
        self._sampler = stack.pipeline(
            "patches",
            0,
            model=options.model,
            options=options,
            given=shape,
            output=stack.shapes[-1],
            colors=options.model.signature.picture,
            luma=LUMA,
            language=WGSL,
            buckets=BUCKETS,
            threads=threads,
        )
        start = Snapshot.starting_from(options.initial_parameters())
        self.load(start)
        self._warm_up(formats)
        self.load(start)

    @property
    def nbytes(self) -> int:
        return self.state.nbytes + self._backward.nbytes + self._arguments.nbytes

    def load(self, start: Snapshot) -> None:
        """In new memory: writing over the old would run ahead of commands not yet submitted."""
        stack, is_averaged = self._stack, bool(self._options.schedule.averaging)
        self.state = Optimizer(self._device, stack.chain, start, stack.tuning, is_averaged)
        self._step = step_dispatches(stack, self._backward, self.state, self._adam)

    def sampler(self, views: Sequence[wgpu.GPUTextureView]) -> Dispatch:
        """For the host's input and target."""
        tables = (self._stack.values[0], self._backward.wanted)
        bound = [self.state.counters, self._arguments.buffer, *tables, *views]
        with as_argument_error("the input or the target"):
            return self._stack.bound(self._sampler, bound, self._sampler_counts)

    def record(
        self,
        encoder: wgpu.GPUCommandEncoder,
        sampler: Dispatch,
        encode_srgb: int,
        learning_rate: float,
        steps: range,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        self._arguments.record(encoder, _CALL.pack(learning_rate, encode_srgb))
        dispatches = (each for step in steps for each in (sampler, *due(self._step, step)))
        record_pass(encoder, dispatches, timestamp_writes)

    def _warm_up(self, formats: Sequence[str]) -> None:
        """Some drivers compile at the first dispatch. That must not be in the host's frame."""
        views = (stand_in(self._device, format).create_view() for format in formats)
        samplers = [self.sampler([view, view]) for view in views]
        run_in_turn(self._device, [*samplers, *(each.dispatch for each in self._step)])
