"""The training kernels, their scratch memory, and the order in which they run."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import wgpu

from ..base import checks
from ..checkpoint.snapshot import Snapshot
from ..codegen.expressions import sine
from ..encodings.encoding import EPSILON, SLOPE_LIMIT, fixed_code
from ..encodings.sweeps import first_workgroups
from ..gpu.recording import Arguments, Dispatch, Repeated, WhileAlive, due, record_pass, run_in_turn
from ..gpu.storage import StorageArray
from ..gpu.templates import compute_pipeline, render
from ..gpu.textures import as_argument_error, stand_in
from ..gpu.tuning import Tuning
from ..optim.kernels import adam_kernels, adam_values
from ..optim.lightness import TOE
from ..sampling.host_frames import Inputs, Textures, identity, source_views
from ..sampling.lattice import WHOLE, Lattice
from . import reference, steering
from .model import LOG_GAIN, LOG_KNEE
from .options import Options
from .plan import THREADS, Plan, make_plan
from .replay import bucket_size, kept_per_step, least_pool, record_fields, record_parts
from .state import DeviceState, check_fit

_SAMPLES = checks.MAX_BATCH_SIZE  # that one dispatch of the sampler can make
_SAMPLE_COLUMNS = 512


class Call(NamedTuple):
    """What one call of `train` tells the sampler, beside its textures."""

    ts: Sequence[float] = ()  # zeros, if there are none
    jitter: tuple[float, float] = (0.0, 0.0)
    learning_rate: float = 0.0
    bucket: int = 0
    lattice: Lattice = WHOLE


class Frame(NamedTuple):
    """The host's textures, as the kernels that read them bind them."""

    search: list[Dispatch]  # for a valid pixel, where there is a replay pool to protect
    group: wgpu.GPUBindGroup  # the sampler's
    encode_srgb: int


def _plan_for(options: Options, tuning: Tuning) -> Plan:
    model = options.model.in_training
    is_plain = options.kernel_loss.is_squared_error and options.candidates == 1
    return make_plan(model, tuning, options.batch_size, is_plain)


def kernel_sources(options: Options, tuning: Tuning) -> dict[str, str]:
    model = options.model.in_training
    plan = _plan_for(options, tuning)
    recipe, errors = options.method, options.batch_size * model.outputs
    values = adam_values(model, tuning, recipe, options.schedule, plan.partial_rows, errors) | {
        "fixed": fixed_code(model.encodings, model.signature),
        "plan": plan,
        "sine": sine,
        "batch_size": options.batch_size,
        "seed": options.seed,
        "candidates": options.candidates,
        "holdout": options.holdout,
        "alpha": options.alpha,
        "threads": THREADS,
        "sample_columns": _SAMPLE_COLUMNS,
        "bucket_size": bucket_size(model),
        "kept": kept_per_step(model, options.batch_size),
        "least_pool": least_pool(model),
        "record": record_fields(model),
        "parts": record_parts(model),
        "loss": options.kernel_loss,
        "toe": TOE,
        "log_knee": LOG_KNEE,
        "log_gain": LOG_GAIN,
        "encoding_epsilon": EPSILON,
        "delta_limit": SLOPE_LIMIT / 2,  # The kernels' deltas are half the loss's slope.
        "fixed_point_scale": 2 / (errors * options.gradient_unit),
        "gradient_unit": options.gradient_unit,
        "held_out_skips": reference.HELD_OUT_SKIPS,
    }
    files: dict[str, str] = {}
    if model.is_compressed:
        values |= steering.steering_values(model, options.schedule)
        files |= {"survey": "mlp", "steer": "mlp"}
    if plan.steps_at_once > 1:
        files |= {"steps": "mlp"}
    else:
        files |= {"gradient": "mlp"} | dict.fromkeys(adam_kernels(tuning, recipe), "optim")
    files |= {"find_valid": "mlp"} if recipe.replay else {}
    sources = {"sample": render(f"mlp/{model.signature.domain.sampler}.wgsl", **values)}
    sources |= {name: render(f"{folder}/{name}.wgsl", **values) for name, folder in files.items()}
    if model.trainable:
        sweeps = list(zip(options.sweeps, first_workgroups(options.sweeps, THREADS), strict=False))
        sources["sweep"] = render("encodings/sweep.wgsl", sweeps=sweeps, **values)
    return sources


