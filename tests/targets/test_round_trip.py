"""An engine's shader goes in, and its export takes the original's place."""

import json
import re
import shutil

import numpy as np
import pytest

from learned_shader.media.images import to_bytes

from godot4 import drawn_by_godot
from hosted import SIZE, assert_alike, from_url
from shaders import write

UNIFORMS = """uniform vec4 tint : source_color = vec4(0.9, 0.5, 0.25, 1.0);
uniform float speed : hint_range(0.0, 2.0, 0.25) = 1.0;
uniform int count : hint_range(1, 3) = 2;
uniform bool lit = true;
"""
COLOR = """tint.rgb * (0.6 + 0.3 * sin(UV.x * speed + TIME)) * (lit ? 1.0 : 0.7)
    + 0.1 * UV.y * float(count)"""
GODOT = {
    "flat": f"shader_type canvas_item;\n{UNIFORMS}"
    f"void fragment() {{ COLOR = vec4({COLOR}, 0.5 + UV.y / 2.0); }}",
    "solid": f"shader_type spatial;\nrender_mode unshaded, cull_disabled;\n{UNIFORMS}"
    f"void fragment() {{ ALBEDO = {COLOR}; }}",
}
VARIED = [word for name in ("tint", "speed", "count", "lit") for word in ("--vary", name)]
THREE = """#include <common>
#include <packing>
varying vec2 vUv; uniform float uTime; uniform vec2 shift;
void main() { float packed = unpackRGBAToDepth(packDepthToRGBA(vUv.y));
    gl_FragColor = vec4(pow2(vUv.x) / 2. + shift.x, saturate(packed * RECIPROCAL_PI + shift.y),
        luminance(vec3(vUv, uTime / 2.)), 1.);
    #include <tonemapping_fragment>
    #include <colorspace_fragment>
}"""
DRAW = """async ([width, height, fragmentShader]) => {
    const THREE = await import("three"), renderer = new THREE.WebGLRenderer();
    const vertexShader = `varying vec2 vUv;
        void main() { vUv = uv; gl_Position = vec4(position, 1); }`;
    const uniforms = { uTime: { value: 0 }, shift: { value: new THREE.Vector2() } };
    const material = fragmentShader
        ? new THREE.ShaderMaterial({ uniforms, vertexShader, fragmentShader })
        : (await import("/a.js")).createMaterial();
    material.uniforms.uTime.value = 1.5;
    material.uniforms.shift.value.set(0.25, 0.125);
    renderer.setSize(width, height);
    const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
    renderer.render(mesh, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
    return renderer.domElement.toDataURL();
}"""
UNITY = """Shader "A" { Properties {
    _Tint ("Tint", Color) = (0.9, 0.5, 0.25, 1)
    _Gain ("Gain", Range(0, 2)) = 0.5 }
SubShader { Tags { "Queue" = "Transparent+1" } Blend One One Cull Off Pass { CGPROGRAM
    #pragma vertex vert_img
    #pragma fragment frag
    #include "UnityCG.cginc"
    float4 _Tint; float _Gain;
    fixed4 frag(v2f_img i) : SV_Target { return _Tint * i.uv.y + _Gain * i.uv.x * _Time.y / 8; }
ENDCG } } }"""


@pytest.fixture
def learned(cli, tmp_path):
    def train(name, text, exported, *flags, steps=8):
        path, saved = write(tmp_path / name, text), tmp_path / f"saved {name}"
        cli("train", path, "-o", saved, "--size", "32x24", "--steps", steps, *flags)
        cli("export", saved, "-o", tmp_path / exported)
        return saved

    return train


@pytest.fixture
def drawn(cli, tmp_path):
    def render(subject, *flags):
        size = "{}x{}".format(*SIZE)
        cli("render", subject, "--size", size, "--parameter", 1.5, "-o", tmp_path / "a.npy", *flags)
        return np.load(tmp_path / "a.npy")

    return render


