"""Exports of models other than the default, run and compared with the reference."""

import re

import imageio.v3 as imageio
import numpy as np
import pytest
from safetensors.numpy import load_file

from learned_shader import LearnedShaderError
from learned_shader.media.images import to_bytes
from learned_shader.mlp import reference
from learned_shader.targets.writer import export

import runners
from runners import SIZE
from support import (
    COMPRESSED,
    MOTION,
    altered,
    contents,
    expected_image,
    random_checkpoint,
    textures_of,
)

GRIDS = [{"size": [7, 5, 3], "channels": 2}, {"size": [9, 4], "channels": 1}, {"size": [3, 3, 2]}]
X, Y, _ = reference.pixel_inputs(*SIZE, 0).T
ONES = np.ones_like(X)
# A model and its ranges, a call of it with V2 and V3 for vector types, and that call's fields.
CASES = {
    "grids": ({"grids": GRIDS, "hidden": [18]}, (0, 4), "f(xy, 1.0)", [X, Y, -0.5 * ONES]),
    "motion": (MOTION, (0, 4), "f(xy, 1.5)", [X, Y, -0.25 * ONES]),
    "compressed": (COMPRESSED, (0, 4), "f(xy, 1.5)", [X, Y, -0.25 * ONES]),
    "repeating": (MOTION, (0, 4), "f(xy + V2(4.0, -2.0), 11.5)", [X, Y, 0.75 * ONES]),
    "sine": (
        {
            "hidden": [19, 16, 21],
            "activation": "sine",
            "bands": 3,
            "transform": "log",
            "outputs": 4,
        },
        [(0, 4), (0, 1)],
        "f(xy, V2(1.0, 7.0)).yzw",
        [X, Y, -0.5 * ONES, ONES],
    ),
    "sky": (
        {"domain": "direction", "grids": GRIDS, "hidden": [16]},
        (0, 4),
        "f(3.0 * V3(cos(1.5707963 * xy.y) * sin(3.1415927 * xy.x), -sin(1.5707963 * xy.y), "
        "-cos(1.5707963 * xy.y) * cos(3.1415927 * xy.x)), 1.0)",
        [X, Y, -0.5 * ONES],
    ),
    "material": (
        {"inputs": {"normal": 3, "float": 1}, "outputs": 7, "hidden": [16]},
        None,
        "f(V3(xy, 0.25), xy.x * xy.y).part1",
        [X, Y, 0.25 * ONES, X * Y, 0 * ONES],
    ),
}
TYPES = {"wgsl": "vec{}f", "glsl": "vec{}", "hlsl": "float{}"}


def grid_files(path):
    """By the export's own comment, as a user would find them."""
    grids = []
    for file, size, format in re.findall(
        r"_grid\d: (\S+), \dD, ([\d x]+), (\w+)", path.read_text()
    ):
        sides = [*map(int, size.split(" x ")), 1][:3]
        grids.append((sides, format, (path.parent / file).read_bytes()))
    return grids


@pytest.mark.parametrize("format", TYPES)
@pytest.mark.parametrize("case", CASES)
def test_a_function_matches_the_reference(device, tmp_path, case, format):
    description, ranges, call, fields = CASES[case]
    checkpoint = random_checkpoint(description, ranges, repeats=case == "repeating")
    path = tmp_path / f"ciel étoilé.{format}"
    export(checkpoint, path, name="f")
    code, grids = path.read_text("ascii"), grid_files(path)
    assert len(grids) == len(textures_of(checkpoint))
    call = re.sub(r"V(\d)", lambda match: TYPES[format].format(match[1]), call)
    if format == "wgsl":
        picture = runners.in_wgpu(device, runners.wgsl_module(code, call), grids)
    elif format == "glsl":
        picture = runners.in_mesa("300 es", code, call, grids)
    else:
        picture = runners.through_glslang(device, tmp_path, code, f"result = {call}", grids)
    weights = checkpoint.weights.astype(np.float64)
    expected = reference.forward(checkpoint.model, weights, np.stack(fields, 1))[:, -3:]
    assert expected.std(0).min() > 0.001
    # A sampler may round what it reads from bytes to eight bits.
    model = checkpoint.model
    limit = 0.02 if model.is_compressed else 0.004 if model.quantizers else 0.002
    np.testing.assert_allclose(picture.reshape(-1, 3), expected, atol=limit)


