"""The three training kernels, their scratch memory, and the order in which they run."""

from __future__ import annotations

import math
import struct

import wgpu

from .. import checks, reference
from ..gpu.encoding import shader_encoding
from ..gpu.tables import Table
from ..gpu.templates import bind_group, compute_pipeline, render, uniform_buffer
from ..gpu.textures import FLOAT_FORMATS, SourceView, as_argument_error
from ..gpu.tuning import Tuning
from ..model import Model
from .options import Options
from .plan import make_plan
from .recipes import BUCKET_SIZE, BUCKETS, RECIPES, bucket_of
from .state import DeviceState, Snapshot

_THREADS = 64  # of the sampler and of Adam
_SAMPLES = checks.MAX_BATCH_SIZE  # that one dispatch of the sampler can make
_SAMPLE_COLUMNS = 512


def kernel_sources(model: Model, options: Options, tuning: Tuning) -> dict[str, str]:
    values = {
        "model": model,
        "encoding": shader_encoding(model),
        "tuning": tuning,
        "plan": make_plan(model, tuning, options.batch_size),
        "recipe": RECIPES[options.recipe],
        "schedule": options.schedule,
        "batch_size": options.batch_size,
        "seed": options.seed,
        "holdout": options.holdout,
        "alpha": options.alpha,
        "threads": _THREADS,
        "sample_columns": _SAMPLE_COLUMNS,
        "buckets": BUCKETS,
        "bucket_size": BUCKET_SIZE,
        "held_out_skips": reference.HELD_OUT_SKIPS,
        "gradient_limit": reference.GRADIENT_LIMIT,
        "epsilon": reference.EPSILON,
    }
    return {name: render(f"{name}.wgsl", **values) for name in ("sample", "gradient", "adam")}


class Kernels:
    def __init__(
        self, device: wgpu.GPUDevice, model: Model, options: Options, tuning: Tuning
    ) -> None:
        self._device = device
        self._model = model
        self._tuning = tuning
        self._batch_size = options.batch_size
        self._replay = RECIPES[options.recipe].replay
        plan = make_plan(model, tuning, options.batch_size)
        self._workgroups = plan.workgroups

        sources = kernel_sources(model, options, tuning)
        self._sample = compute_pipeline(device, sources["sample"])
        self._gradient = compute_pipeline(device, sources["gradient"])
        self._adam = compute_pipeline(device, sources["adam"])
        self._sample_layout = self._sample.get_bind_group_layout(0)

        in_textures = tuning.in_textures
        self._samples = Table(device, _SAMPLE_COLUMNS, 2 * _SAMPLES // _SAMPLE_COLUMNS, in_textures)
        self._partials = Table(device, model.size // 4 + 1, plan.workgroups, in_textures)
        self._tiles: list[wgpu.GPUTextureView] = []
        self._tile_bytes = 0
        if in_textures:
            width = plan.quads if tuning.wide_texels else tuning.samples
            height = plan.tile_rows * plan.workgroups
            tiles = device.create_texture(
                size=(width, height, 1), format=tuning.tile_format, usage="STORAGE_BINDING"
            )
            self._tiles.append(tiles.create_view())
            self._tile_bytes = 4 * tuning.samples * height

        start = Snapshot.starting_from(model.initial_parameters(options.seed))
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
        device = self._device
        state = DeviceState(device, self._model, start, self._replay, self._tuning.in_textures)
        weights, partials = state.weights.resource, self._partials.resource
        self._gradient_group = bind_group(
            device,
            self._gradient.get_bind_group_layout(0),
            [state.counters, self._samples.resource, weights, partials, *self._tiles],
        )
        self._adam_group = bind_group(
            device,
            self._adam.get_bind_group_layout(0),
            [state.counters, state.optimizer, partials, weights, state.published.resource],
        )
        self.state = state

    def record(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: SourceView,
        t: float,
        steps: int,
        learning_rate: float,
        jitter: tuple[float, float] = (0.0, 0.0),
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """One pass: the sampler once for as many steps as fit, then two dispatches a step."""
        longest = _SAMPLES // self._batch_size
        runs = [min(longest, steps - done) for done in range(0, steps, longest)]
        # Made before the pass begins, so that a refused texture leaves the encoder usable.
        sample_groups = {
            run: self._sample_group(frame, t, run, learning_rate, jitter) for run in set(runs)
        }
        adam_workgroups = math.ceil(self._partials.columns / _THREADS)

        compute = encoder.begin_compute_pass(timestamp_writes=timestamp_writes)
        for run in runs:
            compute.set_pipeline(self._sample)
            compute.set_bind_group(0, sample_groups[run])
            compute.dispatch_workgroups(math.ceil(run * self._batch_size / _THREADS))
            for _ in range(run):
                compute.set_pipeline(self._gradient)
                compute.set_bind_group(0, self._gradient_group)
                compute.dispatch_workgroups(self._workgroups)
                compute.set_pipeline(self._adam)
                compute.set_bind_group(0, self._adam_group)
                compute.dispatch_workgroups(adam_workgroups)
        compute.end()

    def _sample_group(
        self,
        frame: SourceView,
        t: float,
        steps: int,
        learning_rate: float,
        jitter: tuple[float, float],
    ) -> wgpu.GPUBindGroup:
        count = steps * self._batch_size
        call = struct.pack(
            "4f3I4x", *jitter, t, learning_rate, bucket_of(t), count, frame.encode_srgb
        )
        resources = [
            self.state.counters,
            uniform_buffer(self._device, call),
            frame.view,
            self._samples.resource,
        ]
        if self.state.replay_pool:
            resources.append(self.state.replay_pool)
        with as_argument_error("texture"):
            return bind_group(self._device, self._sample_layout, resources)

    def _warm_up(self) -> None:
        """Some drivers compile at the first dispatch. That must not be in the host's frame."""
        encoder = self._device.create_command_encoder()
        for format in FLOAT_FORMATS:
            frame = self._device.create_texture(
                size=(7, 5, 1), format=format, usage="TEXTURE_BINDING"
            )
            self.record(encoder, SourceView(frame.create_view()), 0.0, 1, 0.0)
        self._device.queue.submit([encoder.finish()])
        self.state.progress()
