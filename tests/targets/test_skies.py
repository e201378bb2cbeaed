"""A sky goes in as it is, follows the sun, and comes out as the engine's own kind."""

import base64
import json

import numpy as np
import pytest

from learned_shader.media.images import converted

from godot4 import drawn_by_godot, looked_at
from shaders import write

LIGHT = "LIGHT0_DIRECTION"
SUNS = [(-0.48, 0.6, -0.64), (0.6, 0.05, -0.8)]
GLOW = """vec3 glow(vec3 view, vec3 sun) {
    float near = max(dot(view, sun), 0.0), day = clamp(sun.y + 0.3, 0.0, 1.0);
    return day * (vec3(0.1, 0.2, 0.5) * (1.2 - view.y) + vec3(1.5, 0.8, 0.2) * near * near * near);
}
"""
GODOT = f"shader_type sky;\n{GLOW}void sky() {{ COLOR = glow(EYEDIR, {LIGHT}); }}"
SKIES = {
    "a.gdshader": GODOT,
    "a.glsl": f"uniform vec3 {LIGHT};\n{GLOW}vec3 any_name(vec3 d) {{ return glow(d, {LIGHT}); }}",
    "a.wgsl": f"""@group(0) @binding(0) var<uniform> {LIGHT}: vec3f;
    fn sky(view: vec3f) -> vec3f {{
        let near = max(dot(view, {LIGHT}), 0.0);
        let color = vec3f(0.1, 0.2, 0.5) * (1.2 - view.y) + vec3f(1.5, 0.8, 0.2) * pow(near, 3.0);
        return saturate({LIGHT}.y + 0.3) * color;
    }}""",
    "a.shader": """Shader "Skybox/Glow" { SubShader {
    Tags { "Queue" = "Background" "PreviewType" = "Skybox" } Cull Off ZWrite Off Pass { CGPROGRAM
    #pragma vertex vert
    #pragma fragment frag
    #include "UnityCG.cginc"
    struct v2f { float4 at : SV_POSITION; float3 view : TEXCOORD0; };
    v2f vert(appdata_base v) {
        v2f o; o.at = UnityObjectToClipPos(v.vertex); o.view = v.vertex.xyz; return o;
    }
    GLOW
    half4 frag(v2f i) : SV_Target {
        return half4(glow(normalize(i.view), _WorldSpaceLightPos0.xyz), 1);
    }
    ENDCG } } }""".replace("GLOW", GLOW.replace("vec3", "float3")),
}
# The pixels of the sky by itself, and then of a white ball that only the sky lights.
THREE = """async ([suns, isNodes]) => {
    const [THREE, module] = [await import("three"), await import("/a.js")];
    const renderer = isNodes ? new THREE.WebGPURenderer() : new THREE.WebGLRenderer();
    await renderer.init?.();
    const scene = new THREE.Scene(), light = new THREE.DirectionalLight(0xffffff, 0);
    const sky = isNodes ? await module.createNode() : module.createSky();
    if (isNodes) scene.backgroundNode = sky;
    else scene.add(sky);
    const ball = new THREE.Mesh(new THREE.SphereGeometry(0.5), new THREE.MeshStandardMaterial());
    ball.position.z = -1;
    scene.add(light, ball);
    const target = new THREE[isNodes ? "RenderTarget" : "WebGLRenderTarget"](64, 48), found = [];
    for (const sun of suns) {
        light.position.set(...sun).multiplyScalar(7);
        await module.lightScene(renderer, scene, sky);
        for (ball.visible of [false, true]) {
            renderer.setRenderTarget(target);
            renderer.render(scene, new THREE.PerspectiveCamera(90, 64 / 48));
            const own = isNodes ? [] : [new Uint8Array(4 * 64 * 48)];
            const bytes = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 48, ...own);
            found.push(btoa(Array.from(bytes, (each) => String.fromCharCode(each)).join("")));
        }
    }
    renderer.dispose();
    return found;
}"""


def formula(sun, size=(128, 64)):
    turn, rise = np.meshgrid(*((2 * np.arange(side) + 1) / side - 1 for side in size))
    turn, rise = np.pi * turn, -np.pi / 2 * rise
    view = np.dstack([np.cos(rise) * np.sin(turn), np.sin(rise), -np.cos(rise) * np.cos(turn)])
    near = (view @ sun).clip(0)[..., None]
    color = np.array([0.1, 0.2, 0.5]) * (1.2 - view[..., 1:2]) + near**3 * [1.5, 0.8, 0.2]
    return np.clip(sun[1] + 0.3, 0, 1) * color


@pytest.fixture
def panorama(cli, tmp_path):
    def render(subject, sun):
        flags = ["--size", "128x64", "--uniform", LIGHT, ",".join(map(str, sun))]
        cli("render", subject, *flags, "-o", tmp_path / "sky.npy")
        return np.load(tmp_path / "sky.npy")[..., :3]

    return render


