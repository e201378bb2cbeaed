"""`--model auto` beside H.264 in the same bytes, on costly shaders.

    python benchmarks/video.py SHADER... [--size WxH] [--max-kib N] [--range A B] [--keep DIR]

Each SHADER is a Shadertoy export or any other source. This runs `train` and `eval` as a user would.
Scores are over all pixels of 60 frames a second, none of which training saw. The video is scored on
the frames that it encoded, which favours it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*words):
    """What the command prints as JSON, and its peak memory in MiB."""
    command = [sys.executable, "-m", "learned_shader", *map(str, words), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed.")
    # Linux counts kilobytes, and macOS bytes.
    return json.loads(printed), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(shader, directory, arguments):
    flags = ["--size", arguments.size, "--max-kib", arguments.max_kib, "--range", *arguments.range]
    flags += ["--model", arguments.model, "--no-holdout"]
    trained, mebibytes = run("train", shader, "-o", directory, *flags)
    verdict = run("eval", directory, shader)[0]["verdict"]
    ours, video = verdict["learned"], verdict["video"]
    row = {"gain": ours["playback"]["psnr"] - video["psnr"], "seconds": trained["seconds"]}
    row["speed"] = verdict["source"]["ms"] / ours["ms"]
    print(Path(shader).stem)
    for name, each in {"learned": ours, "H.264": video}.items():
        scores = ", ".join(f"{key} {db:.2f} dB" for key, db in each["playback"].items())
        print(f"  {name:<8} {each['bytes']:,} bytes: {scores}")
    print(
        f"  {row['gain']:+.2f} dB; draws {row['speed']:.1f} times as fast as the source; "
        f"trained in {row['seconds']:.0f} s and {mebibytes:,.0f} MiB",
        flush=True,
    )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shaders", nargs="+")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--max-kib", default=256)
    parser.add_argument("--range", nargs=2, default=(1, 3))
    parser.add_argument("--keep", type=Path, help="a folder for the checkpoints")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        rows = [measure(each, folder / Path(each).stem, arguments) for each in arguments.shaders]
    print(f"Mean gain over H.264: {statistics.mean(row['gain'] for row in rows):+.2f} dB")
    print(f"Median speed over the source: {statistics.median(row['speed'] for row in rows):.1f}x")
    print(f"Longest run: {max(row['seconds'] for row in rows):.0f} s")


if __name__ == "__main__":
    main()
