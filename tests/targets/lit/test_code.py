"""A material's plain code and its Unity files. The second are bound here as Unity would."""

import json
import re
import struct
import subprocess

import numpy as np
import pytest
import yaml

from learned_shader import LearnedShader
from learned_shader.codegen.mipmaps import (
    block_counts,
    level_sizes,
    repeating_sampler,
    uploaded_levels,
)
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.filling import record_fill
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.gpu.templates import bind_group, render
from learned_shader.materials.drawing import level_of
from learned_shader.media.images import converted
from learned_shader.sources.materials.unpacking import unit
from learned_shader.targets.writer import export

from maps import WET, psnr, random_material
from runners import compiled_by_slang
from support import first_is_quick, program

SIZE, LEVEL, SHOWN = (64, 64), 1, (32, 32)
# All that the shader takes from URP's LitInput.hlsl.
URP = """static const float4 _BaseColor = 1;
struct SurfaceData {
  float3 albedo, normalTS, emission; float metallic, smoothness, occlusion, alpha;
};
"""


@pytest.fixture(scope="module")
def device():
    return open_device()


def texture(device, format, size, data):
    """From all its levels, the largest first."""
    levels = []
    for own in level_sizes(size):
        width, height = block_counts(own) if format.startswith("bc5") else own
        length = width * height * {"bc5-rg-unorm": 16, "rgba8unorm": 4}.get(format, 2)
        levels.append(np.frombuffer(data[:length], np.uint8).reshape(height, width, -1))
        data = data[length:]
    assert not data
    if format == "rgba4unorm":  # WebGPU has none.
        levels = [(17 * (each.view("<u2") >> [12, 8, 4, 0] & 15)).astype("u1") for each in levels]
        format = "rgba8unorm"
    return uploaded_levels(device, format, levels, 4 if format.startswith("bc5") else 1)


def from_ktx2(device, path):
    data = path.read_bytes()
    number, _, width, height, _, _, _, levels = struct.unpack_from("<8I", data, 12)
    places = [struct.unpack_from("<2Q", data, 80 + 24 * level) for level in range(levels)]
    assert places == sorted(places, reverse=True)
    format = {141: "bc5-rg-unorm", 2: "rgba4unorm", 16: "rg8unorm", 37: "rgba8unorm"}[number]
    return texture(device, format, (width, height), b"".join(data[a : a + n] for a, n in places))


def drawn(device, fragment, textures):
    vertex = render("gpu/fullscreen.wgsl", depth=0.0)
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": device.create_shader_module(code=vertex)},
        fragment={
            "module": device.create_shader_module(code=fragment),
            "targets": [{"format": "rgba32float"}],
        },
    )
    group = bind_group(
        device, pipeline.get_bind_group_layout(0), [*textures, repeating_sampler(device)]
    )

    def draw(encoder, frame, _):
        record_fill(device, encoder, pipeline, group, [frame.create_view()], None)

    return render_pixels(device, draw, SHOWN, 0)


@pytest.mark.parametrize(
    ("latents", "key"),
    first_is_quick(
        ("bc5", "file"), ("bc5", "fallbackFile"), ("rgba4", "file"), ("rgba4", "fallbackFile")
    ),
)
def test_a_sampler_takes_the_levels_that_were_learned(device, tmp_path, latents, key):
    saved = random_material(latents, size=SIZE, uniforms=(WET,))
    export(saved, tmp_path / "a.wgsl")
    entries = json.loads((tmp_path / "a.wgsl.json").read_text())["textures"]
    code = (tmp_path / "a.wgsl").read_text().replace("@group(1)", "@group(0)")
    code += f"""@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
        let maps = learned_shader(at.xy / vec2f{SHOWN} - 2.0, 1.5);
        return vec4f(maps.normal, maps.roughness); }}"""
    found = drawn(device, code, [from_ktx2(device, tmp_path / each[key]) for each in entries])
    model = LearnedShader(device, saved)
    wanted = level_of(model, LEVEL, {"wet": 1.5})
    assert psnr(found, np.dstack([wanted["normal"], wanted["roughness"]])) > 52
    assert psnr(found[..., :3], level_of(model, LEVEL, {"wet": 0.0})["normal"]) < 45


