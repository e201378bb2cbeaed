"""Says how long a run will take. Nothing that is measured here has any part in its result."""

from __future__ import annotations

import math

from ..base.console import note
from ..core.lattice import Lattice
from ..gpu.timing import wall_milliseconds
from .loop import Loop

_TIMED_SAMPLES = 2**16


def announce(loop: Loop, samples: int, runs: int = 0, building: float = 0.0) -> None:
    """Trains for a few steps. `runs` more models will follow, each taking `building` seconds."""
    options, device = loop.options, loop.device
    assert options.total_steps
    steps = min(max(1, _TIMED_SAMPLES // options.samples_per_step), options.total_steps, 64)
    # The first use of anything may compile it.
    wall_milliseconds(device, lambda encoder: loop.render(encoder, 0))
    first_ms = wall_milliseconds(device, lambda encoder: loop.train(encoder, 0, 1))
    frame_ms = wall_milliseconds(device, lambda encoder: loop.render(encoder, 1))
    step_ms = wall_milliseconds(device, lambda encoder: loop.train(encoder, 1, steps)) / steps

    in_all = math.ceil(samples / options.samples_per_step)
    turns = math.ceil(in_all / loop.steps_per_frame(options.total_steps))
    space, size = loop.task.space, loop.size
    sparseness = (
        math.prod(size) / math.prod(Lattice.over(size, 0).size) if loop.source.sparse else 1
    )
    whole = (len(space.unseen()) + len(space.also_shown()) + 1) * sparseness
    rendering = (loop.frames_to_render(turns) + whole) * frame_ms / 1000
    total = runs * (building + first_ms / 1000) + rendering + in_all * step_ms / 1000
    source = f", of which the source takes {_duration(rendering)}" * (
        rendering > max(total / 5, 10)
    )
    note(f"This will take about {_duration(total)}{source}.")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.0f} hours"
