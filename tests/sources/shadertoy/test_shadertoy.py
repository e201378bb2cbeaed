import json
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sources import open_source, watching
from learned_shader.sources.channels import Sampling

from shaders import MAIN, compile_file, export, write
from support import ROOT

SHADERS = ROOT / "tests" / "data" / "shaders"
TEXTURED = f"{MAIN} O = texture(iChannel1, F / iResolution.xy); }}"


@pytest.fixture
def noise(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 4), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    return pixels


@pytest.mark.parametrize("path", sorted(SHADERS.glob("*.glsl")), ids=lambda path: path.stem)
def test_shaders_that_wgpu_gets_wrong(rendered, path):
    expected = np.load(path.with_suffix(".npy"))
    np.testing.assert_allclose(rendered(path, "--parameter", 1.5), expected, rtol=0, atol=0.002)


def test_on_both_back_ends_it_is_clamped_and_opaque(backend_device, tmp_path):
    text = f"{MAIN} if (F.y < 1.) discard; O = vec4(2, sqrt(-F.x), F.y / 4., .5); }}"
    source = open_source(backend_device, str(write(tmp_path / "a.frag", text)))
    column = render_pixels(backend_device, source.render, (11, 3), 0.0)[:, 0]
    assert column.tolist() == [[1, 0, 0.625, 1], [1, 0, 0.375, 1], [0, 0, 0, 1]]
    assert (source.color_space, *source.default_range) == ("srgb", 0, 2)


def test_jitter_is_right_and_down_and_frames_are_sixtieths(device, tmp_path):
    text = f"{MAIN} O = vec4(F / 16., float(iFrame) / 128., 1); }}"
    source = open_source(device, str(write(tmp_path / "a.glsl", text)))

    def draw(encoder, frame, time):
        source.render(encoder, frame, time, (0.25, 0.5))

    for number in range(0, 121, 7):
        top_left = render_pixels(device, draw, (8, 4), number / 60)[0, 0]
        assert top_left.tolist() == [0.75 / 16, 3 / 16, number / 128, 1]


@pytest.mark.parametrize(
    "sampling",
    [Sampling(), Sampling("linear", "clamp", False), Sampling("nearest", srgb=True)],
    ids=str,
)
def test_channels_are_sampled_as_in_mesa(rendered, mesa, noise, tmp_path, sampling):
    code = f"""vec4 via(sampler2D s, vec2 p) {{ return texture(s, p); }}
    {MAIN} vec2 p = F / 9. - .31, d = vec2(.2, 0); ivec2 k = ivec2(F) % 5, o = ivec2(1, 2);
        switch (int(F.y) / 2) {{
            case 0: O = via(iChannel1, p * p * 3.); break;
            case 1: O = textureLod(iChannel1, p, 1.5); break;
            case 2: O = texture(iChannel1, p, 1.); break;
            case 3: O = textureGrad(iChannel1, p, d, d.yx); break;
            case 4: O = textureProj(iChannel1, vec3(p, 2)); break;
            case 5: O = textureLodOffset(iChannel1, p, 0., ivec2(1, 2)); break;
            case 6: O = texelFetch(iChannel1, k, 0).wzyx; break;
            case 7: O = vec4(textureSize(iChannel1, 0), iChannelResolution[1].yx) / 32.;
        }}
    }}"""
    settings = {key: value for key, value in asdict(sampling).items() if value is not None}
    sampler = {key: str(value).lower() for key, value in settings.items()}
    inputs = [{"type": "texture", "channel": 1, "sampler": sampler}]
    path = write(tmp_path / "a.json", export(code, inputs=inputs))
    picture = rendered(path, "--channel", 1, tmp_path / "noise.png", size="15x17")
    expected = mesa(code, (15, 17), 1.0, [(1, noise, settings)])
    np.testing.assert_allclose(picture[..., :3], expected, rtol=0, atol=2.1 / 255)


