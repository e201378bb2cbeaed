"""Tries other tile and workgroup sizes than this adapter's, and prints the best that it finds.

It changes one size at a time, and keeps a change that makes training faster. A size counts only if
it gives the weights that the adapter's own tuning does.
"""

import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import wgpu

from learned_shader.gpu.recording import Dispatch, record_pass
from learned_shader.gpu.templates import bind_group, compute_pipeline
from learned_shader.gpu.tuning import SUBGROUPS, tuning_for
from learned_shader.mlp.description import build_model
from learned_shader.mlp.kernels import Call, Kernels, kernel_sources
from learned_shader.mlp.options import Options

from harness import finishing, report, start, stripe_frame

# A model, a batch size, and the steps in a turn.
WORK = [("tiny", 256, 128), ("tiny", 4096, 32), ("grid", 4096, 4), ("wide", 1024, 8)]
ROUNDS = 5
LEAST_GAIN = 1.05  # anything less may be noise


def subgroup_lanes(device):
    """0 if the device has no subgroups. wgpu-py does not tell their size, so a kernel is asked."""
    if SUBGROUPS not in device.features:
        return 0
    pipeline = compute_pipeline(device, Path(__file__).with_name("lanes.wgsl").read_text())
    result = device.create_buffer(size=4, usage="STORAGE|COPY_SRC")
    group = bind_group(device, pipeline.get_bind_group_layout(0), [result])
    finishing(device, lambda encoder: record_pass(encoder, [Dispatch(pipeline, group, 1)]))()
    return device.queue.read_buffer(result).cast("I")[0]


def changes(device, own):
    """Each size with the values to try for it, the most promising first."""
    yield "lanes", {0, subgroup_lanes(device)}
    for name in ("samples", "threads", "max_workgroups", "largest_block"):
        size = getattr(own, name)
        yield name, {each for each in (size // 2, 2 * size, 4 * size) if 8 <= each <= 256}
    yield "sample_groups_per_thread", {1, 2}
    yield "most_samples", {own.most_samples // 2, 2 * own.most_samples}


def options_of(model, batch_size, _):
    return Options(model=build_model({"preset": model}), batch_size=batch_size)


class Run:
    def __init__(self, device, frame, tuning, work):
        self._device, self._texture, self._steps = device, frame, work[-1]
        self._options = options_of(*work)
        self._kernels = Kernels(device, self._options, tuning, [frame.format])
        self._start = self._kernels.state.snapshot()
        self._fence = device.create_buffer(size=4, usage="COPY_SRC")
        self.sources = kernel_sources(self._options, tuning)
        self.seconds(2)
        self.moments = self._kernels.state.snapshot().first_moment

    def restart(self):
        """A step's time depends a little on how far training has come."""
        self._kernels.load(self._start)
        self.seconds()

    def seconds(self, steps=None):
        """From submitting to finishing. On a GPU, recording would take longer than the work."""
        encoder, frame = self._device.create_command_encoder(), self._kernels.frame(self._texture)
        call = Call(learning_rate=self._options.peak_rate)
        self._kernels.record(encoder, frame, call, range(steps or self._steps))
        commands = encoder.finish()
        began = time.perf_counter()
        self._device.queue.submit([commands])
        self._device.queue.read_buffer(self._fence)
        return time.perf_counter() - began

    def agrees_with(self, other):
        return np.linalg.norm(self.moments - other.moments) < 0.02 * np.linalg.norm(other.moments)


def speed_over(theirs, ours):
    if ours is theirs:
        return 1.0
    theirs.restart()
    ours.restart()
    turns = ([run.seconds() for run in (theirs, ours, ours, theirs)] for _ in range(ROUNDS))
    return statistics.median((a + d) / (b + c) for a, b, c, d in turns)


def main():
    device, _ = start(__doc__, [SUBGROUPS])
    frame, best = stripe_frame(device, (960, 540)), tuning_for(device)
    report("This adapter's tuning", str(best))
    report("Speeds are for", "; ".join(f"{model} at {batch:,}" for model, batch, _ in WORK))
    fastest = [Run(device, frame, best, work) for work in WORK]
    for name, values in changes(device, best):
        for value in sorted(values - {getattr(best, name)}):
            tuning, what = replace(best, **{name: value}), f"{name} = {value}, over the best so far"
            try:
                runs = [
                    run
                    if kernel_sources(options_of(*work), tuning) == run.sources
                    else Run(device, frame, tuning, work)
                    for work, run in zip(WORK, fastest, strict=True)
                ]
            except wgpu.GPUError as error:
                report(what, f"refused: {' '.join(error.message.split())[:200]}")
                continue
            if runs == fastest:
                report(what, "changes no kernel")
            elif not all(map(Run.agrees_with, runs, fastest)):
                report(what, "WRONG WEIGHTS", "the same weights", met=False)
            else:
                speeds = list(map(speed_over, fastest, runs))
                gain = statistics.geometric_mean(speeds)
                listed = ", ".join(f"{speed:.2f}x" for speed in speeds)
                report(what, f"{gain:.2f}x ({listed})", figure=gain)
                if gain > LEAST_GAIN:
                    best, fastest = tuning, runs
                    report("The best so far", str(best))
    report("The best", str(best))


if __name__ == "__main__":
    main()
