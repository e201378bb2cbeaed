"""Says how long a run will take. Nothing that is measured here has any part in its result."""

from __future__ import annotations

import math
from time import perf_counter

from ..base.console import note
from ..gpu.timing import wall_milliseconds
from ..sampling.lattice import Jitter
from .display_scorer import PIXELS
from .loop import Loop

_TIMED_SAMPLES = 2**16
_SCORED_PIXELS, _SHOWN_FRAMES = 1.5 * PIXELS, 4  # about what the displayed score takes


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
    pixels, queries = math.prod(size), len(loop.task.whole_range())
    sparseness = pixels / math.prod(Jitter(lattice=loop.lattice(0)).size_for(size))
    scored = min(queries, _SCORED_PIXELS / pixels)
    shown = len(space.unseen()) + len(space.also_shown()) + _SHOWN_FRAMES
    whole = shown + (scored if loop.source.sparse else queries)
    rendering = (loop.frames_to_render(turns) + whole * sparseness) * frame_ms / 1000
    # Scoring a pixel takes about as long as training on an eighth of a sample.
    in_all += math.ceil((runs + 1) * scored * pixels / 8 / options.samples_per_step)
    total = runs * (building + first_ms / 1000) + rendering + in_all * step_ms / 1000
    source = (
        f", of which the source takes {_duration(rendering)}"
        if rendering > max(total / 5, 10)
        else ""
    )
    note(f"This will take about {_duration(total)}{source}.")


class Countdown:
    """The time that a run has left. Its first steps may wait for frames that later ones reuse."""

    def __init__(self, loop: Loop, total_steps: int) -> None:
        self._trainer, self._total_steps = loop.trainer, total_steps
        self._first_step, self._began = loop.trainer.steps, perf_counter()
        self._frames = loop.frames
        turns = math.ceil((total_steps - self._first_step) / loop.steps_per_frame(total_steps))
        self._missing = loop.frames_to_render(turns) if loop.frames else 0
        self._rendered, self._render_seconds = self._totals()
        self._waited = 0.0  # for the frames that were missing

    def seconds(self) -> float:
        """Ask once a step has been taken."""
        rendered, render_seconds = self._totals()
        if self._missing > 0:
            self._missing -= rendered - self._rendered
            self._waited += render_seconds - self._render_seconds
        self._rendered, self._render_seconds = rendered, render_seconds
        done, left = self._trainer.steps - self._first_step, self._total_steps - self._trainer.steps
        training = (perf_counter() - self._began - self._waited) / done * left
        return training + min(max(self._missing, 0), left) * render_seconds / max(rendered, 1)

    def _totals(self) -> tuple[int, float]:
        return (self._frames.rendered, self._frames.render_seconds) if self._frames else (0, 0.0)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.0f} hours"
