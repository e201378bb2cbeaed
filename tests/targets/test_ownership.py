"""An export replaces only what an export wrote."""

import codecs
import json
import re

import numpy as np
import pytest
from safetensors.numpy import save

from learned_shader import LearnedShaderError
from learned_shader.targets import FORMATS
from learned_shader.targets.writer import export

from support import NEBULA, contents, random_checkpoint, random_filter

NAMES = [name for name, each in FORMATS.items() if each.extensions]
MAIN = "void mainImage(out vec4 c, in vec2 p) { c = vec4(learned_shader(p, 0.0), 1.0); }\n"


def models(format):
    """Two that give different files."""
    if format == "mpv":
        return random_filter("tiny", 1), random_filter("tiny", 2)
    grids = [[{"size": [side, 3]}] if format != "shadertoy" else [] for side in (4, 5)]
    return [random_checkpoint({"hidden": [16 + 4 * at], "grids": grids[at]}) for at in range(2)]


def path_for(format, folder):
    return folder / f"my sky{FORMATS[format].extensions[0]}"


@pytest.mark.parametrize("format", NAMES)
def test_a_file_of_the_users_in_any_place_stops_it_all(tmp_path, format):
    saved = models(format)[0]
    _, files = export(saved, path_for(format, tmp_path / "trial"))
    # The manifest alone takes another name.
    for at, file in enumerate(each for each in files if each.suffix != ".json"):
        (folder := tmp_path / str(at)).mkdir()
        (folder / file.name).write_bytes(b"mine \xff")
        with pytest.raises(LearnedShaderError, match=f"{re.escape(file.name)}.*--force"):
            export(saved, path_for(format, folder))
        assert contents(folder) == {file.name: b"mine \xff"}
        export(saved, path_for(format, folder), force=True)
        assert contents(folder) == contents(tmp_path / "trial")


@pytest.mark.parametrize("format", NAMES)
def test_its_own_files_need_no_flag_even_after_git_or_an_editor(tmp_path, format):
    first, second = models(format)
    _, files = export(first, path_for(format, tmp_path))
    for file in files:
        if file.suffix not in (".safetensors", ".f16", ".ktx2", ".exr", ".png"):
            data = file.read_bytes()
            data = data.replace(b"\n  return", b"\n\treturn").replace(b"\n", b"\r\n")
            file.write_bytes(codecs.BOM_UTF8 + data)
    before = files[0].read_bytes()
    export(second, files[0])
    assert files[0].read_bytes() != before


@pytest.mark.parametrize("format", sorted({*NAMES} - {"safetensors", "unity"}))
def test_an_export_with_no_checksum_needs_force_once(tmp_path, format):
    """Unity's main file is the same for these two, so there nothing would be lost."""
    first, second = models(format)
    _, files = export(first, path_for(format, tmp_path))
    files[0].write_text(re.sub(r"// checksum.*\n", "", files[0].read_text()))
    before = contents(tmp_path)
    with pytest.raises(LearnedShaderError, match=r"no checksum.*--force"):
        export(second, files[0])
    assert contents(tmp_path) == before
    export(second, files[0], force=True)
    export(first, files[0])


def test_a_file_that_says_the_same_already_needs_no_force(tmp_path):
    saved, path = models("glsl")[0], tmp_path / "a.glsl"
    export(saved, path)
    written = path.read_text()
    path.write_text(re.sub(r"// checksum.*\n", "", written), newline="\r\n")
    export(saved, path)
    assert path.read_text() == written


@pytest.mark.parametrize("shader", ["{}" + MAIN, "uniform float mine;\n{}"], ids=["top", "end"])
def test_a_shader_with_an_export_pasted_in_is_the_users(tmp_path, nebula, shader):
    export(nebula, path := tmp_path / "a.glsl")
    path.write_text(shader.replace("{}", path.read_text()))
    with pytest.raises(LearnedShaderError, match="edited since"):
        export(nebula, path)


@pytest.mark.parametrize("damage", [None, 7, [[]], {"parameter": ["x"]}, ["../mine", "\0"]])
@pytest.mark.parametrize("key", ["files", "checksums", "defaults", "file"])
def test_a_damaged_manifest_costs_no_file(tmp_path, nebula, key, damage):
    _, files = export(models("godot")[0], tmp_path / "a.gdshader")
    files[-1].write_text(json.dumps(json.loads(files[-1].read_text()) | {key: damage}))
    (grid := tmp_path / "a.gdshader.grid0.exr").write_text("mine")
    export(nebula, files[0], force=True)
    assert grid.read_text() == "mine"
    assert (tmp_path / "a.gdshader.grid0.exr.import").exists()


@pytest.mark.parametrize("side", ["grid0.exr", "mesh.gdshader", "tres"])
def test_a_side_file_that_the_user_has_replaced_is_theirs(tmp_path, nebula, side):
    first, second = models("godot")
    export(first, tmp_path / "a.gdshader")
    (tmp_path / f"a.gdshader.{side}").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(LearnedShaderError, match=side):
        export(second, tmp_path / "a.gdshader")
    assert contents(tmp_path) == before


def test_an_outdated_grid_stays_if_the_user_has_changed_it(tmp_path, nebula):
    export(models("glsl")[0], tmp_path / "a.glsl")
    (tmp_path / "a.glsl.grid0.ktx2").write_text("mine")
    export(nebula, tmp_path / "a.glsl")
    assert set(contents(tmp_path)) == {"a.glsl", "a.glsl.grid0.ktx2"}


def test_another_models_tensors_are_replaced_only_by_force(cli, tmp_path):
    path, theirs = tmp_path / "a.safetensors", save({"weight": np.ones(3)}, {"format": "pt"})
    path.write_bytes(theirs)
    for spelt in (path, tmp_path / "none" / ".." / path.name):
        assert "--force" in cli("export", NEBULA, "-o", spelt, status=1).stderr
    assert contents(tmp_path) == {path.name: theirs}
    cli("export", NEBULA, "-o", spelt, "--force")
    assert path.read_bytes() != theirs
