"""Makes every picture in the manual, and the checkpoints in assets/, with today's defaults.

python tools/pictures [PART...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from animations import side_by_side, through_a_day, with_sliders
from PIL import Image

ROOT = Path(__file__).parents[2]
ASSETS = ROOT / "assets"
FIRST_ROW = 585  # the height of a comparison at the default size, with its captions


def run(command, *more, before=()):
    print("learned-shader", command, *more, flush=True)
    words = [*before, sys.executable, "-m", "learned_shader", *command.split(), *more]
    subprocess.run(words, check=True)


def train(scene, flags=""):
    """In the working directory, which is a temporary one."""
    run(f"train {scene} {flags} -o out/{scene}")
    return Path("out", scene)


def keep(checkpoint):
    for name in ("weights.f16", "weights.json"):
        shutil.copyfile(checkpoint / name, ASSETS / checkpoint.name / name)


def stack(checkpoints, width, name):
    """The first row of each one's comparison, one below another."""
    rows = []
    for checkpoint in checkpoints:
        whole = Image.open(checkpoint / "comparison.png")
        row = whole.crop((0, 0, whole.width, FIRST_ROW))
        rows.append(row.resize((width, row.height * width // row.width), Image.Resampling.LANCZOS))
    sheet = Image.new("RGB", (width, sum(row.height for row in rows)))
    for at, row in enumerate(rows):
        sheet.paste(row, (0, at * row.height))
    sheet.save(ASSETS / name, quality=88)


def nebula():
    keep(checkpoint := train("nebula"))
    stack([checkpoint], 1728, "comparison.jpg")


def scenes():
    names = ("stripe", "silk", "sculpture", "sunset")
    stack([train(name, "--model tiny") for name in names], 1200, "scenes.jpg")


def sky():
    keep(train("sky", "--domain direction --transform log --size 512x256"))


def atmosphere():
    sliders = "--vary sun=0:1.2 --vary haze=0.2:4 --vary ground=0:1"
    keep(train("atmosphere", f"{sliders} --steps 20000"))
    run("export", ASSETS / "atmosphere", "-o", "atmosphere.html")
    shutil.copyfile("atmosphere.html", ASSETS / "atmosphere.html")
    with_sliders(ASSETS / "atmosphere", ASSETS / "atmosphere.webp")


def daylight():
    checkpoint = train("daylight", "--vary LIGHT0_DIRECTION")
    through_a_day("daylight", checkpoint, ASSETS / "daylight.webp")


def clouds():
    checkpoint = train("clouds", "--model auto --loop --size 480x270")
    side_by_side("clouds", checkpoint, ASSETS / "clouds.webp")


def bricks():
    whole = Image.open(train("bricks") / "comparison.png").convert("RGB")
    whole.thumbnail((1728, 1728), Image.Resampling.LANCZOS)
    whole.save(ASSETS / "bricks.jpg", quality=88)


def viewer():
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24"]
    run("view nebula --size 448x252 --frames 300 --screenshot", "viewer.png", before=screen)
    shutil.copyfile("viewer.png", ASSETS / "viewer.png")


def hosts():
    """The tests of the exports have the engines draw these."""
    command = [sys.executable, "-m", "pytest", "-q", "tests/targets", "-m", "screenshot"]
    environment = os.environ | {"SCREENSHOTS": str(ASSETS / "hosts"), "CI": "1"}
    subprocess.run(command, cwd=ROOT, env=environment, check=True)


PARTS = {
    each.__name__: each
    for each in (nebula, scenes, sky, atmosphere, daylight, clouds, bricks, viewer, hosts)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    asked = parser.parse_args().parts or list(PARTS)
    if unknown := set(asked) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in asked:
            PARTS[part]()
        os.chdir(ROOT)
