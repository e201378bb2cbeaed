"""How many real Shadertoy shaders draw, and how many draw as Mesa's own GLSL compiler draws them.

    python benchmarks/shadertoy.py COLLECTION {liked,random,buffers} [--count N] [--seed N]

COLLECTION is a checkout of github.com/wurishi/shadertoygraph. `liked` takes its most liked shaders,
`random` draws from all of them, and `buffers` from those with a buffer or cube map pass. Where it
lacks one of the site's files, such as a video, another of its pictures stands in.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import threading
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from workers import Worker, drawer

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from mesa_shadertoy import Mesa, tab

SIZE, TIME, FRAMES = (160, 90), 1.5, 5  # a shader with feedback is compared after that many frames
TOLERANCE, SHARE = 2 / 255, 0.99  # a match has that share of its pixels within the tolerance
CLOSE = 40  # dB, for one that is no match
SECONDS = 120
BUFFERS = {"4dXGR8": "A", "XsXGR8": "B", "4sXGR8": "C", "XdfGR8": "D"}
NAMES = {id: f"Buffer {letter}" for id, letter in BUFFERS.items()} | {"4dX3Rr": "Cube A"}
RED = ("Xdf3zn", "4sf3Rn", "4dXGzn", "4sf3Rr")
# Mesa leaves a negative number's power undefined. This is what other drivers and we make of it.
WHOLE_POWERS = (
    "float site_pow(float x, float y) { return y != floor(y) ? pow(x, y) : y == 0. ? 1. :"
    " pow(abs(x), y) * (x < 0. && mod(y, 2.) == 1. ? -1. : 1.); }\n"
    + "".join(
        f"vec{n} site_pow(vec{n} x, vec{n} y) {{ return vec{n}("
        + ", ".join(f"site_pow(x[{at}], y[{at}])" for at in range(n))
        + "); }\n"
        for n in (2, 3, 4)
    )
)


class Media:
    """A folder with the collection's files under the names that the site gives them."""

    def __init__(self, collection, folder):
        self.folder, textures = folder, collection / "textures"
        stems = re.findall(r"^ +'?(\w{6})'?: '(\w+)',", (collection / "gen.js").read_text(), re.M)
        files = {path.stem: path for path in sorted(textures.rglob("*.*"))}
        self._known = {id: files[stem] for id, stem in stems if stem in files}
        self._spare = {
            "cubemap": sorted(set(textures.glob("cubemaps/*")) - set(textures.glob("*/*_*"))),
            "volume": sorted(textures.glob("*.bin")),
            "texture": sorted(textures.glob("*.jpeg")),
        }

    def files(self, entry):
        spare = self._spare.get(entry["type"], self._spare["texture"])
        own = self._known.get(entry["id"]) or spare[zlib.crc32(entry["id"].encode()) % len(spare)]
        ends = ["", *(f"_{n}" for n in range(1, 6) if entry["type"] == "cubemap")]
        name = PurePosixPath(entry["filepath"])
        links = {
            self.folder / (name.stem + e + name.suffix): own.with_stem(own.stem + e) for e in ends
        }
        for link, file in links.items():
            if not link.exists():
                link.write_bytes(file.read_bytes())
        return list(links)


def channel(entry, media, drawn):
    """As `Mesa.draw` takes it, or None if it reads nothing."""
    kind, sampler = entry["type"], entry["sampler"]
    how = {key: sampler[key] for key in ("filter", "wrap")} | {"type": kind}
    how |= {key: sampler[key] == "true" for key in ("vflip", "srgb")}
    if entry["id"] in NAMES:
        return (entry["channel"], NAMES[entry["id"]], how) if NAMES[entry["id"]] in drawn else None
    if kind == "keyboard":
        return entry["channel"], np.full((3, 256, 4), (0, 0, 0, 255), np.uint8), how
    if kind in ("music", "musicstream", "mic"):
        silence = np.uint8([[(level, 0, 0, 255)] * 512 for level in (0, 128)])
        return entry["channel"], silence, how | {"type": "music", "vflip": False}
    files = media.files(entry)
    if kind == "volume":
        data = np.frombuffer(files[0].read_bytes()[20:], np.uint8).reshape(32, 32, 32, -1)
        pixels = np.full((32, 32, 32, 4), (0, 0, 0, 255), np.uint8)
        pixels[..., : data.shape[-1]] = data
    else:
        pixels = np.stack([Image.open(file).convert("RGBA") for file in files])
        pixels = pixels if kind == "cubemap" else pixels[0]
    if entry["id"] in RED:
        pixels[..., 1:] = 0, 0, 255
    return entry["channel"], pixels, how


