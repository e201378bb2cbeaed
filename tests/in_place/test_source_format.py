"""`--format source` writes the user's shader back, with one function replaced."""

import codecs
import json
import shutil

import numpy as np
import pytest
from traced import CLOUD

from shaders import export, write
from support import NEBULA, contents

SCENE = """// A ripple.
const RINGS = 3.0;
fn ripple(p: vec2f) -> vec2f { return 0.5 + 0.4 * cos(RINGS * length(p) + vec2f(0, 1)); }
fn scene(xy: vec2f, parameter: f32) -> vec4f {
    return vec4f(ripple(xy + 0.2 * parameter), 0.5, 1.0);
}
"""
GODOT = """shader_type canvas_item;
render_mode unshaded;
uniform float gain : hint_range(0.0, 1.0) = 0.4; // a comment
vec2 ripple(vec2 p) { return 0.5 + gain * cos(3.0 * length(p) + vec2(0.0, 1.0)); }
void fragment() { COLOR = vec4(ripple(UV + 0.2 * TIME), 0.5, 1.0); }
"""
PLAIN = """#version 300 es
precision mediump float;
uniform vec2 u_resolution;
uniform float u_time;
out vec4 color;
#define place oops
vec2 ripple(vec2 p);
void main() { color = vec4(ripple(gl_FragCoord.xy / u_resolution + 0.2 * u_time), 0.5, 1.0); }
vec2 ripple(in vec2 p)
{
    return 0.5 + 0.4 * cos(3.0 * length(p) + vec2(0.0, 1.0));
}
"""
TABS = export(
    "void mainImage(out vec4 O, vec2 F) { O = vec4(ripple(F / 64. + .2 * iTime), .5, 1); }",
    {"type": "common", "code": "vec2 ripple(vec2 p) { return .5 + .4 * cos(3. * p.yx); }"},
)


def written(cli, saved, path):
    cli("export", saved, "--format", "source", "-o", path)
    return path


def assert_stands_in(picture, source, fast):
    """Close in the traced range, and the original itself far outside it."""
    assert 0 < np.abs(picture(fast) - picture(source)).mean() < 0.01
    np.testing.assert_allclose(picture(fast, 40), picture(source, 40), atol=1e-5)


def keeps_lines(before, after, *renamed):
    rest = iter(after.splitlines())
    return all(line in rest for line in before.splitlines() if not any(n in line for n in renamed))


def test_all_else_stays_and_it_opens_as_a_source(cli, cloud, picture, tmp_path):
    fast = written(cli, cloud.saved, tmp_path / "fast.glsl")
    assert keeps_lines(CLOUD, fast.read_text("utf-8"), "float density", "mainImage")
    assert_stands_in(picture, cloud.source, fast)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.wgsl", SCENE), ("a.gdshader", GODOT), ("a.frag", PLAIN), ("a.json", TABS)],
)
def test_each_dialect(cli, learn, picture, tmp_path, name, text):
    source, saved, _ = learn(name, text, "ripple", steps=1000)
    fast = written(cli, saved, tmp_path / name)
    if text is TABS:
        assert json.loads(fast.read_text())["renderpass"][0] == TABS["renderpass"][0]
    else:
        assert keeps_lines(text, fast.read_text(), "ripple(p: ", "vec2 ripple", "fn scene")
    assert_stands_in(picture, source, fast)


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLOUD.replace("\n", "\r\n").encode(),
        CLOUD.encode("cp1252"),
        CLOUD.replace("Zoë", "山田").encode("shift-jis"),
        CLOUD.encode("utf-16"),
    ],
    ids=["windows", "cp1252", "shift-jis", "utf-16"],
)
def test_a_file_keeps_its_bytes(cli, cloud, learn, picture, tmp_path, data):
    saved = learn("a.glsl", data, "density").saved
    assert contents(saved)["weights.f16"] == contents(cloud.saved)["weights.f16"]
    fast = written(cli, saved, tmp_path / "fast.glsl")
    kept = CLOUD.encode() if b"\0" in data else data
    assert keeps_lines(kept, found := fast.read_bytes(), b"float density", b"mainImage")
    assert found.count(b"\r\n") == (found.count(b"\n") if b"\r\n" in data else 0)
    assert_stands_in(picture, cloud.source, fast)
    written(cli, saved, fast)


@pytest.mark.slow
def test_a_second_function_can_be_replaced_in_the_result(cli, cloud, picture, tmp_path):
    first = written(cli, cloud.saved, tmp_path / "first.glsl")
    flags = ["--function", "tint", "--size", "64x36", "--steps", 400, "--max-kib", 8]
    cli("train", first, *flags, "-o", tmp_path / "tint")
    second = written(cli, tmp_path / "tint", tmp_path / "second.glsl")
    assert 0 < np.abs(picture(second) - picture(first)).mean() < 0.003


def test_it_never_replaces_the_original_or_an_edit(cli, cloud, tmp_path):
    def refusal(path):
        return cli("export", cloud.saved, "--format", "source", "-o", path, status=1).stderr

    assert cloud.source.name in refusal(cloud.source)
    assert cloud.source.read_text("utf-8") == CLOUD
    fast = written(cli, cloud.saved, tmp_path / "fast.glsl")
    written(cli, cloud.saved, fast)
    write(fast, edited := fast.read_text("utf-8").replace("0.8 - dot", "0.7 - dot"))
    assert "--force" in refusal(fast)
    assert fast.read_text("utf-8") == edited


def test_it_needs_a_traced_function_and_its_text(cli, cloud, tmp_path):
    shutil.copytree(cloud.saved, tmp_path / "bare")
    (tmp_path / "bare" / "learned-from.json").unlink()
    for saved, words in ((NEBULA, "that was traced"), (tmp_path / "bare", "learned-from.json")):
        result = cli("export", saved, "--format", "source", "-o", tmp_path / "a.glsl", status=1)
        assert words in result.stderr
