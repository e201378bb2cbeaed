"""A function is learned where its shader calls it, and judged by the picture."""

import json
import re

import numpy as np
import pytest
from traced import CLOUD, SIZE

from learned_shader import LearnedShaderError
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.gpu.textures import read_texture
from learned_shader.in_place.region import _fills_its_space
from learned_shader.in_place.results import ends_of

from shaders import MAIN, write
from support import contents
from viewing import open_app, run

BALL = """float map(vec3 p) { return length(p) - 0.6 + 0.01 * sin(30. * p.x) * sin(30. * p.y); }
void mainImage(out vec4 O, vec2 F) {
    vec3 p = vec3(2. * F / iResolution.xy - 1., -1.);
    for (int i = 0; i < 20; i++) p.z += min(map(p), 0.1);
    vec2 e = vec2(0.001, 0);
    O = vec4(0.5 + 500. * (vec3(map(p + e.xyy), map(p + e.yxy), map(p + e.yyx)) - map(p)), 1);
}"""


def test_the_region_is_where_the_calls_were(cloud):
    domain = read_checkpoint(cloud.saved).signature.domain
    place, time = domain.ranges
    assert (place.name, time.name) == ("p", "iTime")
    np.testing.assert_allclose([place.low, place.high], [[-1.1] * 3, [1.1] * 3], atol=0.1)
    np.testing.assert_allclose([time.low, time.high], [[0], [2]], atol=0.05)
    assert (domain.floor, domain.ceiling) == (0, None)


def test_the_score_is_that_of_the_final_picture(cli, cloud, picture, tmp_path):
    cli("export", cloud.saved, "--format", "source", "-o", tmp_path / "fast.glsl")
    error = (picture(tmp_path / "fast.glsl", 0.5) - picture(cloud.source, 0.5))[..., :3]
    found = json.loads(cli("eval", cloud.saved, cloud.source, "--parameter", 0.5, "--json").stdout)
    assert found["mse"] == pytest.approx(np.mean(error**2), rel=0.05)
    assert found["psnr"] > 35
    verdict = found["verdict"]
    assert 0 <= verdict["share"] < 1
    assert min(verdict["source"]["ms"], verdict["learned"]["ms"]) > 0


@pytest.mark.slow
def test_a_run_repeats_and_resumes_to_the_bit(cli, cloud, learn, tmp_path):
    again = learn("cloud.glsl", CLOUD, "density")
    assert contents(again.saved)["weights.f16"] == contents(cloud.saved)["weights.f16"]
    for name in "ab":
        cli("train", cloud.source, "--resume", cloud.saved, "--steps", 420, "-o", tmp_path / name)
    one, other = (read_checkpoint(tmp_path / name) for name in "ab")
    assert one.data == other.data != read_checkpoint(cloud.saved).data
    assert one.signature == read_checkpoint(cloud.saved).signature


@pytest.mark.slow
def test_a_distance_function_that_fails_is_not_called_good(cli, learn):
    source, saved, report = learn("ball.glsl", BALL, "map")
    assert not report["looksRight"]
    verdict = json.loads(cli("eval", saved, source, "--json").stdout)["verdict"]
    assert not verdict["replace"]
    assert "distance function" in verdict["advice"]


@pytest.mark.slow
def test_a_huge_number_for_never_does_not_drown_the_rest(learn):
    text = f"""float depth(vec2 p) {{ return p.x < 0.25 ? 1e9 : 1.5 + sin(5. * p.x * p.y); }}
    {MAIN} O = vec4(exp(-depth(F / iResolution.xy))); }}"""
    assert learn("fog.glsl", text, "depth", steps=1500).report["display"]["psnr"] > 30


@pytest.mark.slow
def test_a_slider_that_the_function_reads_is_traced_too(cli, learn, picture, tmp_path):
    text = f"""uniform float gain = 1.;
    float glow(float x) {{ return exp(-gain * x); }}
    {MAIN} O = vec4(glow(F.x / iResolution.x)); }}"""
    source, saved, _ = learn("glow.glsl", text, "glow", "--vary", "gain=1:3", steps=1500)
    cli("export", saved, "--format", "source", "-o", tmp_path / "fast.glsl")
    for gain, most in ((2.5, 0.02), (5, 0)):
        wanted, found = (
            picture(each, 0, "--uniform", "gain", gain) for each in (source, tmp_path / "fast.glsl")
        )
        assert np.abs(found - wanted).max() <= most
        assert (found != wanted).any() == bool(most)


@pytest.mark.slow
def test_a_model_file_may_ask_for_a_plain_table(learn, tmp_path):
    model = write(tmp_path / "table.toml", "hidden = []\ngrids = [{ size = [9, 8, 7] }]")
    saved = read_checkpoint(learn("a.glsl", CLOUD, "density", "--model", model, steps=8).saved)
    assert saved.model.shape == (4, 1)


