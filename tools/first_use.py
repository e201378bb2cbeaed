"""Runs the README's commands, and each kind of source, in the current directory.

It uses whichever learned-shader this Python has installed, and fails if any picture is wrong.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SIZE = ("--size", "64x36")
GLSL = "void mainImage(out vec4 O, vec2 F) { O = vec4(F / iResolution.xy, .5, 1); }"
TEXTS = {
    "a.glsl": GLSL,
    "a.json": json.dumps({"renderpass": [{"type": "image", "code": GLSL}]}),
    "a.wgsl": """fn scene(xy: vec2f, parameter: f32) -> vec4f {
        let encoded = vec3f(0.5 + xy * vec2f(0.5, -0.5), 0.5);
        return vec4f(pow((encoded + 0.055) / 1.055, vec3f(2.4)), 1.0);
    }""",
    "a.py": """import numpy as np
class Source:
    color_space = "srgb"
    def __init__(self, device): pass
    def render(self, frame, parameter):
        x, y = np.meshgrid(np.linspace(0, 1, frame.width), np.linspace(1, 0, frame.height))
        return np.dstack([x, y, 0 * x + 0.5])
""",
}


def run(*arguments: str) -> str:
    print("learned-shader", *arguments, flush=True)
    command = [Path(sys.executable).with_name("learned-shader"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def require(holds: bool, problem: str) -> None:
    if not holds:
        sys.exit(problem)


def main_job() -> None:
    trained = json.loads(run("train", "silk", "-o", "run", *SIZE, "--steps", "600", "--json"))
    require(trained["psnr"] > 25, f"Training reached only {trained['psnr']:.1f} dB.")
    scored = json.loads(run("eval", "run", "silk", "--json"))
    require(abs(scored["psnr"] - trained["psnr"]) < 0.1, "eval disagrees with train.")
    run("train", "silk", "-o", "run", "--resume", "run", "--steps", "640")
    for extension in ("glsl", "html", "safetensors"):
        run("export", "run", "-o", f"run.{extension}")
    run("view", "run", "--frames", "2", "--screenshot", "window.png")
    require(np.asarray(Image.open("window.png")).std() > 10, "The viewer's window is blank.")


def sources() -> None:
    """All of them show the same ramps, and the pictures are written by `render` too."""
    for name, text in TEXTS.items():
        Path(name).write_text(text)
    Path("frames").mkdir()
    pictures = ["frames/1.png", "frames/2.png", "a.jpg", "a.webp", "a.tif", "a.exr"]
    for name in pictures:
        run("render", "a.glsl", "-o", name, *SIZE)
    for name in ("a.gif", "a.mp4"):
        run("render", "a.glsl", "-o", name, *SIZE, "--frames", "3")
    x, y = np.meshgrid(np.linspace(0, 255, 64), np.linspace(255, 0, 36))
    expected = np.dstack([x, y, np.full_like(x, 128)])
    for source in (*TEXTS, *pictures[1:], "a.gif", "a.mp4", "frames"):
        run("render", source, "-o", "seen.png", *SIZE)
        error = np.abs(np.asarray(Image.open("seen.png"))[..., :3] - expected).mean()
        require(error < 6, f"{source} is drawn wrongly: the mean error is {error:.1f} of 255.")


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(main_job), pool.submit(sources)]:
            job.result()
