"""How soon this checkout reaches the quality that another commit's `--model auto` ends on.

    python benchmarks/catching_up.py COMMIT SHADER... [--size WxH] [--range A B] [--keep DIR]

Each trains as a user would, with empty caches. This checkout scores and draws both results.
"""

import argparse
import statistics
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from learned_shader import LearnedShader
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.textures import create_frame

from harness import command, finishing, ratio, take_turns
from versions import ROOT, unpack


def trained(root, shader, directory, flags):
    """Python takes the package from the current folder."""
    with chdir(root):
        return command(None, "train", shader, "-o", directory, "--model", "auto", *flags)[:2]


def measure(other, shader, folder, arguments):
    theirs, ours = (folder / f"{shader.stem}-{name}" for name in ("theirs", "ours"))
    flags = ["--size", arguments.size, "--range", *arguments.range]
    before, their_seconds = trained(other, shader, theirs, [*flags, "--no-holdout"])
    quality = command(None, "eval", theirs, shader, "--no-verdict")[0]["display"]["psnr"]
    after, our_seconds = trained(ROOT, shader, ours, [*flags, "--quality", quality])

    device, time = open_device(), statistics.mean(arguments.range) + 0.01
    frame = create_frame(device, (1280, 720))
    draws = {
        each: finishing(
            device, partial(LearnedShader.load(device, each).evaluate, output=frame, parameter=time)
        )
        for each in (theirs, ours)
    }
    speed, words = ratio(*take_turns(draws, 21).values())
    print(
        f"{shader.stem}: theirs {quality:.2f} dB, {before['bytes']:,} bytes, "
        f"{their_seconds:.0f} s; "
        f"ours {after['display']['psnr']:.2f} dB, {after['bytes']:,} bytes, {our_seconds:.0f} s; "
        f"time {our_seconds / their_seconds:.2f}x; draws {words}",
        flush=True,
    )
    return our_seconds / their_seconds, speed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commit")
    parser.add_argument("shaders", nargs="+", type=Path)
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--range", nargs=2, type=float, default=(1, 3))
    parser.add_argument("--keep", type=Path, help="a folder for the checkpoints")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as other, tempfile.TemporaryDirectory() as scratch:
        unpack(arguments.commit, other)
        folder = (arguments.keep or Path(scratch)).resolve()
        rows = [measure(other, each.resolve(), folder, arguments) for each in arguments.shaders]
    times, speeds = map(statistics.median, zip(*rows, strict=True))
    print(f"Medians: {times:.2f} of their time (target 0.33); draws {speeds:.2f}x (target 1.5)")


if __name__ == "__main__":
    main()
