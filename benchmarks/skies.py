"""Skies that follow the sun, beside their sources and a lookup table in the same bytes.

    python benchmarks/skies.py [SKY...] [--keep DIR] [-- FLAGS FOR TRAIN]

This runs `train` with no flag but --vary LIGHT0_DIRECTION, and `eval`. It then scores whole
panoramas, tone-mapped, with the sun at 24 heights from -4 to 75 degrees, each in another direction.
The table lies over the heights of the view and the sun and the angle between them.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from learned_shader import LearnedShader, open_source
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.signature.screen import tone_mapped
from learned_shader.signature.uniforms import DIRECTION, LIGHT, Uniform

from harness import command

SIZE = (512, 256)
HEIGHTS = -4 + 79 * np.linspace(0, 1, 24) ** 2
TABLE = 'hidden = []\nover = "angles"\ntransform = "log"\n'


def scores(device, source, directory):
    """The mean, and the worst sun's."""
    model, light, found = (
        LearnedShader.load(device, directory),
        Uniform.checked(LIGHT, DIRECTION),
        [],
    )
    for at, height in enumerate(HEIGHTS):
        sun = {LIGHT: light.at([137.5 * at % 360 - 180, height])}
        pair = [render_pixels(device, draw, SIZE, sun) for draw in (source.render, model.evaluate)]
        white = max(float(pair[0][..., :3].max()), 1.0)
        wanted, drawn = (tone_mapped("linear", False, white, each[..., :3]) for each in pair)
        found.append(-10 * np.log10(np.mean(np.square(wanted - drawn))))
    return f"{np.mean(found):.1f} dB, and {min(found):.1f} at {HEIGHTS[np.argmin(found)]:.0f}°"


def main():
    own, _, flags = "\0".join(sys.argv[1:]).partition("\0--\0")
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("skies", nargs="*", default=["daylight"])
    parser.add_argument("--keep", type=Path, help="a folder to leave the checkpoints in")
    parser.add_argument("--adapter")
    arguments = parser.parse_args(filter(None, own.split("\0")))
    device, adapter = open_device(arguments.adapter), arguments.adapter
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        (table := Path(temporary, "table.toml")).write_text(TABLE)
        for sky in arguments.skies:
            ours, rival = (folder / f"{Path(sky).stem}{end}" for end in ("", " table"))
            train = ["train", sky, "--vary", LIGHT]
            trained, seconds, _ = command(
                adapter, *train, "-o", ours, *filter(None, flags.split("\0"))
            )
            verdict = command(adapter, "eval", ours, sky)[0]["verdict"]
            command(
                adapter,
                *train,
                "-o",
                rival,
                "--model",
                table,
                "--max-kib",
                -(-trained["bytes"] // 1024),
            )
            source = open_source(device, sky, vary={LIGHT: None})
            print(
                f"{Path(sky).stem}: {scores(device, source, ours)}; {trained['bytes']:,} bytes in "
                f"{seconds:.0f} s; {verdict['source']['ms'] / verdict['learned']['ms']:.1f} times "
                f"as fast. The table: {scores(device, source, rival)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
