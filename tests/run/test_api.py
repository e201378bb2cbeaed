"""`learn` and `open_source` do what the commands do."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from learned_shader import LearnedShaderError, learn, open_source
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.gpu.offscreen import render_pixels, submit
from learned_shader.media.images import to_bytes
from learned_shader.run.headless import HeadlessRun

from support import RELEASED, ROOT, contents

TOY = "uniform vec2 tint; void mainImage(out vec4 c, vec2 p) { c = vec4(tint, iTime / 9., 1); }"
INTERRUPTING = """
import signal
import numpy as np

class Source:
    size, calls = (16, 9), 0
    def __init__(self, device): pass
    def render(self, frame, parameter):
        self.calls += 1
        if self.calls == 3 and INTERRUPT.exists():
            signal.raise_signal(signal.SIGINT)
        return np.full((9, 16, 3), parameter)

INTERRUPT = __import__("pathlib").Path("interrupt")
"""


@pytest.fixture(autouse=True)
def _own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_learn_writes_and_returns_what_train_does(cli):
    flags = ("--size", "32x18", "--steps", 40, "--range", 0, 3, "--seed", 5, "--no-holdout")
    printed = json.loads(cli("train", "silk", "-o", "a", *flags, "--json").stdout)
    options = {"size": (32, 18), "parameter_range": (0, 3), "seed": 5, "holdout": False}
    report = learn("silk", Path("b"), steps=40, **options)
    assert report | {"seconds": 0} == printed | {"seconds": 0}
    assert contents(Path("a")) == contents(Path("b"))
    with pytest.raises(LearnedShaderError, match="--seed cannot change"):
        learn("silk", "b", resume="b", seed=6)
    with pytest.raises(LearnedShaderError, match="already holds a checkpoint"):
        learn("silk", "b")


@pytest.mark.slow
def test_learn_takes_up_a_filter_from_its_checkpoint():
    report = learn("sculpture", "a", scale=2, size=(32, 18), steps=4)
    assert "bicubic_psnr" in report
    assert learn("sculpture", "a", resume="a", steps=6)["steps"] == 6


@pytest.mark.slow
def test_ctrl_c_saves_and_then_interrupts_the_script():
    # A shell starts a job in the background with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Path("a.py").write_text(INTERRUPTING)
    learn("a.py", "whole", steps=64)
    Path("interrupt").touch()
    with pytest.raises(KeyboardInterrupt):
        learn("a.py", "parts", steps=64)
    assert 0 < read_checkpoint("parts").metadata["steps"] < 64
    Path("interrupt").unlink()
    learn("a.py", "parts", resume="parts")
    assert read_checkpoint("parts").data == read_checkpoint("whole").data


def test_ctrl_c_during_scoring_is_not_lost(monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    score = HeadlessRun.score
    monkeypatch.setattr(
        HeadlessRun, "score", lambda run: signal.raise_signal(signal.SIGINT) or score(run)
    )
    Path("a.py").write_text(INTERRUPTING)
    with pytest.raises(KeyboardInterrupt):
        learn("a.py", "run", steps=64)
    assert read_checkpoint("run").metadata["metrics"]["psnr"] > 0


BESIDE_A_HOST = """
import gc, learned_shader
from learned_shader.gpu.adapters import find_adapter
from learned_shader.gpu.offscreen import render_pixels

device = find_adapter("opengl").request_device_sync()
source = learned_shader.open_source(device, "silk")
before = render_pixels(device, source.render, (8, 4), 0)
learned_shader.learn("silk", "run", size=(16, 9), steps=1, recipe="classic", adapter="opengl")
gc.collect()
assert before.any() and (render_pixels(device, source.render, (8, 4), 0) == before).all()
"""


@pytest.mark.slow
def test_learn_leaves_the_hosts_opengl_device_working():
    subprocess.run([sys.executable, "-c", BESIDE_A_HOST], check=True)


def test_a_source_fills_a_view_whose_format_is_stated(device):
    Path("a.glsl").write_text(TOY)
    source = open_source(device, "a.glsl", uniforms={"tint": (0.2, 0.6)})
    texture = device.create_texture(
        size=(8, 4, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC"
    )
    submit(device, lambda e: source.render(e, texture.create_view(), 9, format="rgba8unorm"))
    pixels = device.queue.read_texture({"texture": texture}, {"bytes_per_row": 32}, texture.size)
    assert list(pixels) == [51, 153, 255, 255] * 32
    with pytest.raises(ValueError, match="format"):
        submit(device, lambda e: source.render(e, texture, format="nothing"))


def test_a_source_renders_what_the_command_does(cli, device):
    cli("render", "sunset", "-o", "a.npy", "--size", "24x10", "--parameter", 0.5)
    source = open_source(device, "sunset")
    np.testing.assert_array_equal(
        render_pixels(device, source.render, (24, 10), 0.5), np.load("a.npy")
    )
    assert (source.size, source.parameter_range, source.color_space) == (
        (960, 540),
        (-1, 1),
        "linear",
    )


@pytest.mark.parametrize("format", ["rgba8unorm", "rgba8unorm-srgb"])
def test_an_srgb_source_keeps_its_numbers_in_any_format(device, format):
    Path("a.glsl").write_text(TOY)
    source = open_source(
        device, Path("a.glsl"), uniforms={"tint": (0.2, 0.6)}, parameter_range=(0, 6)
    )
    usage = "RENDER_ATTACHMENT|COPY_SRC"
    textures = [device.create_texture(size=(8, 4, 1), format=format, usage=usage) for _ in range(2)]
    submit(device, lambda e: [source.render(e, textures[0]), source.render(e, textures[1], 9)])
    for texture, blue in zip(textures, (1 / 3, 1), strict=True):
        data = device.queue.read_texture({"texture": texture}, {"bytes_per_row": 32}, texture.size)
        expected = to_bytes(np.float32([[[0.2, 0.6, blue, 1]]]), "srgb").ravel()
        assert np.abs(np.reshape(data, (-1, 4)) - expected.astype(int)).max() <= 1


def test_a_still_has_no_range(device):
    still = RELEASED / "still.png"
    assert open_source(device, still).parameter_range is None
    with pytest.raises(ValueError, match="is a still"):
        open_source(device, still, parameter_range=(0, 1))


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("silk", {"steps": 5}, "no option steps here"),
        ("silk", {"channels": {0: "a.png"}}, "is for Shadertoy"),
        (Path("silk"), {}, "neither a file nor"),
        (None, {}, "must be a path"),
    ],
)
def test_a_mistake_in_opening_is_named(device, source, options, words):
    with pytest.raises(ValueError, match=words):
        open_source(device, source, **options)


@pytest.mark.slow
def test_the_manuals_script(device, monkeypatch):
    text = (ROOT / "docs" / "python.md").read_text("utf-8")
    blocks = [
        each for each in re.findall(r"```python\n(.*?)```", text, re.DOTALL) if "import" in each
    ]
    names = {"device": device}
    for block in blocks:
        exec(block, names)
    assert names["report"]["psnr"] > 25
    assert read_checkpoint("out/mine").metadata["sourceShaderDigest"] == names["source"].digest
