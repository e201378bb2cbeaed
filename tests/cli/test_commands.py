import json
import os
import shutil
import subprocess
import sys

import imageio.v3 as imageio
import numpy as np
import pytest

from support import COMMAND, ROOT, SCHEMA_1, expected_image, held_out_mask, saved_weights


def test_render_a_checkpoint_at_its_own_size_and_the_middle_of_its_range(cli, tmp_path):
    cli("render", SCHEMA_1, "-o", tmp_path / "a.npy")
    pixels = np.load(tmp_path / "a.npy")
    assert (pixels.shape, pixels.dtype) == ((9, 16, 4), np.float32)
    expected = expected_image(saved_weights(SCHEMA_1), 0, (16, 9))
    np.testing.assert_allclose(pixels[..., :3], expected, atol=1e-4)


def test_render_a_scene(cli, tmp_path):
    cli("render", "stripe", "-o", tmp_path / "a.png", "--parameter", -30)
    image = imageio.imread(tmp_path / "a.png")
    assert image.shape == (540, 960, 3)
    assert image[0, 480].tolist() == [249, 56, 231]


def test_eval_reports_what_the_rendered_files_show(cli, tmp_path):
    for name, subject in [("source", "stripe"), ("learned", SCHEMA_1)]:
        cli("render", subject, "-o", tmp_path / f"{name}.npy", "--size", "16x9", "--parameter", 1.5)
    error = np.abs(np.load(tmp_path / "source.npy") - np.load(tmp_path / "learned.npy"))[..., :3]
    arguments = ("eval", SCHEMA_1, "stripe", "--parameter", 1.5, "--parameter", 0, "--no-verdict")
    row = json.loads(cli(*arguments, "--json").stdout)["parameters"][0]
    table = cli(*arguments).stdout
    for name, mask in [("heldOut", held_out_mask(16, 9)), ("trained", ~held_out_mask(16, 9))]:
        assert row[name]["mse"] == pytest.approx(np.mean(error[mask] ** 2), rel=1e-4)
        assert row[name]["maxError"] == pytest.approx(error[mask].max(), rel=1e-4)
        assert f"{row[name]['psnr']:.2f}" in table
    assert "held-out pixels of 16x9 at parameter 1.5, 0 (FP16 weights, peak 1)" in table


def test_eval_says_when_the_source_or_the_size_is_another(cli):
    result = cli("eval", SCHEMA_1, "silk", "--size", "32x18")
    assert "another source" in result.stderr
    assert "on all pixels of 32x18" in result.stdout


def test_info_lists_adapters_and_scenes(cli):
    listed = json.loads(cli("info", "--json").stdout)
    assert set(listed["scenes"]) == {path.stem for path in (ROOT / "scenes").glob("*.wgsl")}
    assert listed["adapters"][0] in cli("info").stdout


def test_a_checkpoints_text_cannot_steer_the_terminal(cli, tmp_path):
    copy = shutil.copytree(SCHEMA_1, tmp_path / "copy")
    metadata = json.loads((copy / "weights.json").read_text()) | {"fixedState": "a\x1b[2J\ud800b"}
    (copy / "weights.json").write_text(json.dumps(metadata))
    assert r"a\x1b[2J\ud800b" in cli("info", copy).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("render", "stripe", "-o", "a.xyz"), 1, ".png"),
        (("render", "stripe", "-o", "a.png", "--size", "big"), 2, "1920x1080"),
        (("render", "stripe", "-o", "a.png", "--parameter", "inf"), 1, "finite"),
        (("render", SCHEMA_1, "-o", "a.png", "--parameter", 3), 1, "0 to 2"),
        (("eval", SCHEMA_1, SCHEMA_1), 1, "checkpoint, not a source"),
        (("info", SCHEMA_1 / "weights.json"), 1, "is a file"),
    ],
    ids=str,
)
def test_mistakes(cli, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli(*arguments, status=status).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers from their Linux loaders")
def test_no_adapter_says_what_to_install(tmp_path):
    names = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES")
    environment = os.environ | dict.fromkeys(names, str(tmp_path / "none.json"))
    command = [*COMMAND, "train", "stripe", "-o", tmp_path / "run"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "apt install mesa-vulkan-drivers" in result.stderr
    assert "Traceback" not in result.stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "learned_shader", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--resume" in result.stdout
    assert not [name for name in ("wgpu", "numpy", "matplotlib") if name in result.stderr]


def test_a_name_that_the_consoles_code_page_lacks(tmp_path):
    copy = shutil.copytree(SCHEMA_1, tmp_path / "空")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u7a7a" in subprocess.check_output([*COMMAND, "info", copy], env=environment)