@pytest.mark.parametrize("kind", GODOT)
def test_a_godot_export_declares_what_the_original_did(learned, drawn, tmp_path, kind):
    saved = learned("a.gdshader", GODOT[kind], "fast.gdshader", *VARIED)
    lines = (tmp_path / "fast.gdshader").read_text().splitlines()
    assert set(GODOT[kind].splitlines()[:-2]) <= set(lines)
    given = ["--uniform", "tint", "0.2,0.4,0.6,1", "--uniform", "count", 3]
    wanted = drawn(saved, *given).clip(0, [np.inf] * 3 + [1])
    np.testing.assert_allclose(drawn(tmp_path / "fast.gdshader", *given), wanted, atol=0.003)


@pytest.mark.slow
def test_in_godot_4_the_same_script_gives_the_same_picture(learned, tmp_path):
    values = {"tint": "Color(0.2, 0.7, 0.5, 1)", "speed": "1.75", "count": "3", "lit": "false"}
    for kind, text in GODOT.items():
        learned(f"{kind}.gdshader", text, f"{kind}_fast.gdshader", *VARIED, steps=3000)
    files = [f"{kind}{end}.gdshader" for kind in GODOT for end in ("", "_fast")]
    jobs = [{"file": file, "size": (64, 48), "values": v} for v in ({}, values) for file in files]
    pictures = np.array(drawn_by_godot(tmp_path, jobs)[0])
    assert np.abs(pictures[:4] - pictures[4:]).mean() > 0.1
    assert np.abs(pictures[::2] - pictures[1::2]).mean((1, 2, 3)).max() < 0.015


@pytest.mark.slow
def test_in_threejs_the_same_script_gives_the_same_picture(learned, drawn, site, tmp_path):
    saved = learned("a.frag", THREE, "a.js", "--vary", "shift=0:0.5", steps=1000)
    page, given = site("module"), ["--uniform", "shift", "0.25,0.125"]
    for text, subject in [(THREE, tmp_path / "a.frag"), (None, saved)]:
        found = from_url(page.evaluate(DRAW, [*SIZE, text]))
        assert_alike(found, to_bytes(drawn(subject, *given), "srgb"))


def test_a_unity_export_keeps_its_properties_and_states(learned, drawn, tmp_path):
    saved = learned("a.shader", UNITY, "fast.shader", "--vary", "_Tint", "--vary", "_Gain")
    text = (tmp_path / "fast.shader").read_text()
    for kept in re.findall(
        r'_\w+ \(".*\) = [^}\n]*[\d)]|"Queue" = "\S+|Blend One One|Cull Off', UNITY
    ):
        assert kept in text
    given = ["--uniform", "_Tint", "0.2,0.4,0.6,1", "--uniform", "_Gain", 1.5]
    wanted = drawn(saved, *given)[..., :3].clip(0)
    np.testing.assert_allclose(drawn(tmp_path / "fast.shader", *given)[..., :3], wanted, atol=0.003)


def test_what_a_checkpoint_says_of_the_original_never_becomes_code(cli, learned, tmp_path):
    saved = learned("a.gdshader", GODOT["solid"], "fast.gdshader", "--vary", "speed")
    document = json.loads((saved / "weights.json").read_text())
    control = {"isColor": False, "step": 0, "scope": "evil;"}
    for key, value in [
        ("modes", ["unshaded; evil"]),
        ("kind", "; evil"),
        ("controls", {"speed": control}),
    ]:
        changed = document | {"original": document["original"] | {key: value}}
        write(shutil.copytree(saved, tmp_path / key) / "weights.json", changed)
        result = cli("export", tmp_path / key, "-o", tmp_path / "fast.gdshader", status=None)
        assert (result.exit_code == 0) == (key == "modes") != ("is damaged" in result.stderr)
        assert "evil" not in (tmp_path / "fast.gdshader").read_text()