def canvas(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    data = page.evaluate("atob(document.querySelector('canvas').toDataURL().split(',')[1])")
    return imageio.imread(data.encode("latin-1"))[..., :3].astype(int)


@pytest.mark.slow
def test_the_page_embeds_the_grids(page, tmp_path):
    checkpoint = random_checkpoint({"grids": GRIDS}, learns_alpha=True)
    assert export(checkpoint, tmp_path / "a.html")[1] == [tmp_path / "a.html"]
    page.emulate_media(reduced_motion="reduce")
    page.goto((tmp_path / "a.html").as_uri())
    picture = canvas(page)
    expected = expected_image(checkpoint.weights, -1, picture.shape[1::-1], checkpoint.model)
    over_black = to_bytes(expected[..., :3], "linear") * expected[..., 3:].clip(0, 1)
    assert over_black.std() > 5
    assert np.abs(picture - over_black).max() <= 2


@pytest.mark.slow
def test_a_loops_page_embeds_its_bytes(page, tmp_path):
    checkpoint = altered(random_checkpoint(MOTION, repeats=True), color_space="srgb")
    export(checkpoint, tmp_path / "a.html")
    page.emulate_media(reduced_motion="reduce")
    page.goto((tmp_path / "a.html").as_uri())
    picture = canvas(page)
    expected = expected_image(checkpoint.weights, -1, picture.shape[1::-1], checkpoint.model)
    assert picture.std((0, 1)).max() > 15
    assert np.abs(picture - to_bytes(expected, "srgb")).max() <= 2


@pytest.mark.slow
def test_a_skys_page_looks_around(page, tmp_path):
    checkpoint = altered(random_checkpoint(CASES["sky"][0]), color_space="srgb")
    export(checkpoint, tmp_path / "a.html")
    page.emulate_media(reduced_motion="reduce")
    page.goto((tmp_path / "a.html").as_uri())
    page.mouse.move(500, 200)
    page.mouse.down()
    page.mouse.move(300, 200, steps=4)
    picture = canvas(page)
    height, width, _ = picture.shape
    looking_at = np.array([[1.3 * 200 / height / np.pi, -0.3 / (np.pi / 2), -1]])
    expected = reference.forward(checkpoint.model, checkpoint.weights.astype("f8"), looking_at)
    assert np.abs(picture[height // 2, width // 2] - to_bytes(expected[0], "srgb")).max() <= 2


def test_the_wide_model_can_be_pasted(mesa, tmp_path):
    checkpoint = altered(random_checkpoint({"preset": "wide"}, (0, 2)), color_space="srgb")
    export(checkpoint, tmp_path / "a.shadertoy")
    code = (tmp_path / "a.shadertoy").read_text()
    assert len(code) < 65_536
    expected = expected_image(checkpoint.weights, 0.5, SIZE, checkpoint.model).clip(0, 1)
    np.testing.assert_allclose(mesa(code, SIZE, 1.5), expected, atol=0.002)


def test_safetensors_hold_the_grids(tmp_path):
    checkpoint = random_checkpoint({"grids": GRIDS, "hidden": [17]})
    export(checkpoint, tmp_path / "a.safetensors")
    tensors = load_file(tmp_path / "a.safetensors")
    names = ["0.weight", "0.bias", "2.weight", "2.bias", "grid0", "grid1", "grid2"]
    for name, tensor in zip(names, checkpoint.model.tensors(checkpoint.weights), strict=True):
        np.testing.assert_array_equal(tensors[name], tensor.values)


def test_a_format_that_cannot_hold_a_model_says_so(tmp_path):
    with pytest.raises(LearnedShaderError, match=r"cannot load this model's grids.*html"):
        export(random_checkpoint({"grids": GRIDS}), tmp_path / "a.shadertoy")
    with pytest.raises(LearnedShaderError, match="no G-buffer"):
        export(random_checkpoint(CASES["material"][0]), tmp_path / "a.html")
    assert not contents(tmp_path)


def test_code_and_grids_are_replaced_together_or_not_at_all(tmp_path):
    (tmp_path / "a.glsl").write_text("old")
    (tmp_path / "a.glsl.grid2.f16").mkdir()
    before = contents(tmp_path)
    with pytest.raises(LearnedShaderError, match="is a directory"):
        export(random_checkpoint({"grids": GRIDS}), tmp_path / "a.glsl")
    assert contents(tmp_path) == before
