"""How well each recipe learns, and what a default run costs from a cold start."""

import tempfile
from pathlib import Path

import numpy as np

from learned_shader import Trainer
from learned_shader.gpu.offscreen import fill
from learned_shader.gpu.textures import create_frame
from learned_shader.sources import open_source

from harness import command, report, start

FULL_HD = ("--size", "1920x1080")


def stripe_score(adapter, directory):
    at = ("--parameter", 0.173, "--no-verdict")
    return command(adapter, "eval", directory, "stripe", *FULL_HD, *at)[0]["all"]


def defaults(adapter, root):
    # These are the scenes that `tiny` suits. default.py is for sources that need more.
    for name in ("nebula", "silk", "stripe", "sunset"):
        result, seconds, peak = command(adapter, "train", name, "-o", root / name)
        cost = f"{seconds:.0f} s, {peak:.0f} MB"
        scores = f"{result['display']['psnr']:.1f} dB displayed, {result['psnr']:.1f} held out"
        report(f"Defaults on {name}", f"{scores}; {result['bytes']:,} bytes, {cost}")
        if name == "stripe":
            psnr = stripe_score(adapter, root / name)["psnr"]
            met = psnr >= 42 and seconds < 60 and peak < 1000
            report("  scored at 1920x1080", f"{psnr:.1f} dB", "42 dB, 60 s, 1 GB", met)


def equal_samples(adapter, root):
    for recipe in ("classic", "tuned"):
        length = ("--steps", 4001, "--batch-size", 256, "--recipe", recipe, "--loss", "l2")
        command(adapter, "train", "stripe", "-o", root / recipe, *FULL_HD, *length)
        score = stripe_score(adapter, root / recipe)
        target, met = {
            "classic": ("MSE 0.001 to 0.003", 0.001 <= score["mse"] <= 0.003),
            "tuned": ("41 dB", score["psnr"] >= 41),
        }[recipe]
        result = f"{score['psnr']:.1f} dB, MSE {score['mse']:.5f}"
        report(f"{recipe} on stripe, 4,001 x 256 samples", result, target, met)


def other_seeds(adapter, root):
    scores = []
    for seed in range(1, 5):
        length = ("--steps", 4001, "--batch-size", 256, "--seed", seed, "--loss", "l2")
        command(adapter, "train", "stripe", "-o", root / str(seed), *FULL_HD, *length)
        scores.append(f"{stripe_score(adapter, root / str(seed))['psnr']:.1f}")
    report("  with seeds 1 to 4", f"{', '.join(scores)} dB")


def slow_sweep(device):
    source, frame = open_source(device, "stripe"), create_frame(device, (1920, 1080))
    with Trainer(device) as trainer:
        for parameter in np.linspace(-1, 1, 500):
            fill(device, source.render, frame, parameter)
            fill(device, trainer.train, frame, parameter)
        for parameter in (-0.8, 0.173, 0.8):
            fill(device, source.render, frame, parameter)
            psnr = trainer.metrics(frame, parameter).all.psnr
            what = f"Open-ended, after one slow sweep, at t = {parameter}"
            report(what, f"{psnr:.1f} dB", "33 dB", psnr >= 33)


def main():
    device, adapter = start(__doc__)
    with tempfile.TemporaryDirectory() as root:
        defaults(adapter, Path(root))
        equal_samples(adapter, Path(root))
        other_seeds(adapter, Path(root))
    slow_sweep(device)


if __name__ == "__main__":
    main()