def test_bare_code_shows_an_image_upright_and_hdr_survives(rendered, noise, tmp_path):
    path = write(tmp_path / "a.glsl", TEXTURED)
    picture = rendered(path, "--channel", 1, tmp_path / "noise.png")
    np.testing.assert_allclose(picture[..., :3], noise[..., :3] / 255, atol=1 / 255)
    np.save(tmp_path / "bright.npy", np.full((2, 2, 3), 8.0))
    write(path, f"{MAIN} O = texture(iChannel1, F) / 16. + texelFetch(iChannel1, ivec2(2), 0); }}")
    assert (rendered(path, "--channel", 1, tmp_path / "bright.npy")[..., :3] == 0.5).all()


@pytest.mark.parametrize("wrap", [lambda s: s, lambda s: [s], lambda s: {"Shader": s}])
def test_an_export_with_a_common_tab_and_its_image_beside_it(rendered, noise, tmp_path, wrap):
    code = f"{MAIN} O = HALF(texture(iChannel1, F / iResolution.xy)) + unbound() + keys(); }}"
    common = """#define HALF(x) x / 2.\r
    float unbound() { return texture(iChannel0, vec2(0)).x; }
    float keys() { return texelFetch(iChannel2, ivec2(32, 0), 0).x; } // no line end"""
    inputs = [
        {"ctype": "texture", "channel": 1, "src": "/media/a/noise.png"},
        {"type": "keyboard", "channel": 2},
    ]
    shader = wrap(export(code, {"type": "common", "code": common}, inputs=inputs))
    picture = rendered(write(tmp_path / "a.json", shader))
    np.testing.assert_allclose(picture[..., :3], noise[..., :3] / 510, atol=1 / 255)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (export("", {"type": "buffer", "name": "Buffer Q"}), "not a Shadertoy export"),
        (export("", *[{"type": "buffer", "name": "Buf A"}] * 32), "over 32 passes"),
        (
            export(TEXTURED, inputs=[{"type": "texture", "channel": 1, "filepath": "/a/b1.jpg"}]),
            r"iChannel1 has no image.*--channel 1 FILE.*the texture b1\.jpg",
        ),
        (export(f"\n{MAIN} x; }}", {"type": "common", "code": "\n\n"}), r"\(Image\):2: `x`"),
        (export(MAIN + "}", {"type": "common", "code": "\n\nint a = b;"}), r"\(Common\):3: `b`"),
        ([export(""), export("")], "holds 2 shaders"),
        ({"name": "a package"}, "not a Shadertoy export: it lacks 'renderpass'"),
        (export(7), "not a Shadertoy export"),
        ('{"renderpass": [', "cut short"),
        (MAIN + "}", r"name it \.glsl"),
        ("", "is empty"),
    ],
)
def test_exports_that_cannot_be_used(tmp_path, content, words):
    with pytest.raises(LearnedShaderError, match=words):
        compile_file(write(tmp_path / "a.json", content))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_however_it_was_saved(rendered, tmp_path, encoding):
    text = "// café © {{ x }}\n" + (SHADERS / "plain.glsl").read_text()
    path = tmp_path / "mon été.FRAG"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    expected = np.load(SHADERS / "plain.npy")
    np.testing.assert_allclose(rendered(path, "--parameter", 1.5), expected, atol=0.002)


def test_uniforms_can_be_set(cli, rendered, tmp_path):
    text = f"uniform int n; {MAIN} O = vec4(iMouse.y / 8., iDate.w + iMouse.z, n, 1); }}"
    path = write(tmp_path / "a.glsl", text)
    flags = ["--uniform", "iMouse", "1,2", "--uniform", "iDate", "0,0,0,.5", "--uniform", "n", 1]
    assert (rendered(path, *flags) == (0.25, 0.5, 1, 1)).all()
    for subject, name, value, words in [
        (path, "iTime", "1", "cannot set 'iTime', only iMouse"),
        (path, "n", "1.5", "cannot be 1.5"),
        (path, "iMouse", "1,2,3,4,5", "vec4"),
        ("silk", "iMouse", "1", "which is not an override"),
    ]:
        flags = ["-o", tmp_path / "a.png", "--uniform", name, value]
        assert words in cli("render", subject, *flags, status=1).stderr


