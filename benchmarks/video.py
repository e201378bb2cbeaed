"""`--model auto` beside H.264 and AV1 in the same bytes, on costly shaders.

    python benchmarks/video.py SHADER... [--size WxH] [--max-kib N] [--range A B] [--keep DIR]

Each SHADER is a Shadertoy export or any other source of sRGB colours. This runs `train`
as a user would. Then it scores the result and the videos alike: on the frames that the videos
encode, at 60 a second, and halfway between those, where a video holds its last frame.
AV1 needs the program `ffmpeg`, built with libaom. It is slow for large pictures, and
`--no-av1` leaves it out.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from learned_shader import LearnedShader, open_source
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.gpu.textures import create_frame
from learned_shader.gpu.timing import wall_milliseconds
from learned_shader.run.verdict import video

RATE = 60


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


def av1(frames, nbytes):
    """The decoded frames and the bytes of libaom's largest try that fits, in two passes."""
    height, width = frames[0].shape[:2]
    planes = b"".join(video._planes(frame).tobytes() for frame in frames)
    raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p"]
    with tempfile.TemporaryDirectory() as folder:

        def ffmpeg(*words, given=b""):
            command = ["ffmpeg", "-v", "error", *map(str, words), "-"]
            return subprocess.check_output(command, input=given, cwd=folder)

        def encoded(bit_rate, number):
            words = [*raw, "-s", f"{width}x{height}", "-r", RATE, "-i", "-", "-c:v", "libaom-av1"]
            words += ["-cpu-used", 4, "-b:v", round(bit_rate), "-pass", number, "-f", "obu"]
            return ffmpeg(*words, given=planes)

        bit_rate, tries = 8 * nbytes * RATE / len(frames), []
        encoded(bit_rate, 1)
        while len(tries) < 5 and not (tries and 0.96 <= len(tries[-1]) / nbytes <= 1):
            tries.append(encoded(bit_rate, 2))
            bit_rate *= min(0.98 * nbytes / len(tries[-1]), 2)
        best = min(tries, key=lambda each: (len(each) > nbytes, abs(len(each) - nbytes)))
        decoded = ffmpeg("-f", "obu", "-i", "-", "-vsync", "passthrough", *raw, given=best)
    return map(
        video._colors, np.frombuffer(decoded, np.uint8).reshape(len(frames), -1, width)
    ), len(best)


def speed(device, source, ours, size, span):
    """Ours over the source's. They take turns, so that both meet the same machine."""
    frame = create_frame(device, size)

    def milliseconds(draw, time):
        return wall_milliseconds(device, lambda encoder: draw(encoder, frame, time))

    times = np.linspace(*span, 10).tolist()
    # The first turn compiles.
    turns = [[milliseconds(draw, t) for draw in (source.render, ours.evaluate)] for t in times][1:]
    return np.divide(*np.median(turns, 0))


def scores(device, source, ours, size, arguments):
    """For each rival: a video's bytes, and the PSNR on the frames and between them."""
    (low, high), nbytes = arguments.range, 1024 * arguments.max_kib
    times = np.linspace(low, high, 2 * round(RATE * (high - low)) + 1).tolist()

    def drawn(draw, times):
        return (
            np.nan_to_num(render_pixels(device, draw, size, t)[..., :3]).clip(0, 1) for t in times
        )

    def psnr(found, wanted):
        errors = [np.mean((a - b) ** 2, dtype=float) for a, b in zip(found, wanted, strict=True)]
        return -10 * np.log10(np.mean(errors))

    on, between = (list(drawn(source.render, times[first::2])) for first in (0, 1))
    found = {
        "learned": (
            psnr(drawn(ours.evaluate, times[::2]), on),
            psnr(drawn(ours.evaluate, times[1::2]), between),
        )
    }
    h264 = video.encode(on, "srgb", RATE, nbytes)
    videos = {"H.264": (h264.frames(), h264.nbytes)}
    videos |= {} if arguments.no_av1 else {"AV1": av1(on, nbytes)}
    for name, (frames, used) in videos.items():
        decoded = list(frames)
        found[name] = used, psnr(decoded, on), psnr(decoded[:-1], between)
    return found


def train(shader, directory, arguments):
    flags = ["--size", arguments.size, "--max-kib", arguments.max_kib, "--range", *arguments.range]
    return (
        shader,
        directory,
        *run("train", shader, "-o", directory, "--model", arguments.model, *flags),
    )


def measure(shader, directory, trained, mebibytes, arguments):
    device, size = open_device(), tuple(map(int, arguments.size.split("x")))
    source, ours = open_source(device, shader), LearnedShader.load(device, directory)
    row = {
        "seconds": trained["seconds"],
        "speed": speed(device, source, ours, size, arguments.range),
    }
    found = scores(device, source, ours, size, arguments)
    found["learned"] = trained["bytes"], *found["learned"]
    print(Path(shader).stem)
    for name, (nbytes, on, between) in found.items():
        print(f"  {name:<8} {nbytes:,} bytes: {on:.2f} dB, and {between:.2f} between frames")
        row[name] = found["learned"][1] - on
    print(
        f"  draws {row['speed']:.1f} times as fast as the source; "
        f"trained in {row['seconds']:.0f} s and {mebibytes:,.0f} MiB",
        flush=True,
    )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shaders", nargs="+")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--max-kib", type=int, default=256)
    parser.add_argument("--range", nargs=2, type=float, default=(1, 3))
    parser.add_argument("--keep", type=Path, help="a folder for the checkpoints")
    parser.add_argument("--no-av1", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        # All of these come first, because a child's peak memory starts at its parent's.
        runs = [train(each, folder / Path(each).stem, arguments) for each in arguments.shaders]
        rows = [measure(*each, arguments) for each in runs]
    for name in filter(rows[0].__contains__, ("H.264", "AV1")):
        gains = [row[name] for row in rows]
        print(f"Gain over {name}: {statistics.mean(gains):+.2f} dB; the worst, {min(gains):+.2f}")
    print(f"Median speed over the source: {statistics.median(row['speed'] for row in rows):.1f}x")
    print(f"Longest run: {max(row['seconds'] for row in rows):.0f} s")


if __name__ == "__main__":
    main()