def tabs_of(export, media):
    passes = export["renderpass"]
    common = "".join(entry["code"] + "\n" for entry in passes if entry["type"] == "common")
    named = [
        ("Image" if entry["type"] == "image" else NAMES[entry["outputs"][0]["id"]], entry)
        for entry in passes
        if entry["type"] in ("image", "buffer", "cubemap")
    ]
    drawn = dict(named)
    # By name, unless buffers are repeated.
    named.sort(key=lambda each: each[0][: 1 if len(drawn) < len(named) else None])
    return [
        tab(
            common + entry["code"],
            list(filter(None, (channel(each, media, drawn) for each in entry["inputs"]))),
            name,
        )
        for name, entry in named
    ]


def mesa():
    return Mesa().draw


def likeness(ours, expected):
    share = np.mean(np.abs(ours - expected).max(-1) <= TOLERANCE)
    psnr = -10 * np.log10(max(np.mean((ours - expected) ** 2), 1e-10))
    outcome = "match" if share >= SHARE else "close" if psnr >= CLOSE else "differs"
    return outcome, f"{share:.1%} of pixels agree, {psnr:.1f} dB"


class Judge(threading.local):
    def __init__(self, media, compares, pictures):
        self._media, self._compares, self._pictures = media, compares, pictures
        self._ours, self._mesa = Worker(drawer), Worker(mesa)

    def __call__(self, path, tabs):
        """The outcome, and a remark."""
        options = {"include_folders": [self._media.folder]}
        result = self._ours(SECONDS, path, options, SIZE, TIME, (FRAMES - 1) / 60)
        if isinstance(result, str):
            return "not drawn", result
        ours, has_feedback = result
        self._save(path.stem, ours)
        if not self._compares:
            return "drawn", ""
        times = np.arange(FRAMES) / 60 if has_feedback else TIME
        expected = self._mesa(SECONDS, tabs, SIZE, times)
        if isinstance(expected, str):
            return "drawn, but not by Mesa", " ".join(expected.split())[:200]
        outcome, remark = likeness(ours, expected)
        if outcome != "match" and any("pow" in each["code"] for each in tabs):
            self._save(f"{path.stem}-mesa", expected)
            codes = (WHOLE_POWERS + re.sub(r"\bpow\b", "site_pow", each["code"]) for each in tabs)
            tabs = [each | {"code": code} for each, code in zip(tabs, codes, strict=True)]
            other = self._mesa(SECONDS, tabs, SIZE, times)
            if not isinstance(other, str) and likeness(ours, other)[0] == "match":
                return "match, given whole powers", remark
        return outcome, remark

    def _save(self, name, pixels):
        if self._pictures:
            Image.fromarray(np.uint8(pixels * 255 + 0.5)).save(self._pictures / f"{name}.png")


def chosen(collection, which, count, seed):
    paths = sorted((collection / "export").glob("*_*.json"))
    if which == "liked":
        likes = {path: re.search(rb'"likes": *(\d+)', path.read_bytes()) for path in paths}
        return sorted(paths, key=lambda path: -int(likes[path][1] if likes[path] else 0))[:count]
    random.Random(seed).shuffle(paths)

    def has_buffers(path):
        types = {entry["type"] for entry in json.loads(path.read_bytes())["renderpass"]}
        return bool(types & {"buffer", "cubemap"})

    return list(islice(filter(has_buffers, paths) if which == "buffers" else paths, count))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("which", choices=("liked", "random", "buffers"))
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--only", nargs="+", metavar="ID", help="try these of them again")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--pictures", type=Path, help="a folder to save them in")
    arguments = parser.parse_args()
    paths = chosen(arguments.collection, arguments.which, arguments.count, arguments.seed)
    paths = [path for path in paths if path.name.startswith(tuple(arguments.only or [""]))]
    counts, lock = Counter(), threading.Lock()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        media = Media(arguments.collection, Path(folder))
        judge = Judge(media, arguments.which != "liked", arguments.pictures)

        def judged(path):
            with lock:
                tabs = tabs_of(json.loads(path.read_bytes()), media)
            return judge(path, tabs)

        for path, (outcome, remark) in zip(paths, pool.map(judged, paths), strict=True):
            counts[outcome] += 1
            print(f"{path.name}: {outcome}: {remark}", flush=True)
    for outcome, count in counts.most_common():
        print(f"{count} of {len(paths)} ({count / len(paths):.1%}): {outcome}")


if __name__ == "__main__":
    main()