@pytest.mark.parametrize("latents", first_is_quick("bc5", "rgba4"))
def test_unity_s_surface_is_upright_and_in_linear_light(device, tmp_path, latents):
    saved = random_material(latents, size=SIZE, uniforms=(WET,))
    export(saved, tmp_path / "a.shader")

    def loaded(path):
        return yaml.safe_load(re.sub(r"(?m)^(%.*|--- .*|  _typeless.*)", "", path.read_text()))

    files = {loaded(meta)["guid"]: meta.with_suffix("") for meta in tmp_path.glob("*.meta")}
    textures = []
    for entry in loaded(tmp_path / "a.shader.mat")["Material"]["m_SavedProperties"]["m_TexEnvs"]:
        (path,) = (files[each["m_Texture"]["guid"]] for each in entry.values())
        asset, data = loaded(path)["Texture2D"], path.read_text().partition("_typelessdata:")[2]
        size, settings = (asset["m_Width"], asset["m_Height"]), asset["m_TextureSettings"]
        assert asset["m_MipCount"] == len(level_sizes(size))
        assert (settings["m_FilterMode"], settings["m_WrapU"], settings["m_WrapV"]) == (2, 0, 0)
        format = {27: "bc5-rg-unorm", 13: "rgba4unorm"}[asset["m_TextureFormat"]]
        textures.append(texture(device, format, size, bytes.fromhex(data.split()[0])))

    code = re.search("(?s)HLSLPROGRAM(.*)ENDHLSL", (tmp_path / "a.shader").read_text())[1]
    code = re.sub(r'#pragma.*|#include "Packages.*"', "", code)
    code = re.sub('#include "(.*)"', lambda name: (tmp_path / name[1]).read_text(), code)
    code = URP + code.replace("float _wet;", "static float _wet = 1.5;")
    code += f"""float4 main(float4 at : SV_Position) : SV_Target {{
        SurfaceData surface;
        InitializeStandardLitSurfaceData(float2(at.x, -at.y) / float2{SHOWN}, surface);
        return float4(surface.albedo.rg, surface.normalTS.y, surface.smoothness); }}"""
    (tmp_path / "test.hlsl").write_text(code)
    command = [program("glslangValidator"), "-D", "-V", "-S", "frag", "-e", "main", "test.hlsl"]
    subprocess.run([*command, "--auto-map-bindings", "-o", "test.spv"], cwd=tmp_path, check=True)
    found = drawn(device, (tmp_path / "test.spv").read_bytes(), textures)

    maps = level_of(LearnedShader(device, saved), LEVEL, {"wet": 1.5})
    maps = {role: numbers.astype(float) for role, numbers in maps.items()}
    up = unit(2 * maps["normal"] - 1)[..., 1]
    assert psnr(found[..., :2], converted(maps["color"], "srgb", "linear")[..., :2]) > 50
    assert np.median(np.abs(found[..., 2] - up)) < 0.1 * np.median(np.abs(up))
    assert psnr(found[..., 3:], 1 - maps["roughness"]) > 50


@pytest.mark.parametrize("roles", [("color", "normal", "height"), ("roughness",)])
def test_the_other_languages_compile(tmp_path, roles):
    saved = random_material(roles=roles, uniforms=(WET,))
    for name in ("a.glsl", "a.hlsl"):
        export(saved, tmp_path / name)
    call = f"learned_shader(at.xy, 1.0).{roles[-1]}"
    body = f"in vec4 at; out vec4 shown; void main() {{ shown = vec4({call}); }}"
    glsl = f"#version 300 es\nprecision highp float;\n{(tmp_path / 'a.glsl').read_text()}{body}"
    (tmp_path / "a.frag").write_text(glsl)
    subprocess.run([program("glslangValidator"), "a.frag"], cwd=tmp_path, check=True)
    main = '[shader("fragment")] float4 main(float4 at : SV_Position) : SV_Target'
    main += f" {{ return {call}; }}"
    compiled_by_slang((tmp_path / "a.hlsl").read_text() + main, "main")
