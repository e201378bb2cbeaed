"""Whether a model invents detail when it is drawn larger than it was learned.

    python benchmarks/enlarged.py SHADER [--size WxH] [--max-kib N] [--range A B] [--keep DIR]

It learns a loop with `--model auto`, and draws it at three times the size. Grain and scratches show
as a mean absolute second difference above the source's. The rival is the same model, drawn at its
own size and stretched bicubically.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from learned_shader import LearnedShader, learn, open_source
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels

SCALE, FRAMES = 3, 8


def roughness(frames):
    return np.mean([np.abs(np.diff(frames, 2, axis)).mean() for axis in (1, 2)])


def stretched(frame, size):
    planes = (Image.fromarray(plane) for plane in np.moveaxis(frame, -1, 0))
    return np.dstack([each.resize(size, Image.Resampling.BICUBIC) for each in planes]).clip(0, 1)


def measure(shader, directory, size, low, high):
    device, large = open_device(), (SCALE * size[0], SCALE * size[1])
    source, ours = open_source(device, shader), LearnedShader.load(device, directory)
    # A loop ends by fading into its start, where it is not the source.
    times = np.linspace(low, low + 0.7 * (high - low), FRAMES + 2)[1:-1].tolist()

    def drawn(draw, size):
        return np.stack([render_pixels(device, draw, size, t)[..., :3] for t in times]).clip(0, 1)

    wanted = drawn(source.render, large)
    rivals = {"drawn larger": drawn(ours.evaluate, large)}
    rivals["stretched"] = np.stack([stretched(each, large) for each in drawn(ours.evaluate, size)])
    for name, found in rivals.items():
        psnr = -10 * np.log10(np.mean((found - wanted) ** 2))
        ratio = roughness(found) / roughness(wanted)
        print(f"{name:<13} {psnr:.2f} dB, and {ratio:.2f} times the source's second difference")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shader")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--max-kib", type=int, default=96)
    parser.add_argument("--range", nargs=2, type=float, default=(0, 6))
    parser.add_argument("--keep", type=Path, help="a folder for the checkpoint")
    arguments = parser.parse_args()
    size = tuple(map(int, arguments.size.split("x")))
    with tempfile.TemporaryDirectory() as scratch:
        directory = arguments.keep or Path(scratch)
        options = {"model": "auto", "max_kib": arguments.max_kib, "size": size, "loop": True}
        learn(arguments.shader, directory, parameter_range=tuple(arguments.range), **options)
        measure(arguments.shader, directory, size, *arguments.range)


if __name__ == "__main__":
    main()
