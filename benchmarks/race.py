"""Time to 40 dB on `stripe`, against PyTorch and JAX with plain Adam at its best rate and schedule.

All learn from the same frames, rendered beforehand, in batches of the same size. Only training is
timed, not compiling or scoring. The peers' schedule is the best of a search, so they know where the
finish is. Ours is open-ended, with its default rate.
"""

import itertools
import math
import statistics
from functools import partial

import numpy as np

from learned_shader import Trainer
from learned_shader.core.recipes import BUCKETS
from learned_shader.core.sweep import nth_frame
from learned_shader.gpu.textures import create_frame, read_texture
from learned_shader.mlp import reference
from learned_shader.mlp.model import TINY
from learned_shader.sources import open_source

import peers
from harness import FULL_HD, T, finishing, ratio, report, stripe_frame, take_turns

GOAL_DB = 40
BATCH_SIZES = (256, 1024)  # the defaults of Trainer and of `train`
RATES = (0.008, 0.016, 0.032, 0.004, 0.002)
LAP, MOST_STEPS = 256, 100_000  # a score is taken after each lap
# Of a falling rate, each a quarter more than the last. An endless fall is a constant rate.
LENGTHS = (*(LAP * round(8 * 1.25**n) for n in range(17)), math.inf)
ROUNDS = 5


class Judge:
    """Scores FP16 weights on all pixels of 1920x1080, once a few of them give hope."""

    def __init__(self, device):
        self._wanted = read_texture(device, stripe_frame(device))[..., :3].reshape(-1, 3)
        self._features = reference.encode(
            TINY, np.empty(0), reference.pixel_inputs(*FULL_HD, T)
        ).astype("f4")

    def _psnr(self, weights, every):
        values = self._features[::every]
        for layer in TINY.layers:
            values = values @ layer.weight(weights).T + layer.bias(weights)
            values = np.maximum(values, 0) if layer.activation else values
        return -10 * np.log10(np.mean((values - self._wanted[::every]) ** 2))

    def passes(self, weights):
        published = weights.astype(np.float16).astype(np.float32)
        return self._psnr(published, 131) > GOAL_DB - 0.2 and self._psnr(published, 1) >= GOAL_DB


class Ours:
    def __init__(self, device, frames, batch_size):
        self._trainer = trainer = Trainer(device, batch_size=batch_size)

        def record(encoder, steps):
            for _ in range(steps // 8):
                texture, frame = frames[trainer.steps // 8 % len(frames)]
                trainer.train(encoder, texture, frame.t, jitter=frame.jitter)

        self.train = lambda steps: finishing(device, partial(record, steps=steps))()

    def restart(self, schedule):
        """The recipe has a schedule of its own."""
        self._trainer.reset()

    def weights(self):
        return self._trainer._kernels.state.published_weights()


def steps_needed(runner, schedule, judge, most_steps=MOST_STEPS):
    """None if the goal is not reached in that many, or by the schedule's end."""
    runner.restart(schedule)
    for steps in range(LAP, min(most_steps, schedule.length) + 1, LAP):
        runner.train(LAP)
        if judge.passes(runner.weights()):
            return steps
    return None


def best_schedule(runner, judge):
    best, fewest = None, MOST_STEPS
    for length, rate in itertools.product(LENGTHS, RATES):
        schedule = peers.Schedule(rate, length)
        if steps := steps_needed(runner, schedule, judge, fewest - 1):
            best, fewest = schedule, steps
    return best


def run_again(runner, schedule, steps):
    runner.restart(schedule)
    for _ in range(steps // LAP):
        runner.train(LAP)


def race(runners, judge):
    # Found with JAX, whose Adam is the same as PyTorch's and far quicker.
    schedule = best_schedule(runners["JAX"], judge)
    report("  The peers' best schedule", str(schedule))
    needed = {"JAX": steps_needed(runners["JAX"], schedule, judge)}
    # PyTorch draws other samples, which the search did not favour, so it is given JAX's count.
    needed["PyTorch"] = needed["JAX"]
    needed["ours"] = steps_needed(runners["ours"], peers.Schedule(), judge)
    rivals = {name: partial(run_again, runners[name], schedule, needed[name]) for name in runners}
    seconds = take_turns(rivals, ROUNDS)
    for name, times in seconds.items():
        report(f"  {name}", f"{needed[name]:,} steps, {statistics.median(times):.1f} s")
    for peer in ("PyTorch", "JAX"):
        sooner, words = ratio(seconds[peer], seconds["ours"])
        report(f"  sooner than {peer} by", words, "5x", sooner >= 5)


def run(device, adapter):
    source, ours = open_source(device, "stripe"), []
    for frame in map(partial(nth_frame, "tuned"), range(BUCKETS)):
        texture = create_frame(device, source.default_size)
        draw = partial(source.render, frame=texture, values=frame.t, jitter=frame.jitter)
        finishing(device, draw)()
        ours.append((texture, frame))
    theirs = peers.Frames(
        np.stack([read_texture(device, texture)[..., :3] for texture, _ in ours]),
        np.float32([(frame.t, *frame.jitter) for _, frame in ours]),
    )
    judge = Judge(device)
    for batch_size in BATCH_SIZES:
        print(f"To {GOAL_DB} dB, at batch {batch_size:,}")
        runners = {
            "PyTorch": peers.Torch(theirs, batch_size),
            "JAX": peers.Jax(theirs, batch_size),
            "ours": Ours(device, ours, batch_size),
        }
        race(runners, judge)