class Kernels:
    def __init__(
        self, device: wgpu.GPUDevice, options: Options, tuning: Tuning, formats: Sequence[str]
    ) -> None:
        self._device = device
        self._model = model = options.model.in_training
        self._tuning = tuning
        self._batch_size = options.batch_size
        self._options = options
        self._plan = plan = _plan_for(options, tuning)
        in_textures = tuning.in_textures
        check_fit(device, options, in_textures)

        sources = kernel_sources(options, tuning)
        self._pipelines = {
            name: compute_pipeline(device, code, name) for name, code in sources.items()
        }
        self._calls = 0

        self._no_ts = (0.0,) * 4 * model.signature.t_vectors
        self._call = struct.Struct(f"{len(self._no_ts)}f3f8I4x")  # as in wgsl/mlp/call.wgsl
        self._arguments = Arguments(device, self._call.size)
        sample_rows = record_parts(model) * _SAMPLES // _SAMPLE_COLUMNS
        self._samples = StorageArray(device, _SAMPLE_COLUMNS, sample_rows, in_textures)
        self._partials = StorageArray(
            device, model.network_size // 4 + 1, plan.partial_rows, in_textures
        )
        self._tiles: list[wgpu.GPUTextureView] = []
        self._tile_bytes = 0
        if tuning.scratch_in_textures and not plan.resident:
            across = math.ceil(plan.workgroups / plan.tiles_down)
            width = across * (plan.sample_groups if tuning.wide_texels else plan.samples)
            height = plan.tile_rows * plan.tiles_down
            tiles = device.create_texture(
                size=(width, height, 1), format=tuning.tile_format, usage="STORAGE_BINDING"
            )
            self._tiles.append(tiles.create_view())
            self._tile_bytes = 4 * across * plan.samples * height

        start = Snapshot.starting_from(options.initial_parameters())
        self.load(start)
        for format in formats:
            self._warm_up(stand_in(device, format))
        self.load(start)

    @property
    def nbytes(self) -> int:
        held = (self.state, self._arguments, self._samples, self._partials)
        return sum(item.nbytes for item in held) + self._tile_bytes

    def load(self, start: Snapshot) -> None:
        """Continues from `start`, in new memory.

        Writing over the old would run ahead of commands that are recorded but not yet submitted.
        """
        state = DeviceState(self._device, self._options, start, self._tuning)
        self._step = self._step_dispatches(state) + self._steering_dispatches(state)
        self._frames: WhileAlive[Frame] = WhileAlive()
        self.state = state

    def _step_dispatches(self, state: DeviceState) -> list[Repeated]:
        if self._plan.steps_at_once > 1:
            resources = [*state.bindings(self._partials), self._samples.resource]
            return [Repeated(self._dispatch("steps", resources, 1))]
        counters, samples = state.counters, self._samples.resource
        weights, partials = state.weights.resource, self._partials.resource
        tables = [state.encodings.table.resource, state.encodings.sums] if state.encodings else []
        gradient = [counters, samples, weights, partials, *self._tiles, *tables]
        dispatches = [
            Repeated(self._dispatch("gradient", gradient, self._plan.workgroups)),
            *state.dispatches(self._pipelines, self._partials),
        ]
        if state.encodings:
            workgroups = first_workgroups(self._options.sweeps, THREADS)[-1]
            swept = [counters, *state.encodings.swept]
            dispatches.append(Repeated(self._dispatch("sweep", swept, workgroups)))
        return dispatches

    def _steering_dispatches(self, state: DeviceState) -> list[Repeated]:
        if not (state.encodings and self._model.is_compressed):
            return []
        tally = self._device.create_buffer(size=steering.tally_bytes(self._model), usage="STORAGE")
        resources = [state.counters, state.encodings.table.resource, tally]
        survey = self._dispatch("survey", resources, *steering.survey_workgroups(self._model))
        steer = self._dispatch("steer", [state.counters, tally], 1)
        return [Repeated(survey, steering.PERIOD), Repeated(steer, steering.PERIOD)]

    def frame(self, texture: Textures, inputs: Inputs = None) -> Frame:
        """Checks and binds the host's textures, unless it has seen them before."""

        def bind() -> Frame:
            views, encode_srgb = source_views(self._device, self._model.signature, texture, inputs)
            call, pool = [self.state.counters, self._arguments.buffer], self.state.replay_pool
            tables = [table.resource for table in (self._samples, pool) if table]
            searchers = self._tuning.max_workgroups
            with as_argument_error("texture"):
                search = [self._dispatch("find_valid", [*call, *views], searchers)] if pool else []
                sampler = self._dispatch("sample", [*call, *tables, *views], 0)
            return Frame(search, sampler.group, encode_srgb)

        return self._frames.get(*identity(texture, inputs), bind)

    def record(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: Frame,
        call: Call,
        steps: range,
        timestamp_writes: dict[str, object] | None = None,
    ) -> None:
        """One pass: the sampler once for as many steps as fit, then each step's dispatches."""
        floats = (*(call.ts or self._no_ts), *call.jitter, call.learning_rate)
        self._calls = self._calls % (2**32 - 1) + 1
        whole, corner, pitch = call.lattice
        integers = (call.bucket, frame.encode_srgb, self._calls, *whole, *corner, pitch)
        self._arguments.record(encoder, self._call.pack(*floats, *integers))
        longest, across = _SAMPLES // self._batch_size, math.ceil(self._batch_size / THREADS)
        dispatches = [*frame.search]
        for done in range(0, len(steps), longest):
            run = steps[done : done + longest]
            dispatches.append(Dispatch(self._pipelines["sample"], frame.group, across, len(run)))
            for step in run[:: self._plan.steps_at_once]:
                dispatches += due(self._step, step)
        record_pass(encoder, dispatches, timestamp_writes)

    def _dispatch(self, name: str, resources: Sequence[Any], *workgroups: int) -> Dispatch:
        return Dispatch.of(self._device, self._pipelines[name], resources, *workgroups)

    def _warm_up(self, texture: wgpu.GPUTexture) -> None:
        """Some drivers compile at the first dispatch. That must not be in the host's frame."""
        signature = self._model.signature
        frame = self.frame(
            [texture] * signature.targets, {each.name: texture for each in signature.inputs}
        )
        sampler = Dispatch(self._pipelines["sample"], frame.group, 1)
        run_in_turn(self._device, [*frame.search, sampler, *(each.dispatch for each in self._step)])
