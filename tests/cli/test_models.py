"""Choosing a model on the command line, and what each kind is for."""

import json

import numpy as np
import pytest

from learned_shader import LearnedShader, Trainer
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.encodings.grid_layout import Layout
from learned_shader.encodings.grid_survey import survey
from learned_shader.encodings.room import Room
from learned_shader.kinds.task import Request
from learned_shader.mlp.planning import Planner
from learned_shader.mlp.task import NetworkTask
from learned_shader.run.trials import Trials
from learned_shader.sources import open_source
from learned_shader.sources.scene import Scene

from support import HEAD, contents, drawn, first_is_quick, held_out_mask, train, upload

QUICK = ("--batch-size", 512, "--json", "--steps")


@pytest.fixture
def small(tmp_path):
    """A model that compiles quickly."""
    (tmp_path / "small.toml").write_text("hidden = [16, 16]")
    return ("--model", tmp_path / "small.toml")


@pytest.mark.slow
def test_grids_fit_detail_and_serve_every_command(cli, tmp_path):
    scene, out = tmp_path / "detail.wgsl", tmp_path / "out"
    scene.write_text(
        f"{HEAD} return vec4f(.5 + .5 * sin(vec3f(14, 19, 23) * length(xy) + parameter), 1); }}"
    )
    size = ("--size", "64x48")
    plain = cli("train", scene, "-o", tmp_path / "tiny", *size, "--batch-size", 256, "--steps", 200)
    assert "poor fit" in plain.stderr
    assert "Try --model auto" in plain.stderr

    flags = ("--model", "grid", "--max-kib", 48, *size, *QUICK)
    result = json.loads(cli("train", scene, "-o", out, *flags, 500).stdout)
    assert result["psnr"] > 30
    assert 40 * 1024 < result["bytes"] == (out / "weights.f16").stat().st_size <= 48 * 1024
    scored = json.loads(cli("eval", out, scene, "--json").stdout)
    assert scored["psnr"] == pytest.approx(result["psnr"], abs=0.05)
    assert "feature grids" in cli("info", out).stdout
    assert "a.wgsl.grid0.f16" in cli("export", out, "-o", tmp_path / "a.wgsl").stderr

    before = contents(out)["weights.f16"]
    cli("train", scene, "-o", out, "--resume", out, *flags, 500)
    assert contents(out)["weights.f16"] == before
    for other in (("--model", "wide"), ("--max-kib", 32), ("--transform", "log")):
        refused = cli("train", scene, "-o", out, "--resume", out, *other, status=1)
        assert "The model cannot change" in refused.stderr


def layout_of(device, source, holdout=True, alpha="mask"):
    given = {"size": (64, 48), "holdout": holdout, "alpha": alpha}
    task = NetworkTask(Request(device, given, source))
    return survey(
        Planner(task, Trials(task), False)._preview("linear"), False, Room(16_000, 2**20), Layout()
    )


def test_the_budget_goes_where_the_source_changes(device):
    def depth(color):
        source = Scene(device, "a", f"{HEAD} return vec4f(vec3f({color}), 1); }}")
        return layout_of(device, source).depth

    assert depth("sin(40 * xy.x * xy.y)") == 1
    assert 1 < depth("sin(40 * xy.x * xy.y + 0.3 * parameter)") <= 4
    assert depth("sin(2 * xy.x + 20 * parameter)") >= 16


def test_alpha_that_moves_gets_a_time_axis(device):
    source = Scene(device, "a", f"{HEAD} return vec4f(1, 1, 1, sin(2 * xy.x + 20 * parameter)); }}")
    assert layout_of(device, source, alpha="learn").depth >= 16


def test_held_out_pixels_do_not_shape_the_grids(device, tmp_path):
    for number in range(3):
        np.save(tmp_path / f"{number}.npy", held_out_mask(64, 48) * float(number))
    source = open_source(device, str(tmp_path))
    assert layout_of(device, source).depth == 1
    assert layout_of(device, source, holdout=False).depth > 1


@pytest.mark.slow
def test_a_sky_has_no_seam(cli, device, small, tmp_path):
    flags = ("--domain", "direction", "--size", "64x32", *small, *QUICK, 600)
    assert json.loads(cli("train", "sky", "-o", tmp_path / "out", *flags).stdout)["psnr"] > 30
    picture = drawn(device, LearnedShader.load(device, tmp_path / "out"), 0, (1024, 512))[..., :3]
    assert np.abs(picture[:, 0] - picture[:, -1]).max() <= np.abs(np.diff(picture, axis=1)).max()
    assert np.ptp(picture[0], axis=0).max() < 0.02


def test_alpha_can_be_learned(cli, small, tmp_path):
    y, x = np.mgrid[0:1:24j, 0:1:32j]
    image = np.dstack([x, y, 0 * x + 0.5, x * y])
    np.save(tmp_path / "a.npy", image)
    out = tmp_path / "out"
    result = cli("train", tmp_path / "a.npy", "-o", out, "--alpha", "learn", *small, *QUICK, 400)
    assert json.loads(result.stdout)["validShare"] == 1
    assert read_checkpoint(out).as_json()["outputs"][1] == {"name": "alpha", "channels": 1}
    cli("render", out, "-o", tmp_path / "b.npy")
    assert np.abs(np.load(tmp_path / "b.npy") - image).mean((0, 1)).max() < 0.02


def relative_errors(device, transform, loss):
    """Across a ramp from 0.01 to 10,000."""
    ramp = np.geomspace(0.01, 10_000, 60)
    image = np.dstack([np.tile(ramp, (16, 1))] * 3 + [np.ones((16, 60))])
    model = {"hidden": [16, 16], "transform": transform}
    with Trainer(device, model=model, loss=loss, parameter_range=None, total_steps=2048) as trainer:
        for _ in range(2):
            train(device, trainer, upload(device, image), iterations=1024)
        return np.abs(drawn(device, trainer, size=(60, 16))[..., :3] / image[..., :3] - 1)


@pytest.mark.parametrize("loss", first_is_quick("relative-l2", "l2", "l1"))
def test_six_decades_of_light_keep_their_shadows(device, loss):
    errors = relative_errors(device, "log", loss)
    assert errors[:, :10].mean() < 0.1
    assert errors.mean() < 0.1


@pytest.mark.slow
def test_a_relative_loss_serves_the_shadows_even_with_a_linear_output(device):
    plain, relative = (relative_errors(device, "linear", loss) for loss in ("l2", "relative-l2"))
    assert np.isfinite([plain, relative]).all()
    assert np.median(relative[:, :10]) < np.median(plain[:, :10]) / 10


def test_an_hdr_source_is_told_of_the_log_transform(cli, tmp_path):
    flags = ("--size", "64x36", "--batch-size", 256, "--steps", 8)
    assert "--transform log" in cli("train", "sunset", "-o", tmp_path / "out", *flags).stderr


def test_a_material_is_sent_to_python_before_any_work(cli, tmp_path):
    (tmp_path / "a.json").write_text('{"inputs": {"normal": 3}}')
    result = cli("train", "silk", "-o", tmp_path / "out", "--model", tmp_path / "a.json", status=1)
    assert "takes the inputs normal from a renderer" in result.stderr
    assert not (tmp_path / "out").exists()