@pytest.fixture(scope="module")
def saved(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sky")
    flags = ["--vary", LIGHT, "--size", "128x64", "-o", folder / "saved"]
    cli("train", write(folder / "a.gdshader", GODOT), *flags)
    return folder / "saved"


@pytest.mark.parametrize("name", SKIES)
def test_each_kind_is_drawn_over_the_sphere_in_hdr(panorama, tmp_path, name):
    found = panorama(write(tmp_path / name, SKIES[name]), SUNS[0])
    assert found.max() > 1
    np.testing.assert_allclose(found, formula(SUNS[0]), atol=2e-3)


@pytest.mark.slow
def test_it_holds_for_any_sun_with_no_seam_or_pinch(saved, panorama):
    assert {"angles", "over", "direction"} <= {
        *json.loads((saved / "weights.json").read_text())["requires"]
    }
    for sun in [*SUNS, (0, 1, 0), (0, -0.1, 0.995), (0, 0.1, 0.995), (0, -1, 0)]:
        found, wanted = (
            converted(each.clip(0), "linear", "srgb")
            for each in (panorama(saved, sun), formula(np.array(sun) / np.linalg.norm(sun)))
        )
        assert np.abs(found - wanted).mean() < 0.004
        assert np.abs(found - wanted).max() < 0.04


@pytest.mark.slow
def test_the_unity_export_follows_the_main_light(cli, panorama, tmp_path):
    """It has no grids, which only Unity would find through the material."""
    model = write(tmp_path / "model.toml", "angles = true\nhidden = [16]")
    flags = ["--vary", LIGHT, "--size", "64x32", "--model", model, "--steps", 300]
    cli("train", write(tmp_path / "a.shader", SKIES["a.shader"]), *flags, "-o", tmp_path / "saved")
    cli("export", tmp_path / "saved", "-o", tmp_path / "fast.shader")
    found, wanted = (
        np.array([panorama(tmp_path / name, sun) for sun in SUNS]).clip(0)
        for name in ("fast.shader", "saved")
    )
    text = (tmp_path / "fast.shader").read_text()
    assert text.count(f"float4 _{LIGHT};") == 2  # HDRP's pass reads it.
    assert np.abs(wanted[0] - wanted[1]).mean() > 0.05
    np.testing.assert_allclose(found, wanted, atol=0.003)


@pytest.mark.slow
def test_in_godot_4_it_follows_the_light_and_lights_the_scene(cli, saved, tmp_path):
    write(tmp_path / "a.gdshader", GODOT)
    cli("export", saved, "-o", tmp_path / "fast.gdshader")
    jobs = [
        {"file": file, "size": (64, 48), "light": sun, "ball": True}
        for sun in SUNS
        for file in ("a.gdshader", "fast.gdshader.tres")
    ]
    pictures = np.array(drawn_by_godot(tmp_path, jobs)[0])
    assert np.abs(pictures[::2] - pictures[1::2]).mean((1, 2, 3)).max() < 0.006
    high, low = pictures[1::2, 18:30, 26:38].mean((1, 2, 3))
    assert high > low + 0.05 > 0.15
    wanted = converted(looked_at(formula(SUNS[0], (1024, 512)), (64, 48)), "linear", "srgb")
    assert np.abs(pictures[1] - wanted.clip(0, 1))[:, :12].mean() < 0.01


@pytest.mark.slow
def test_in_godot_4_a_sun_s_disc_stays_while_its_scattering_is_replaced(cli, tmp_path):
    disc = f" + 9.0 * step(0.99, dot(EYEDIR, {LIGHT})); }}"
    source = write(tmp_path / "a.gdshader", GODOT.removesuffix("; }") + disc)
    flags = ["--function", "glow", "--vary", LIGHT, "--size", "128x64"]
    cli("train", source, *flags, "-o", tmp_path / ".saved")
    cli("export", tmp_path / ".saved", "--format", "source", "-o", tmp_path / "fast.gdshader")
    files = ("a.gdshader", "fast.gdshader.tres")
    jobs = [{"file": file, "size": (64, 48), "light": SUNS[1]} for file in files]
    wanted, found = drawn_by_godot(tmp_path, jobs)[0]
    assert (wanted.min(-1) == 1).sum() > 20
    assert 0 < np.abs(found - wanted).max() < 0.04


@pytest.mark.slow
@pytest.mark.parametrize("build", ["module", "webgpu"])
def test_in_threejs_it_follows_the_light_and_lights_the_scene(cli, saved, site, tmp_path, build):
    cli("export", saved, "-o", tmp_path / "a.js")
    drawn = site(build).evaluate(THREE, [SUNS, build == "webgpu"])
    pictures = np.array([np.frombuffer(base64.b64decode(each), np.uint8) for each in drawn]) / 255
    pictures = pictures.reshape(2, 2, 48, 64, 4)[:, :, :: 1 if build == "webgpu" else -1, :, :3]
    for sun, (sky, lit) in zip(SUNS, pictures, strict=True):
        whole = formula(sun, (1024, 512))
        assert np.abs(sky - looked_at(whole, (64, 48)).clip(0, 1)).mean() < 0.01
        # The ball's middle faces +z, which is the panorama's two edges.
        behind = np.roll(whole, 512, 1)[128:384, 384:640].mean((0, 1))
        np.testing.assert_allclose(lit[22:26, 30:34].mean((0, 1)), behind, rtol=0.2)
