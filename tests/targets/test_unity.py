"""The Unity export. Unity cannot run here, so this binds what its files say, as Unity would."""

import re
import subprocess

import numpy as np
import pytest
import yaml

from learned_shader.sources.media.images import to_bytes
from learned_shader.sources.media.reading import read_image
from learned_shader.targets.writer import export

import runners
from hosted import HEIGHT, NAMES, SIZE, assert_alike, cases, expected
from support import program

# All that the shader takes from UnityCG.cginc and, for Shader Graph, from Texture.hlsl.
UNITY = """static const float4 _Time = float4(0.1, 2.0, 4.0, 6.0);
float4 UnityObjectToClipPos(float4 vertex) { return vertex; }
"""
GRAPH = "struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };\n"


def loaded(path):
    return yaml.safe_load(re.sub(r"(?m)^(%.*|--- .*)", "", path.read_text()))


def program_of(folder, knobs):
    """The pass's code, with each number at its default or as `knobs` says; and its textures."""
    shader = (folder / "a.shader").read_text()
    files = {loaded(meta)["guid"]: meta.with_suffix("") for meta in folder.glob("*.meta")}
    material = loaded(folder / "a.shader.mat")["Material"]
    assert files[material["m_Shader"]["guid"]].name == "a.shader"
    code = re.search("(?s)CGPROGRAM(.*)ENDCG", shader)[1].replace('#include "UnityCG.cginc"', UNITY)
    code = re.sub('#include "(.*)"', lambda name: (folder / name[1]).read_text(), code)
    values = dict(re.findall(r'_(\w+) \(".*", (?:Float|Vector|Range\(.*\))\) = (.*)', shader))
    assert knobs.keys() <= values.keys()
    for name, value in knobs.items():
        values[name] = f"{(*value, 0)}" if isinstance(value, tuple) else f"({float(value)})"
    code = re.sub(
        r"(float4?) _(\w+);",
        lambda m: f"static {m[1]} _{m[2]} = {m[1]}({values[m[2]].strip('()')});",
        code,
    )
    bound = {k: v for each in material["m_SavedProperties"]["m_TexEnvs"] for k, v in each.items()}
    names = re.findall(r"Texture2D (_\w+);", code)
    return re.sub("#pragma.*", "", code), [
        files[bound[name]["m_Texture"]["guid"]] for name in names
    ]


def imported(device, path):
    """Unity's first row is the picture's last."""
    settings = loaded(path.with_name(f"{path.name}.meta"))["TextureImporter"]
    assert (settings["mipmaps"], settings["nPOTScale"]) == (
        {"enableMipMap": 0, "sRGBTexture": 0},
        0,
    )
    assert settings["platformSettings"][0]["textureCompression"] == 0
    if path.suffix == ".exr":
        import OpenImageIO

        pixels = OpenImageIO.ImageBuf(str(path)).get_pixels()
    else:
        pixels = read_image(path).pixels
    texels = np.pad(pixels[::-1], [(0, 0), (0, 0), (0, 4 - pixels.shape[2])]).astype(np.float16)
    return (*texels.shape[1::-1], 1), "rgba16float", texels.tobytes()


@pytest.mark.parametrize(
    ("name", "space"),
    [*((name, "linear") for name in NAMES), ("grids", "srgb"), ("packed", "srgb")],
)
def test_the_material_draws_in_a_linear_or_a_gamma_project(device, tmp_path, name, space):
    export(cases()[name].saved, tmp_path / "a.shader")
    code, textures = program_of(tmp_path, cases()[name].knobs)
    # Unity's z points away from the camera.
    place = f"float4((at.xy - float2{SIZE} / 2.0) * float2(1, -1), {HEIGHT / 2}, 1), float2(0, 0)"
    place = place if name == "sky" else f"at, float2(at.x, {HEIGHT} - at.y) / float2{SIZE}"
    (tmp_path / "test.hlsl").write_text(
        "#define UNITY_COLORSPACE_GAMMA\n" * (space == "srgb")
        + f"{code}\nfloat4 main(float4 at : SV_Position) : SV_Target {{\n"
        + f"return learned_shader_fragment(learned_shader_vertex({place})); }}"
    )
    command = [program("glslangValidator"), "-D", "-V", "-S", "frag", "-e", "main", "test.hlsl"]
    command += ["--auto-map-bindings", "--resource-set-binding", "frag", "1", "-o", "test.spv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    grids = [imported(device, path) for path in textures]
    found = runners.in_wgpu(device, (tmp_path / "test.spv").read_bytes(), grids, SIZE)
    assert_alike(
        to_bytes(found, space), expected(device, name), "unity" if name == "atmosphere" else None
    )


@pytest.mark.parametrize("name", NAMES)
def test_slang_takes_the_shader_and_the_include_for_shader_graph(tmp_path, name):
    export(cases()[name].saved, tmp_path / "a.shader")
    code, _ = program_of(tmp_path, {})
    marked = code.replace(
        "float4 learned_shader_fragment", '[shader("fragment")] float4 learned_shader_fragment'
    )
    runners.compiled_by_slang(marked, "learned_shader_fragment")
    include = (tmp_path / "a.shader.hlsl").read_text()
    assert "void learned_shader_float(" in include
    runners.compiled_by_slang(GRAPH + include)


def test_exporting_again_keeps_the_ids_that_scenes_refer_to(tmp_path):
    export(cases()["grids"].saved, tmp_path / "a.shader")
    before = loaded(tmp_path / "a.shader.mat.meta")["guid"]
    _, files = export(cases()["sliders"].saved, tmp_path / "a.shader")
    assert loaded(tmp_path / "a.shader.mat.meta")["guid"] == before
    assert set(tmp_path.iterdir()) == set(files)
    export(cases()["sliders"].saved, tmp_path / "other" / "a.shader")
    assert loaded(tmp_path / "other" / "a.shader.mat.meta")["guid"] != before
