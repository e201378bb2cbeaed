"""Time to 40 dB on `stripe`, against PyTorch with plain Adam at its best constant rate.

Both learn from the same frames, rendered beforehand, in batches of the same size. Only training is
timed, not compiling or scoring. Ours is open-ended, so it does not know the finish either.
"""

import time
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
from harness import FULL_HD, T, finishing, report, stripe_frame

GOAL_DB = 40
BATCH_SIZES = (256, 1024)  # the defaults of Trainer and of `train`
RATES = (0.004, 0.008, 0.002, 0.001, 0.0005, 0.016)
LAP, MOST_STEPS = 256, 100_000  # a score is taken after each lap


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

    def weights(self):
        return self._trainer._kernels.state.published_weights()


def finish(runner, judge, most_steps):
    """The steps and seconds to the goal. The steps are None if it was not reached."""
    seconds = 0.0
    for steps in range(LAP, most_steps + 1, LAP):
        began = time.perf_counter()
        runner.train(LAP)
        seconds += time.perf_counter() - began
        if judge.passes(runner.weights()):
            return steps, seconds
    return None, seconds


def best_rate(frames, batch_size, judge):
    """Found with JAX, whose Adam is the same and far quicker."""
    runner, best, fewest = peers.Jax(frames, batch_size), RATES[0], MOST_STEPS
    for rate in RATES:
        runner.restart(rate)
        if steps := finish(runner, judge, fewest)[0]:
            best, fewest = rate, steps
    return best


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
        rate = best_rate(theirs, batch_size, judge)
        runners = {
            f"PyTorch at rate {rate}": peers.Torch(theirs, batch_size, rate),
            "ours": Ours(device, ours, batch_size),
        }
        print(f"To {GOAL_DB} dB, at batch {batch_size:,}")
        results = [finish(runner, judge, MOST_STEPS) for runner in runners.values()]
        for name, (steps, seconds) in zip(runners, results, strict=True):
            reached = f"{steps:,} steps" if steps else f"not there after {MOST_STEPS:,} steps"
            report(f"  {name}", f"{reached}, {seconds:.1f} s")
        (_, slower), (arrived, faster) = results
        report(
            "  sooner by", f"{slower / faster:.1f}x", "5x", bool(arrived) and slower >= 5 * faster
        )
