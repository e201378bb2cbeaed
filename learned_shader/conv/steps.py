"""One training step of a stack: forwards, backwards, and the Adam that every model shares."""

from __future__ import annotations

import math
from dataclasses import replace

import wgpu

from ..gpu.recording import Repeated
from ..gpu.templates import compute_pipeline, render
from ..optim.kernels import adam_kernels, adam_values
from ..optim.optimizer import Optimizer
from ..optim.recipes import Recipe, Schedule
from .stack import Backward, Stack

Pipelines = dict[str, wgpu.GPUComputePipeline]

_PLAIN_THREADS = 128


def adam_pipelines(
    stack: Stack, backward: Backward, recipe: Recipe, schedule: Schedule
) -> Pipelines:
    tuning = stack.tuning
    if tuning.adam_threads and not recipe.preconditioned:
        # Plain Adam has no barrier to wait at, and a large layer needs the shorter loops.
        tuning = replace(tuning, adam_threads=_PLAIN_THREADS)
    errors = math.prod(stack.shapes[-1])
    values = adam_values(stack.chain, tuning, recipe, schedule, backward.slices.count, errors)
    return {
        name: compute_pipeline(stack.device, render(f"optim/{name}.wgsl", **values), name)
        for name in adam_kernels(tuning, recipe)
    }


def step_dispatches(
    stack: Stack, backward: Backward, optimizer: Optimizer, adam: Pipelines
) -> list[Repeated]:
    weights = optimizer.weights
    passes = [*stack.forward(weights), *backward.dispatches(weights, optimizer.counters)]
    return [*map(Repeated, passes), *optimizer.dispatches(adam, backward.partials)]
