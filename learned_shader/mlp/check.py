"""Trains, scores, draws and exports a coordinate network, beside the reference."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import wgpu

from ..base.arrays import Floats, to_half
from ..checkpoint.snapshot import Snapshot
from ..codegen.names import DEFAULT_NAME
from ..encodings.encoding import EPSILON
from ..gpu.offscreen import submit
from ..gpu.templates import bind_group, render
from ..gpu.textures import begin_drawing, frame_format
from ..kinds.findings import (
    BETAS,
    FILTERED_LIMIT,
    PIXEL_LIMIT,
    RELATIVE_LIMIT,
    Finding,
    drawn,
    gradient_of,
    optimizer_error,
    pattern,
    pixel_finding,
    relative_error,
    score_finding,
    snapshot,
    tensor_error,
    uploaded,
    whole_runs,
)
from ..optim import preconditioner
from ..optim.adam import adam
from ..targets.side_files import grid_file_name
from . import reference
from .options import Options
from .program import program
from .shader import LearnedShader
from .trainer import Trainer

_SIZE, _T = (96, 54), 0.173
_STEPS = 200
_BATCH_SIZE = 500  # which fills no kernel's workgroups evenly


def check_network(device: wgpu.GPUDevice, preset: str) -> Iterator[Finding]:
    image = pattern(_SIZE)
    texture = uploaded(device, image)
    with Trainer(device, model=preset, batch_size=_BATCH_SIZE) as trainer:
        model = trainer._model

        def train(steps: int) -> None:
            submit(device, lambda encoder: trainer.train(encoder, texture, _T, steps))

        states = [snapshot(trainer)]
        for _ in range(preconditioner.PERIOD):
            train(1)
            states.append(snapshot(trainer))
        yield from _steps(trainer, image, states)
        yield from whole_runs(trainer, train, _STEPS)

        weights = to_half(snapshot(trainer).average).astype(np.float64)
        colors = reference.forward(model, weights, reference.pixel_inputs(*_SIZE, _T))
        expected = colors.reshape(*_SIZE[::-1], 3)
        live = drawn(device, _SIZE, partial(trainer.evaluate, parameter=_T))
        yield score_finding(trainer.metrics(texture, _T), live, image)
        yield pixel_finding("draws live", live, expected)
        # Live grids are interpolated by the kernel, and frozen ones by a sampler.
        limit = FILTERED_LIMIT if model.trainable else PIXEL_LIMIT
        with trainer.freeze() as shader:
            frozen = drawn(device, _SIZE, partial(shader.evaluate, parameter=_T))
            yield pixel_finding("draws frozen", frozen, expected, limit)
            yield pixel_finding("exports", _exported(device, shader), expected, limit)


def _steps(trainer: Trainer, image: Floats, states: list[Snapshot]) -> Iterator[Finding]:
    """All of the parameter's samples are fresh ones, so the replay pool shows each batch."""
    model, (bucket,) = trainer._model, states[-1].replay_pool
    inputs, valid, wanted = np.hsplit(bucket.records.astype(np.float64), [3, 4])
    x, y = ((inputs[:, :2] + 1) / 2 * _SIZE).astype(int).clip(0, np.subtract(_SIZE, 1)).T
    yield pixel_finding("samples", image[y, x], wanted)

    # A grid's moments move only where a batch reaches, so only the first step shows its gradient.
    start, first, batch = *states[:2], slice(_BATCH_SIZE)
    given = inputs[batch], wanted[batch], valid[batch, 0] > 0
    _, expected = reference.backward(model, start.weights.astype(np.float64), *given)
    error = tensor_error(model, first_gradient(trainer._options, first), expected)
    yield Finding("gradient", error, RELATIVE_LIMIT)

    rate = trainer.learning_rate / trainer._options.schedule.warm_up
    errors = [
        optimizer_error(model, before, after, rate * after.progress.steps)
        for before, after in pairwise(states)
    ]
    errors += [_grid_error(trainer._options, start, first, rate)] if model.trainable else []
    yield Finding("optimizer", max(errors), RELATIVE_LIMIT)


def first_gradient(options: Options, after: Snapshot) -> Floats:
    """Of a run's first step. Some of the encodings' part still waits in their sums."""
    gradient = after.first_moment.astype(np.float64) / (1 - BETAS[0])
    if after.sums is not None:
        gradient[options.model.network_size :] += after.sums * options.gradient_unit
    return gradient


def _grid_error(options: Options, before: Snapshot, after: Snapshot, rate: float) -> float:
    model, (weights, first, second, _) = options.model, before.tensors.astype(np.float64)
    gradient, grids = gradient_of(before, after), slice(model.network_size, None)
    moved, *_ = adam(weights, first, second, gradient, 0, rate, BETAS, EPSILON)
    gains = np.concatenate([np.full(each.size, each.gain) for each in options.sweeps])
    return relative_error((after.weights - weights)[grids], gains * (moved - weights)[grids])


def _exported(device: wgpu.GPUDevice, shader: LearnedShader) -> Floats:
    """Draws the WGSL export as a host would, from its files."""
    resources: list[wgpu.GPUTextureView | wgpu.GPUSampler] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "check.wgsl")
        shader.export(path)
        code = render("mlp/check.wgsl", export=path.read_text("utf-8"), size=_SIZE, t=_T, depth=0.0)
        textures = program(shader._checkpoint, DEFAULT_NAME, "clamp").textures
        for at, grid in enumerate(textures):
            file = path.with_name(grid_file_name(path.name, at, grid.is_bytes))
            resources.append(grid.uploaded(device, file.read_bytes()))
    module = device.create_shader_module(code=code)
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": module},
        fragment={"module": module, "targets": [{"format": frame_format(device)}]},
    )

    def record(encoder: wgpu.GPUCommandEncoder, frame: wgpu.GPUTexture) -> None:
        render_pass = begin_drawing(encoder, frame.create_view())
        render_pass.set_pipeline(pipeline)
        if resources:
            sampler = device.create_sampler(mag_filter="linear", min_filter="linear")
            for group, bound in enumerate([[], [*resources, sampler]]):
                layout = pipeline.get_bind_group_layout(group)
                render_pass.set_bind_group(group, bind_group(device, layout, bound))
        render_pass.draw(3)
        render_pass.end()

    return drawn(device, _SIZE, record)
