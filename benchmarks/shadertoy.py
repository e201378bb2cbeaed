"""How many real Shadertoy shaders draw as Mesa's own GLSL compiler draws them.

    python benchmarks/shadertoy.py EXPORTS IMAGES

EXPORTS is a folder of the site's JSON exports, with no passes but Image and Common. The site's
textures are not in an export, so one of the pictures in the folder IMAGES stands in for each.
"""

import argparse
import json
import multiprocessing
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.core.source import Settings
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sources import open_source

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from mesa_shadertoy import Mesa

SIZE, TIME = (160, 90), 1.5
TOLERANCE, SHARE = 2 / 255, 0.99  # a match has that share of its pixels within the tolerance
CLOSE = 30  # dB, for one that is no match
SECONDS = 150


def inputs(passes, images):
    """Each image input's channel, stand-in and sampler."""
    for entry in passes["image"]["inputs"]:
        if entry["type"] == "texture":
            image = images[zlib.crc32(entry["filepath"].encode()) % len(images)]
            yield entry["channel"], image, entry["sampler"]


def by_mesa(passes, images):
    code = "\n".join(passes[kind]["code"] for kind in ("common", "image") if kind in passes)
    channels = [
        (
            number,
            np.asarray(Image.open(image).convert("RGBA")),
            {key: sampler[key] for key in ("filter", "wrap")}
            | {key: sampler[key] == "true" for key in ("vflip", "srgb")},
        )
        for number, image, sampler in inputs(passes, images)
    ]
    keys = np.full((3, 256, 4), (0, 0, 0, 255), np.uint8)
    channels += [
        (entry["channel"], keys, {"filter": "nearest"})
        for entry in passes["image"]["inputs"]
        if entry["type"] == "keyboard"
    ]
    return Mesa().draw(code, SIZE, TIME, channels)


def by_us(path, passes, images):
    settings = Settings(
        {"channels": {number: image for number, image, _ in inputs(passes, images)}}
    )
    device = open_device()
    try:
        source = open_source(device, str(path), settings)
    except LearnedShaderError as error:
        return str(error)
    return render_pixels(device, source.render, SIZE, TIME)[..., :3]


def in_child(function, *arguments):
    """The result, or None after an abort or too long a wait."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(function(*arguments))
    )
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(SECONDS) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def compare(path, images):
    """The outcome, a remark, whether the shader takes images, and the two pictures."""
    passes = {entry["type"]: entry for entry in json.loads(path.read_bytes())["renderpass"]}
    textured = any(inputs(passes, images))
    expected = in_child(by_mesa, passes, images)
    if not isinstance(expected, np.ndarray):
        return "left out", "Mesa cannot draw it", textured, ()
    ours = in_child(by_us, path, passes, images)
    if not isinstance(ours, np.ndarray):
        return "error" if ours else "abort", ours, textured, ()
    share = np.mean(np.abs(ours - expected).max(-1) <= TOLERANCE)
    psnr = -10 * np.log10(max(np.mean((ours - expected) ** 2), 1e-10))
    outcome = "match" if share >= SHARE else "close" if psnr >= CLOSE else "differs"
    return outcome, f"{share:.1%} of pixels agree, {psnr:.1f} dB", textured, (expected, ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("exports", type=Path)
    parser.add_argument("images", type=Path)
    arguments = parser.parse_args()
    images = [
        path for path in sorted(arguments.images.iterdir()) if path.suffix in (".png", ".jpeg")
    ]
    everything, with_images = Counter(), Counter()
    for path in sorted(arguments.exports.glob("*.json")):
        outcome, remark, textured, _ = compare(path, images)
        everything[outcome] += 1
        with_images[outcome] += textured
        if outcome != "match":
            print(f"{path.name}: {outcome}: {remark}", flush=True)
    for label, counts in (("All", everything), ("With images", with_images)):
        drawn = counts.total() - counts["left out"]
        print(f"{label}: {counts['match'] / max(drawn, 1):.1%} of {drawn} match; {dict(counts)}")


if __name__ == "__main__":
    main()
