"""Learned materials beside ASTC and BC in the same bytes, with every rival's mips counted.

    python benchmarks/materials.py FOLDER... [--bits 8 4] [--keep DIR]

Each folder is a set of maps. This runs `train` and `eval` as a user would, and needs `astcenc`.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from learned_shader.codegen.mipmaps import level_sizes
from learned_shader.gpu.adapters import open_device
from learned_shader.sources import open_source
from learned_shader.sources.materials.unpacking import rebuilt_blue

from harness import command

# For each rate, the ASTC block with which three textures come nearest to it.
BLOCKS = {8: (8, 8), 4: (12, 10)}


def through_astc(shares, block, folder):
    """One or two channels go in as grey and alpha, which is what the format is best at."""
    channels = shares.shape[-1]
    places = {1: [0], 2: [0, 3]}.get(channels, list(range(channels)))
    spread = shares[..., {1: [0] * 3, 2: [0, 0, 0, 1]}.get(channels, places)]
    Image.fromarray(np.rint(255 * spread).astype(np.uint8)).save(folder / "in.png")
    words = ["-tl", folder / "in.png", folder / "out.png", "{}x{}".format(*block), "-thorough"]
    subprocess.run(["astcenc", *words], check=True, capture_output=True)
    return np.asarray(Image.open(folder / "out.png").convert("RGBA"))[..., places] / 255


def astc(maps, block, folder):
    """Its PSNR and bits a texel. The colour, the normal and the rest each have a texture, and the
    normal has two channels or three, whichever scores better."""
    surface, squares = maps.surface, 0.0
    whole = {role: maps.shares(role, 0) for role in surface.roles}
    groups = [own for own in whole.values() if own.shape[-1] == 3]
    singles = [own for own in whole.values() if own.shape[-1] == 1 and np.ptp(own)]
    groups += [np.dstack(singles[at : at + 4]) for at in range(0, len(singles), 4)]
    for wanted in groups:
        tries = [through_astc(wanted, block, folder)]
        if wanted is whole.get("normal"):
            two = through_astc(wanted[..., :2], block, folder)
            tries.append(np.dstack([two, rebuilt_blue(two)]))
        squares += min(np.square(found - wanted).sum() for found in tries)
    blocks = sum(
        math.ceil(w / block[0]) * math.ceil(h / block[1]) for w, h in level_sizes(surface.size)
    )
    texels = math.prod(surface.size)
    return -10 * math.log10(squares / texels / surface.outputs), 128 * len(groups) * blocks / texels


def measure(source, bits, folder):
    directory = folder / f"{source.name}-{bits}"
    _, seconds, megabytes = command(
        None, "train", source, "-o", directory, "--bits-per-texel", bits
    )
    result = command(None, "eval", directory, source)[0]
    maps = open_source(open_device(), str(source)).maps()
    theirs, their_bits = astc(maps, BLOCKS[bits], folder)
    ours, verdict = result["psnr"], result["verdict"]
    learned, texture = verdict["learned"], verdict["texture"]
    worst = min(level["psnr"] for level in result["levels"][1:]) - ours
    print(
        f"{source.name}, {maps.surface.outputs} channels of {maps.surface.size}: "
        f"{ours:.1f} dB in {result['bitsPerTexel']:.2f} bits; "
        f"ASTC {theirs:.1f} in {their_bits:.2f}; "
        f"{texture['formats']} {texture['psnr']:.1f}; worst level {worst:+.1f}; "
        f"lit {learned['display']['psnr']:.1f} to BC's {texture['display']['psnr']:.1f}, "
        f"FLIP {learned['display']['flip']:.3f}; {learned['cost']} multiply-adds, "
        f"{learned['ms'] / texture['ms']:.1f}x plain textures' time; best: {verdict['best']}; "
        f"{seconds:.0f} s, {megabytes:,.0f} MB",
        flush=True,
    )
    return ours - theirs, ours - texture["psnr"], worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--bits", nargs="+", type=int, choices=BLOCKS, default=list(BLOCKS))
    parser.add_argument("--keep", type=Path, help="for the checkpoints")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        for bits in arguments.bits:
            over_astc, over_bc, worst = zip(
                *(measure(source, bits, folder) for source in arguments.sources), strict=True
            )
            print(
                f"At {bits} bits: {statistics.mean(over_astc):+.1f} dB over ASTC, "
                f"{statistics.mean(over_bc):+.1f} over BC; the worst level is {min(worst):+.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
