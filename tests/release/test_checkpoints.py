"""Checkpoints that earlier versions wrote still open, draw, export, score and resume.

Nothing in `checkpoints/` is ever edited or made again. Beside each checkpoint NAME is `NAME.npz`,
which a release recorded: `drawn` is its `picture`, and `resumed` is that after `resume`. So the
recipes here use only the commands and the public API. Add one when the format gains a feature.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from learned_shader import FilterTrainer, LearnedFilter, LearnedShader, Trainer

KEPT = Path(__file__).parent / "checkpoints"
SIZE = (32, 18)
# Each with its source, unless it was trained from Python or on pictures that are not kept.
SOURCES = {
    # Schema 1
    "schema1": "stripe",  # resume state 1
    "resume2": "stripe",  # resume state 2, as is all below that names no other
    "tiny": "silk",
    "still": KEPT / "still.png",  # sRGB, and the recipe `classic`
    # Schema 2
    "schema2": None,  # sines, grids, a direction, a logarithm and alpha; resume state 1
    "sky": "sunset",
    "material": None,  # inputs, two parameters and many outputs
    "clamped": KEPT / "hdr_sky.glsl",  # from before GLSL could be HDR
    "looped": KEPT / "ramp.wgsl",  # from when a loop's fade read outside its range
    "motion": "silk",  # packed grids, and a loop
    "compressed": "silk",  # every compressed codec
    "gathering": None,  # resume state 3, with gradients that wait in their sums
    "tiled": KEPT / "still.png",  # x and y repeat
    "sliders": KEPT / "lamp.wgsl",  # no resume state
    "sliders_run": KEPT / "lamp.wgsl",  # a replay pool with regions
    "function": KEPT / "lamp.wgsl",  # no resume state
    "function_run": KEPT / "lamp.wgsl",
    "surface": KEPT / "tiles.wgsl",  # a material in BC5, with a slider and a span
    "surface_rgba4": KEPT / "tiles.wgsl",
    "angles": KEPT / "dome.glsl",  # a sky that follows the sun; no resume state
    "traced": KEPT / "smoke.glsl",  # a plain table over rows of weights, with a held uniform
    # Filters
    "blur": None,
    "filter": "sculpture",
    "upscaler": "sculpture",
    "luma": None,  # no resume state
    "luma_run": "silk",
}
SURFACES = ("surface", "surface_rgba4")
RESUMABLE = [name for name in SOURCES if (KEPT / name / "resume.npz").exists()]


def cases(names, quick):
    """Each model has kernels of its own to compile."""
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in names]


def metadata(folder):
    return json.loads((folder / "weights.json").read_text("utf-8"))


def is_filter(name):
    return metadata(KEPT / name).get("kind") == "convolutional-filter"


def texture(device, pixels):
    usage = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_DST|COPY_SRC"
    size, pixels = (*pixels.shape[1::-1], 1), pixels.astype(np.float16)
    made = device.create_texture(size=size, format="rgba16float", usage=usage)
    device.queue.write_texture({"texture": made}, pixels, {"bytes_per_row": 8 * size[0]}, size)
    return made


def noise(device, seed, size=SIZE):
    pixels = np.random.RandomState(seed).rand(size[1], size[0], 4)
    pixels[..., 3] = 1
    return texture(device, pixels)


def g_buffer(device, *names):
    return {name: noise(device, seed) for seed, name in enumerate(names, 1)}


def submit(device, record, *arguments, **keywords):
    encoder = device.create_command_encoder()
    record(encoder, *arguments, **keywords)
    device.queue.submit([encoder.finish()])


def read(device, *textures):
    data = [
        device.queue.read_texture({"texture": each}, {"bytes_per_row": 8 * each.width}, each.size)
        for each in textures
    ]
    return np.frombuffer(b"".join(data), np.float16).astype(float)


def load(device, name, folder):
    return (LearnedFilter if is_filter(name) else LearnedShader).load(device, folder)


def picture(device, name, folder):
    model = load(device, name, folder)
    outputs = [noise(device, 0) for _ in range(2 if name in ("material", *SURFACES) else 1)]
    if is_filter(name):
        given = noise(device, 5, (SIZE[0] // model.scale, SIZE[1] // model.scale))
        submit(device, model.evaluate, given, *outputs)
    elif name == "material":
        inputs = g_buffer(device, "uv", "normal")
        submit(device, model.evaluate, outputs, (0.25, 2.5), inputs=inputs)
    elif name in SURFACES:
        submit(device, model.evaluate, outputs, 0.5)
    elif name.startswith("function"):
        submit(device, model.evaluate, *outputs, 0, inputs=g_buffer(device, "place", "power"))
    elif name == "traced":
        submit(device, model.evaluate, *outputs, 0, inputs=g_buffer(device, "p", "iTime"))
    elif name == "angles":
        submit(device, model.evaluate, *outputs, {"LIGHT0_DIRECTION": (0.6, 0.48, -0.64)})
    elif name.startswith("sliders"):
        submit(device, model.evaluate, *outputs, {"parameter": 0.5, "gain": 0.75, "steps": 3})
    else:
        submit(device, model.evaluate, *outputs, 0.5)
    return read(device, *outputs)


def trainer_of(device, name):
    return (FilterTrainer if is_filter(name) else Trainer).resume(device, KEPT / name)


def resume(cli, device, name, folder):
    """Takes eight more steps, and saves them in `folder`."""
    if SOURCES[name]:
        command = ["filter", "train"] if is_filter(name) else ["train"]
        steps = metadata(KEPT / name)["steps"] + 8
        cli(*command, SOURCES[name], "-o", folder, "--resume", KEPT / name, "--steps", steps)
        return
    with trainer_of(device, name) as trainer:
        if name == "material":
            targets, inputs = [noise(device, 3), noise(device, 4)], g_buffer(device, "uv", "normal")
            submit(device, trainer.train, targets, (0.5, 3.0), 8, inputs=inputs)
        elif is_filter(name):
            submit(device, trainer.train, noise(device, 1), noise(device, 2), 8)
        else:
            submit(device, trainer.train, noise(device, 1), 0.5, 8)
        trainer.save(folder)


def test_every_kept_checkpoint_is_listed():
    assert {path.parent.name for path in KEPT.glob("*/weights.json")} == set(SOURCES)


@pytest.mark.parametrize("name", SOURCES)
def test_it_opens_whole(cli, name):
    shown = json.loads(cli("info", KEPT / name, "--json").stdout)
    assert {key: shown.get(key) for key in metadata(KEPT / name)} == metadata(KEPT / name)
    assert shown["resumable"] == (name in RESUMABLE)
    assert shown["sha256"] in cli("info", KEPT / name).stdout


@pytest.mark.parametrize("name", SOURCES)
def test_it_draws_as_it_did(device, name):
    expected = np.load(KEPT / f"{name}.npz")["drawn"]
    # A sampler may filter packed grids to only 8 bits.
    in_bytes = {"packed", "compressed", "bc5"} & set(metadata(KEPT / name).get("requires", ()))
    tolerance = 0.005 if in_bytes else 0.002
    found = picture(device, name, KEPT / name)
    np.testing.assert_allclose(found, expected, rtol=0.005, atol=tolerance)


@pytest.mark.parametrize("name", ["schema1", "schema2", "motion", "filter"])
def test_the_oldest_draw_as_they_did_before_any_release(device, name):
    expected = np.load(KEPT / f"{name}.npy")
    height, width, channels = expected.shape
    model, output = load(device, name, KEPT / name), noise(device, 0, (width, height))
    if is_filter(name):
        given = np.random.default_rng(0).random((height // 2, width // 2, 4), np.float32)
        submit(device, model.evaluate, texture(device, given), output)
    else:
        submit(device, model.evaluate, output, 0.5)
    found = read(device, output).reshape(height, width, 4)
    np.testing.assert_allclose(found[..., :channels], expected, rtol=0.001, atol=0.005)


@pytest.mark.parametrize("name", SOURCES)
def test_it_exports(cli, device, tmp_path, name):
    for extension in ("wgsl", "glsl", "hlsl", "js", "safetensors"):
        cli("export", KEPT / name, "-o", tmp_path / f"a.{extension}")
        assert (tmp_path / f"a.{extension}").stat().st_size
    device.create_shader_module(code=(tmp_path / "a.wgsl").read_text("utf-8"))


def test_a_traced_function_is_still_written_into_its_shader(cli, tmp_path):
    cli("export", KEPT / "traced", "--format", "source", "-o", tmp_path / "fast.glsl")
    for name, shader in {"found": tmp_path / "fast.glsl", "wanted": SOURCES["traced"]}.items():
        cli(
            "render", shader, "--size", "32x18", "--parameter", 0.59, "-o", tmp_path / f"{name}.npy"
        )
    error = (np.load(tmp_path / "found.npy") - np.load(tmp_path / "wanted.npy"))[..., :3]
    expected = metadata(KEPT / "traced")["metrics"]["parameters"][1]["mse"]
    assert np.mean(error**2) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("name", cases(filter(SOURCES.get, SOURCES), quick=["schema1"]))
def test_it_scores_as_it_did_and_knows_its_source(cli, name):
    result = cli("eval", KEPT / name, SOURCES[name], "--no-verdict", "--json")
    expected = metadata(KEPT / name)["metrics"]["mse"]
    assert not result.stderr
    assert json.loads(result.stdout)["mse"] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("name", cases(RESUMABLE, quick=["resume2"]))
def test_its_resume_state_opens_whole(device, tmp_path, name):
    with trainer_of(device, name) as trainer:
        trainer.save(tmp_path)
    assert (tmp_path / "weights.f16").read_bytes() == (KEPT / name / "weights.f16").read_bytes()
    old, new = (dict(np.load(folder / "resume.npz")) for folder in (KEPT / name, tmp_path))
    before, after = (json.loads(each.pop("header").tobytes()) for each in (old, new))
    assert after["progress"].items() >= before["progress"].items()
    for key in ("buckets", "regions"):
        assert after.get(key) == before.get(key)
    for key, values in old.items():
        np.testing.assert_array_equal(new[key], values, key)


@pytest.mark.parametrize("name", cases(RESUMABLE, quick=["schema1", "blur"]))
def test_it_resumes_as_it_did(cli, device, tmp_path, monkeypatch, name):
    if name == "compressed":  # Its recording took all pixels alike, not more where contrast is.
        monkeypatch.setattr("learned_shader.mlp.options._CANDIDATES", 1)
    resume(cli, device, name, tmp_path / "run")
    assert metadata(tmp_path / "run")["steps"] == metadata(KEPT / name)["steps"] + 8
    # Adapters round differently, and `tuned` may improve. Lost moments or samples would show.
    recorded = dict(np.load(KEPT / f"{name}.npz"))
    before, after = (recorded[key].astype(float) for key in ("drawn", "resumed"))
    found = picture(device, name, tmp_path / "run")
    assert np.linalg.norm(found - after) < 0.2 * np.linalg.norm(after - before)