def test_train_eval_and_resume_know_the_channels(cli, noise, tmp_path):
    path, out = write(tmp_path / "a.glsl", TEXTURED), tmp_path / "out"
    Image.fromarray(noise[::-1]).save(tmp_path / "other.png")
    same, other = (["--channel", 1, tmp_path / name] for name in ("noise.png", "other.png"))
    cli("train", path, "-o", out, "--size", "16x12", "--steps", 8, "--batch-size", 256, *same)
    checkpoint = read_checkpoint(out)
    assert (checkpoint.signature.still, checkpoint.signature.color_space) == (True, "srgb")
    assert "iChannel1 = noise.png" in checkpoint.metadata["fixedState"]
    assert not cli("eval", out, path, *same).stderr
    refused = cli("train", path, "-o", out, "--resume", out, *other, status=1)
    assert "other channels" in refused.stderr


@pytest.mark.dangerous_shader
def test_a_shader_that_never_finishes(device, tmp_path, monkeypatch):
    monkeypatch.setitem(watching.LIMITS, watching.DRAWING, 20)
    text = f"{MAIN} float x = F.x; while (x > -2.) x = sin(x); O.x = x; }}"
    with pytest.raises(LearnedShaderError, match=r"a\.glsl timed out"):
        open_source(device, str(write(tmp_path / "a.glsl", text)))


def test_info_gives_the_limit_that_loops_really_have(cli, device, tmp_path):
    limit = json.loads(cli("info", "--json").stdout)["loopLimit"]
    assert ("silently ends" in cli("info").stdout) == (limit is not None)
    text = f"{MAIN} for (float i; i < 1e5 * step(400., F.x) + 1.; i++) O.x = i / 131072.; }}"
    source = open_source(device, str(write(tmp_path / "a.glsl", text)))
    passes = render_pixels(device, source.render, (512, 1), 0.0)[0, -1, 0] * 131072
    assert passes == pytest.approx(limit or 1e5, abs=3)
    assert ("ends their loops early" in "".join(source.warnings)) == (limit is not None)


@pytest.mark.dangerous_shader
@pytest.mark.slow
def test_a_loop_that_is_endless_only_at_the_time_and_size_asked_for(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(watching.LIMITS, watching.DRAWING, 20)
    loop = "while (iTime > 3. && iResolution.x < 99. && O.x > -2.) O.x = sin(O.x + F.x);"
    path = write(tmp_path / "a.glsl", f"{MAIN} {loop} }}")
    flags = ("-o", tmp_path / "out", "--size", "16x12", "--range", 0, 5)
    assert "timed out" in cli("train", path, *flags, status=1).stderr


def test_a_sampler_of_the_shaders_own_is_the_first_channel(rendered, noise, tmp_path):
    path = write(
        tmp_path / "a.glsl", "uniform sampler2D own;" + TEXTURED.replace("iChannel1", "own")
    )
    picture = rendered(path, "--channel", 0, tmp_path / "noise.png")
    np.testing.assert_allclose(picture[..., :3], noise[..., :3] / 255, atol=1 / 255)


def test_a_shaders_digest_is_the_one_that_released_checkpoints_hold(tmp_path):
    Image.fromarray(np.arange(48, dtype=np.uint8).reshape(3, 4, 4)).save(tmp_path / "ramp.png")
    code = f"{MAIN} O = texture(iChannel1, F) + texture(iChannel2, F) + iMouse; }}"
    inputs = [
        {"type": "keyboard", "channel": 2},
        {"type": "texture", "channel": 1, "filepath": "ramp.png", "sampler": {"wrap": "clamp"}},
    ]
    path = write(
        tmp_path / "a.json", export(code, {"type": "common", "code": "// c"}, inputs=inputs)
    )
    digest = compile_file(path, uniforms={"iMouse": [1.0, 2.0]}).digest
    assert digest == "c3bde7fd90aae5c16255ac7bc6abab73187d3a7500af6f30fb65f8f3346b6ba0"
