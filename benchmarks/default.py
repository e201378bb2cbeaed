"""What `train` gives when it is told nothing about the model, beside `tiny`.

    python benchmarks/default.py SOURCE... [--size WxH] [--keep DIR]

This runs `train` as a user would. Scores are as displayed, over the whole range.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from video import run


def measure(source, folder, size):
    rows = {}
    for name, flags in {"tiny": ["--model", "tiny"], "default": []}.items():
        directory = folder / f"{Path(source).stem}-{name}"
        result, mebibytes = run("train", source, "-o", directory, "--size", size, *flags)
        rows[name] = result["display"]["psnr"]
        print(
            f"{Path(source).stem}, {name}: {rows[name]:.1f} dB in {result['bytes']:,} bytes, "
            f"{result['seconds']:.0f} s and {mebibytes:,.0f} MiB; "
            + ("; ".join(result["flaws"]) or "it looks right"),
            flush=True,
        )
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--size", default="256x144")
    parser.add_argument("--keep", type=Path, help="a folder for the checkpoints")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        rows = [measure(each, folder, arguments.size) for each in arguments.sources]
    for name in rows[0]:
        print(f"Median of {name}: {statistics.median(row[name] for row in rows):.1f} dB")


if __name__ == "__main__":
    main()
