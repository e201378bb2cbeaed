import hashlib

import numpy as np
import pytest

from learned_shader import LearnedShaderError
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.mlp import reference
from learned_shader.sources import open_source, source_path, watching
from learned_shader.sources.scene import Scene, built_in_scenes

from support import ABORTS_THE_COMPILER, HEAD, assert_drawn


def test_stripe_is_the_published_formula(backend_device):
    x, y, t = reference.pixel_inputs(200, 30, 0.173).T[..., None]
    phase = np.array([0, 2, 4])
    rgb = 0.5 + 0.22 * np.cos(np.hstack([2 * x + t, 2 * y - 0.7 * t, x + y + 0.5 * t]) + phase)
    for k in range(1, 97):
        a = 0.61803399 * k
        rgb += 0.028 / k * np.sin(3 * (x * np.cos(a) + y * np.sin(a)) + t + phase + a)
    rgb[(x[:, 0] >= -0.12) & (x[:, 0] < 0.12)] = (0.95, 0.04, 0.8)
    source = open_source(backend_device, "stripe")
    pixels = render_pixels(backend_device, source.render, (200, 30), 0.173)
    assert_drawn(backend_device, pixels.reshape(-1, 4), rgb)


@pytest.mark.parametrize("name", built_in_scenes())
def test_built_in_scenes_are_valid_varied_and_animated(backend_device, name):
    source = open_source(backend_device, f"builtin:{name}")
    first, last = (render_pixels(backend_device, source.render, (96, 54), t) for t in (-1, 1))
    for pixels in (first, last):
        assert (pixels >= 0).all()
        assert (pixels[..., 3] == 1).all()
        assert pixels[..., 0].std() > 0.05
        assert (pixels.max() > 1) == (name in ("sky", "sunset"))
    assert (np.abs(first - last).max() > 0.1) == (name != "daylight")


def test_a_scene_file_gets_its_inputs_and_its_text_stays_text(device, tmp_path):
    text = (
        "// {{ 1 / 0 }} {% raw %}\n$$ include 'x'\n".replace("$$", "/*\n$$") + "*/\n"
        f"{HEAD} return vec4f(xy, parameter, resolution.x / resolution.y); }} // no newline"
    )
    path = tmp_path / "my scène.WGSL"
    path.write_bytes(text.encode())
    source = open_source(device, str(path))
    assert source.digest == hashlib.sha256(text.encode()).hexdigest()

    def jittered(encoder, frame, parameter):
        source.render(encoder, frame, parameter, (0.5, -0.25))

    pixels = render_pixels(device, jittered, (16, 8), 7.5).reshape(-1, 4)
    expected = reference.pixel_inputs(16, 8, 7.5) + np.array([1 / 16, -0.5 / 8, 0])
    np.testing.assert_allclose(pixels[:, :3], expected, atol=1e-6)
    assert (pixels[:, 3] == 2).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"// one\n{HEAD} return vec4f(nope);\n}}", r"bad\.wgsl:3: .*`nope`"),
        (f"{HEAD} let a = 1;\n return vec3f(1.0);\n}}", r"bad\.wgsl:3: .*return type"),
        (f"{HEAD} return vec4f(1.0);\n", r"bad\.wgsl:2: the file ends too soon"),
        (f"{HEAD} return vec4f(1.0); }} /* open", "comment left open"),
        ("fn scene(", r"bad\.wgsl:1: the file ends too soon"),
        ("fn main() {}", "A scene defines `fn scene"),
        ("fn scene(xy: vec2f) -> vec4f { return vec4f(); }", "A scene defines `fn scene"),
        (f"const resolution = 1;\n{HEAD} return vec4f(); }}", r"(?s):1: .*not declare it"),
        (f"@group(0) @binding(1) var<uniform> u: vec4f;\n{HEAD} return u; }}", "bindings"),
    ],
)
def test_compile_errors_name_the_users_file_and_line(device, tmp_path, text, message):
    (tmp_path / "bad.wgsl").write_text(text)
    with pytest.raises(LearnedShaderError, match=message):
        open_source(device, str(tmp_path / "bad.wgsl"))


@pytest.mark.dangerous_shader
def test_a_shader_that_aborts_the_compiler(device, tmp_path):
    if device.adapter.info["backend_type"] != "Vulkan":
        pytest.skip("the fault is in the SPIR-V writer")
    (tmp_path / "bad.wgsl").write_text(ABORTS_THE_COMPILER)
    with pytest.raises(LearnedShaderError, match=r"bad\.wgsl crashed the shader compiler"):
        open_source(device, str(tmp_path / "bad.wgsl"))


def test_a_scene_may_take_derivatives_under_a_branch_on_its_parameter(backend_device):
    text = f"{HEAD} if parameter > 0.0 {{ return vec4f(dpdx(xy.x)); }} return vec4f(); }}"
    pixels = render_pixels(backend_device, Scene(backend_device, "a", text).render, (8, 4), 1)
    assert (pixels == 0.25).all()


@pytest.mark.dangerous_shader
def test_a_slow_compile_is_not_called_an_endless_loop(device, tmp_path, monkeypatch):
    monkeypatch.setitem(watching.LIMITS, watching.COMPILING, 0.01)
    (tmp_path / "slow.wgsl").write_text(f"{HEAD} return vec4f(); }}")
    with pytest.raises(LearnedShaderError, match=r"slow\.wgsl is slow to compile") as caught:
        open_source(device, str(tmp_path / "slow.wgsl"))
    assert "never ends" not in str(caught.value)


@pytest.mark.dangerous_shader
@pytest.mark.slow
def test_many_loops_in_a_row_draw_even_where_the_optimiser_chokes(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("GALLIVM_PERF")
    monkeypatch.setattr(watching, "SOFTWARE_LIMIT", 8)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    loop = "for (var i = 0; i < 128; i++) { t += 1.0; if t > xy.x + %d.0 { break; } }"
    loops = "".join(loop % (3 * each) for each in range(1, 25))
    (tmp_path / "a.wgsl").write_text(f"{HEAD} var t = 0.0; {loops} return vec4f(t); }}")
    cli("render", tmp_path / "a.wgsl", "--size", "2x16", "-o", tmp_path / "a.npy")
    assert np.load(tmp_path / "a.npy")[0, :, 0].tolist() == [72, 73]


def test_what_a_source_argument_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stripe").mkdir()
    (tmp_path / "notes.txt").touch()
    assert source_path("stripe") is None
    (tmp_path / "stripe" / "weights.json").touch()
    assert source_path("builtin:stripe") is None
    for argument, message in [
        ("stripe", "checkpoint, not a source.*builtin:stripe"),
        ("strpe", "neither a file nor.*stripe"),
        ("builtin:../wgsl/adam", "no scene"),
        ("notes.txt", r"\.wgsl"),
        ("", "must be a path"),
    ]:
        with pytest.raises(LearnedShaderError, match=message):
            source_path(argument)