def test_info_lists_what_can_be_learned_and_why_the_rest_cannot(cli, tmp_path):
    others = """float last; float keeps(float x) { last += x; return last; }
    float edge(float x) { return fwidth(x); }
    void gives(out float x) { x = 1.; }
    float unused(float x) { return x; }
    void mainImage"""
    text = CLOUD.replace("void mainImage", others)
    text = text.replace("depth = 0.0;", "depth; gives(depth); depth *= keeps(uv.x) + edge(uv.y);")
    found = json.loads(cli("info", write(tmp_path / "a.glsl", text), "--json").stdout)
    listed = {each["name"]: each for each in found["functions"]}
    assert listed.keys() == {"density", "tint"}
    assert (listed["density"]["line"], listed["density"]["arguments"]) == (6, ["p", "iTime"])
    assert all(e["mostGain"] == pytest.approx(1 / (1 - e["share"])) for e in listed.values())
    for name, words in {"keeps": "`last`", "edge": "derivatives", "gives": "`out`"}.items():
        assert words in found["others"][name]


@pytest.mark.parametrize(
    ("function", "call", "words"),
    [
        ("float f(float x) { return x; }", "F.x", "never calls it"),
        ("float f(float x) { return x; }", "f(2.)", "a constant would do"),
        ("float f(float x) { return x; }", "F.x < 0. ? f(F.y) : 0.", "is never called"),
        ("float f(float x) { return dFdx(x); }", "f(F.x)", "a.glsl:1: .* derivatives"),
        (
            "float f(vec4 a, vec4 b, float c) { return dot(a, b) + c; }",
            "f(F.xyxy, F.yxyx, F.x)",
            "9 numbers that change",
        ),
        ("mat2 m; float f(vec2 p) { return (m * p).x; }", "f(F)", "do not always give the same"),
    ],
)
def test_what_cannot_be_traced_is_refused(cli, tmp_path, function, call, words):
    setting = "m = mat2(F.y);" if "mat2" in function else ""
    source = write(tmp_path / "a.glsl", f"{function}\n{MAIN} {setting} O = vec4({call}); }}")
    flags = ["--function", "f", "--size", SIZE, "-o", tmp_path / "out"]
    assert re.search(words, cli("train", source, *flags, status=1).stderr)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("results", "ends"),
    [
        (np.linspace(-1, 1, 999), (None, None)),
        (np.linspace(-1, 1, 999).clip(-0.5, 0.25), (-0.5, 0.25)),
        (np.linspace(0.01, 1, 999), (0, None)),
        (np.linspace(5, 6, 999), (None, None)),
        (np.r_[np.linspace(1, 2, 99), [1e9] * 900], (0, None)),
    ],
)
def test_results_are_clamped_where_they_rest(results, ends):
    assert ends_of(results.astype(np.float32)[:, None]) == ends


def test_a_volume_is_told_from_a_surface_however_unevenly_it_is_called():
    """Few calls matter much, and each of those is in the pool many times."""
    random = np.random.default_rng(0)
    volume = random.normal(size=(20_000, 3))[random.integers(20_000, size=2**18)]
    assert _fills_its_space(volume)
    assert not _fills_its_space(volume / np.linalg.norm(volume, axis=1, keepdims=True))


@pytest.mark.parametrize(
    "change",
    [
        {"redraws": "x; discard"},
        {"arguments": ["p) { evil("]},
        {"held": {"a b": [1]}},
        {"held": {"a": ["1); evil("]}},
        {"floor": "0); evil("},
        {"language": "python"},
        {"line": -1},
    ],
)
def test_no_text_in_a_checkpoint_becomes_code(cloud, tmp_path, change):
    metadata = json.loads((cloud.saved / "weights.json").read_text("utf-8"))
    write(tmp_path / "weights.json", metadata | {"traced": metadata["traced"] | change})
    (tmp_path / "weights.f16").write_bytes(contents(cloud.saved)["weights.f16"])
    with pytest.raises(LearnedShaderError, match="Cannot open the checkpoint"):
        read_checkpoint(tmp_path)


@pytest.mark.slow
def test_the_viewer_shows_the_final_picture(device, cloud, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = open_app(device, str(cloud.source), cloud.saved, size=(64, 36))
    run(app, 3)
    frames = app.session.source_frame, app.session.learned_frame
    source, learned = (read_texture(device, frame)[..., :3] for frame in frames)
    assert source.std() > 0.1
    assert 0 < np.abs(learned - source).mean() < 0.02
    app.export_format = "source"
    app.export()
    assert "float density(vec3 p)" in next(tmp_path.glob("*.glsl")).read_text("utf-8")
