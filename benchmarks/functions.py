"""Functions that are traced and replaced in their shaders, by the final picture and its time.

    python benchmarks/functions.py SHADER:FUNCTION... [--size WxH] [--keep DIR]

This runs `train` with no other flags, and `eval`, as a user would.
"""

import argparse
import tempfile
from pathlib import Path

from harness import command


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--keep", type=Path, help="a folder to leave the checkpoints in")
    parser.add_argument("--adapter")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for shader, function in (each.rsplit(":", 1) for each in arguments.cases):
            saved = (arguments.keep or Path(temporary)) / f"{Path(shader).stem} {function}"
            flags = ["--function", function, "--size", arguments.size, "-o", saved]
            trained, seconds, _ = command(arguments.adapter, "train", shader, *flags)
            verdict = command(arguments.adapter, "eval", saved, shader)[0]["verdict"]
            print(
                f"{saved.name}: {verdict['share']:.0%} of the time; "
                f"{verdict['learned']['display']['psnr']:.1f} dB in {trained['bytes']:,} bytes and "
                f"{seconds:.0f} s; {verdict['source']['ms'] / verdict['learned']['ms']:.2f} times "
                f"as fast. {verdict['sentence']} {verdict['advice'] or ''}",
                flush=True,
            )


if __name__ == "__main__":
    main()
