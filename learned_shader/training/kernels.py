"""The training kernels, their scratch memory, and the order in which they run."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import wgpu

from .. import checks, preconditioner, reference
from ..gpu import grid_table
from ..gpu.encoding import shader_encoding
from ..gpu.host_frames import SourceViews
from ..gpu.tables import Table
from ..gpu.templates import bind_group, compute_pipeline, render, uniform_buffer
from ..gpu.textures import FLOAT_FORMATS, as_argument_error
from ..gpu.tuning import Tuning
from ..model import LOG_GAIN, LOG_KNEE
from .options import Options
from .plan import THREADS, make_plan
from .recipes import BUCKETS, RECIPES, bucket_size
from .state import OPTIMIZER_PARTS, DeviceState, Snapshot, check_fit, record_fields, record_parts

_SAMPLES = checks.MAX_BATCH_SIZE  # that one dispatch of the sampler can make
_SAMPLE_COLUMNS = 512


class Call(NamedTuple):
    """What one call of `train` tells the sampler, beside its textures."""

    ts: Sequence[float] = (0.0,) * 4
    jitter: tuple[float, float] = (0.0, 0.0)
    learning_rate: float = 0.0
    bucket: int = 0


def kernel_sources(options: Options, tuning: Tuning) -> dict[str, str]:
    model = options.trained_model
    # The kernels' deltas are half the loss's slope.
    grid_delta_limit = reference.GRID_SLOPE_LIMIT / 2
    blocks = preconditioner.blocks(model)
    values = {
        "model": model,
        "encoding": shader_encoding(model),
        "tuning": tuning,
        "plan": make_plan(model, tuning, options.batch_size, options.loss),
        "recipe": RECIPES[options.recipe],
        "schedule": options.schedule,
        "batch_size": options.batch_size,
        "seed": options.seed,
        "holdout": options.holdout,
        "alpha": options.alpha,
        "threads": THREADS,
        "sample_columns": _SAMPLE_COLUMNS,
        "buckets": BUCKETS,
        "bucket_size": bucket_size(model),
        "record": record_fields(model),
        "parts": record_parts(model),
        "loss": options.loss,
        "relative_floor": reference.RELATIVE_FLOOR,
        "log_knee": LOG_KNEE,
        "log_gain": LOG_GAIN,
        "levels": grid_table.levels(model),
        "grid_epsilon": reference.GRID_EPSILON,
        "grid_delta_limit": grid_delta_limit,
        "grid_scale": 0.99 * 2**31 / (options.batch_size * grid_delta_limit),
        "preconditioner": preconditioner,
        "blocks": blocks,
        "side": preconditioner.SIDE,
        "used_columns": sorted({column for block in blocks for column in block.columns}),
        "optimizer_parts": OPTIMIZER_PARTS,
        "held_out_skips": reference.HELD_OUT_SKIPS,
        "gradient_limit": reference.GRADIENT_LIMIT,
        "epsilon": reference.EPSILON,
    }
    names = ["sample", "gradient", "adam"] + ["grid_adam"] * bool(model.grids)
    return {name: render(f"{name}.wgsl", **values) for name in names}


class Kernels:
    def __init__(self, device: wgpu.GPUDevice, options: Options, tuning: Tuning) -> None:
        self._device = device
        self._model = model = options.trained_model
        self._tuning = tuning
        self._batch_size = options.batch_size
        self._options = options
        self._plan = plan = make_plan(model, tuning, options.batch_size, options.loss)
        in_textures = tuning.in_textures
        check_fit(device, options, in_textures)

        sources = kernel_sources(options, tuning)
        self._pipelines = {name: compute_pipeline(device, code) for name, code in sources.items()}
        self._sample_layout = self._pipelines["sample"].get_bind_group_layout(0)

        sample_rows = record_parts(model) * _SAMPLES // _SAMPLE_COLUMNS
        self._samples = Table(device, _SAMPLE_COLUMNS, sample_rows, in_textures)
        self._partials = Table(device, model.network_size // 4 + 1, plan.partial_rows, in_textures)
        self._tiles: list[wgpu.GPUTextureView] = []
        self._tile_bytes = 0
        if in_textures and not plan.resident:
            across = math.ceil(plan.workgroups / plan.tiles_down)
            width = across * (plan.quads if tuning.wide_texels else plan.samples)
            height = plan.tile_rows * plan.tiles_down
            tiles = device.create_texture(
                size=(width, height, 1), format=tuning.tile_format, usage="STORAGE_BINDING"
            )
            self._tiles.append(tiles.create_view())
            self._tile_bytes = 4 * across * plan.samples * height

        start = Snapshot.starting_from(options.initial_parameters())
        self.load(start)
        self._warm_up()
        self.load(start)

    @property
    def nbytes(self) -> int:
        return self.state.nbytes + self._samples.nbytes + self._partials.nbytes + self._tile_bytes

    def load(self, start: Snapshot) -> None:
        """Continues from `start`, in new memory.

        Writing over the old would run ahead of commands that are recorded but not yet submitted.
        """
        state = DeviceState(self._device, self._options, start, self._tuning.in_textures)
        counters, samples = state.counters, self._samples.resource
        weights, partials = state.weights.resource, self._partials.resource
        gradient = [counters, samples, weights, partials, *self._tiles]
        adam = [counters, state.optimizer.resource, partials, weights, state.published.resource]
        dispatches = [
            ("gradient", gradient, self._plan.workgroups),
            ("adam", adam, len(preconditioner.blocks(self._model))),
        ]
        if grids := state.grids:
            sweeps = self._plan.sweeps
            gradient += [grids.table.resource, grids.sums]
            resources = [counters, grids.table.resource, grids.sums]
            resources += [samples] * any(not sweep.by_texel for sweep in sweeps)
            dispatches.append(("grid_adam", resources, sum(sweep.workgroups for sweep in sweeps)))
        self._step = []
        for name, resources, workgroups in dispatches:
            pipeline = self._pipelines[name]
            group = bind_group(self._device, pipeline.get_bind_group_layout(0), resources)
            self._step.append((pipeline, group, workgroups))
        self.state = state

    def record(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: SourceViews,
        call: Call,
        steps: int,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """One pass: the sampler once for as many steps as fit, then each step's dispatches."""
        longest = _SAMPLES // self._batch_size
        runs = [min(longest, steps - done) for done in range(0, steps, longest)]
        # Made before the pass begins, so that a refused texture leaves the encoder usable.
        sample_groups = {run: self._sample_group(frame, call, run) for run in set(runs)}

        compute = encoder.begin_compute_pass(timestamp_writes=timestamp_writes)
        for run in runs:
            workgroups = math.ceil(run * self._batch_size / THREADS)
            sampling = (self._pipelines["sample"], sample_groups[run], workgroups)
            for pipeline, group, workgroups in (sampling, *self._step * run):
                compute.set_pipeline(pipeline)
                compute.set_bind_group(0, group)
                compute.dispatch_workgroups(workgroups)
        compute.end()

    def _sample_group(self, frame: SourceViews, call: Call, steps: int) -> wgpu.GPUBindGroup:
        floats = (*call.ts, *call.jitter, call.learning_rate)
        integers = (call.bucket, steps * self._batch_size, frame.encode_srgb)
        arguments = uniform_buffer(self._device, struct.pack("7f3I8x", *floats, *integers))
        pool = [self.state.replay_pool.resource] if self.state.replay_pool else []
        resources = [self.state.counters, arguments, self._samples.resource, *pool, *frame.views]
        with as_argument_error("texture"):
            return bind_group(self._device, self._sample_layout, resources)

    def _warm_up(self) -> None:
        """Some drivers compile at the first dispatch. That must not be in the host's frame."""
        encoder = self._device.create_command_encoder()
        textures = self._model.targets + len(self._model.inputs)
        for format in FLOAT_FORMATS:
            frame = self._device.create_texture(
                size=(7, 5, 1), format=format, usage="TEXTURE_BINDING"
            )
            self.record(encoder, SourceViews([frame.create_view()] * textures), Call(), 1)
        self._device.queue.submit([encoder.finish()])
        self.state.progress()
