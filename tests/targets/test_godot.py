"""Godot 3 and 4 import and draw the exports."""

import json
import os
import re
import subprocess

import imageio.v3 as imageio
import numpy as np
import pytest

from learned_shader.signature.signature import Signature
from learned_shader.signature.uniforms import Uniform
from learned_shader.targets.writer import export

from godot4 import drawn_by_godot
from hosted import NAMES, SIZE, assert_alike, cases, expected
from support import program, random_checkpoint

PROJECT = """config_version=4
[editor_plugins]
enabled=PoolStringArray( "leave" )
"""
PLUGIN = '[plugin]\nname="leave"\ndescription=""\nauthor=""\nversion=""\nscript="leave.gd"\n'
# The editor imports in the background, and --quit does not wait for that.
LEAVE = """tool
extends EditorPlugin
func _process(_delta):
    for path in %s:
        if not "dest_files" in _text(path):
            return
    get_tree().quit()
func _text(path):
    var file = File.new()
    file.open(path, File.READ)
    return file.get_as_text()
"""
DRAW = """extends SceneTree
func _init():
    var cases = parse_json(%s)
    var size = Vector2%s
    var views = {}
    for name in cases:
        var kind = ".mesh" if name.begins_with("mesh") else ""
        var material = load("res://in a folder/%%s.shader%%s.tres" %% [name, kind])
        for key in cases[name]:
            var value = cases[name][key]
            if value is Array:
                value = Vector3(value[0], value[1], value[2])
            material.set_shader_param(key, value)
        var view = Viewport.new()
        view.size = size
        view.render_target_update_mode = Viewport.UPDATE_ALWAYS
        view.render_target_v_flip = true
        view.own_world = true
        var node
        if name == "sky":
            node = MeshInstance.new()
            node.mesh = CubeMesh.new()
            node.material_override = material
            var camera = Camera.new()
            camera.fov = 90
            view.add_child(camera)
        elif kind:
            node = MeshInstance.new()
            node.mesh = QuadMesh.new()
            node.mesh.size = 2 * size / size.y
            node.translation.z = -1
            node.material_override = material
            var camera = Camera.new()
            camera.fov = 90
            view.add_child(camera)
        else:
            view.usage = Viewport.USAGE_2D
            node = ColorRect.new()
            node.rect_size = size
            node.material = material
        view.add_child(node)
        root.add_child(view)
        views[name] = view
    for _frame in 3:
        yield(self, "idle_frame")
    for name in views:
        var image = views[name].get_texture().get_data()
        image.convert(Image.FORMAT_RGB8)
        image.save_png("res://%%s.png" %% name)
        var hints = {}
        for each in load("res://in a folder/%%s.shader.tres" %% name).get_property_list():
            hints[each.name] = each.hint_string
        print("hints of ", name, " ", to_json(hints))
    quit()
"""


def godot(folder, *words):
    command = [program("xvfb-run"), "-a", "timeout", "200", program("godot3"), *words]
    command += ["--audio-driver", "Dummy"]
    homes = {f"XDG_{kind}_HOME": str(folder.parent / kind) for kind in ("CONFIG", "DATA", "CACHE")}
    for home in homes.values():
        os.makedirs(home, exist_ok=True)
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | homes,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    log = done.stdout + done.stderr
    assert not re.search("SHADER ERROR|SCRIPT ERROR|Failed loading|get_current_version", log), log
    return log


@pytest.mark.slow
@pytest.mark.screenshot
def test_godot_3_imports_and_draws_every_kind_of_model(device, tmp_path):
    folder = tmp_path / "project"
    (folder / "addons" / "leave").mkdir(parents=True)
    shown = {name: name for name in NAMES} | {"mesh": "grids", "mesh_srgb": "packed"}
    # At the rollover, each must have come back to where it started.
    shown |= {"late_loop": "loop", "late_mirror": "grids"}
    uniforms = {file: dict(cases()[name].uniforms) for file, name in shown.items()}
    for file, name in shown.items():
        export(
            cases()[name].saved, path := folder / "in a folder" / f"{file}.shader", godot_version=3
        )
        if file.startswith("late"):
            path.write_text(path.read_text().replace("* TIME", "* 3600.0"))
            uniforms[file]["playback_speed"] = 2 / 7
    settings = [f"res://in a folder/{path.name}" for path in folder.glob("*/*.import")]
    (folder / "project.godot").write_text(PROJECT)
    (folder / "addons" / "leave" / "plugin.cfg").write_text(PLUGIN)
    (folder / "addons" / "leave" / "leave.gd").write_text(LEAVE % json.dumps(settings))
    godot(folder, "--editor")

    (folder / "draw.gd").write_text(DRAW % (json.dumps(json.dumps(uniforms)), SIZE))
    log = godot(folder, "--script", "draw.gd")
    for file, name in shown.items():
        shot = "godot" if name == "atmosphere" else None
        assert_alike(imageio.imread(folder / f"{file}.png"), expected(device, name), shot)
    hints = json.loads(re.search("hints of sliders (.*)", log)[1])
    assert hints["shader_param/sun"].startswith("0,1.2,")
    assert hints["shader_param/t_value"].startswith("1,5")


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["forward_plus", "gl_compatibility"])
def test_godot_4_imports_and_draws_every_kind_of_model(device, tmp_path, renderer):
    def spelt(value):
        return f"Vector3{value}" if isinstance(value, tuple) else json.dumps(value)

    shown, jobs = [*((name, "") for name in NAMES), ("grids", ".mesh"), ("packed", ".mesh")], []
    for name, kind in shown:
        export(cases()[name].saved, tmp_path / "in a folder" / f"{name}.gdshader")
        values = {key: spelt(value) for key, value in cases()[name].uniforms.items()}
        jobs.append(
            {"file": f"in a folder/{name}.gdshader{kind}.tres", "size": SIZE, "values": values}
        )
    for (name, _), found in zip(shown, drawn_by_godot(tmp_path, jobs, renderer)[0], strict=True):
        assert_alike(np.round(255 * found), expected(device, name))


@pytest.mark.parametrize("name", NAMES)
def test_godot_4_gets_the_same_functions_in_its_own_words(tmp_path, name):
    def functions(text):
        return re.findall(r"(?ms)^\w+ learned_shader\w*\(.*?^}", text)

    export(cases()[name].saved, tmp_path / "a.shader", godot_version=3)
    _, files = export(cases()[name].saved, tmp_path / "a.gdshader")
    old, new = ((tmp_path / f"a.{end}").read_text() for end in ("shader", "gdshader"))
    assert len(functions(new)) == 4 + (name != "function")
    assert functions(new) == functions(old)
    assert new.startswith("shader_type sky;" if name == "sky" else "shader_type canvas_item;")
    material = (tmp_path / "a.gdshader.tres").read_text()
    linked = {tmp_path / path for path in re.findall('path="(.*?)"', material)}
    assert tmp_path / "a.gdshader" in linked <= set(files)
    bound = re.findall(r"shader_parameter/(\w+) = ExtResource", material)
    assert bound == re.findall(r"uniform sampler2D (\w+) : filter_linear, repeat_disable;", new)
    assert (tmp_path / "a.gdshader.gdshaderinc").exists() == (name == "function")


def test_exporting_again_keeps_a_textures_id_and_removes_what_is_outdated(tmp_path):
    export(cases()["grids"].saved, tmp_path / "a.gdshader")
    settings = tmp_path / "a.gdshader.grid0.exr.import"
    settings.write_text(settings.read_text() + 'uid="uid://b4x7"\n')
    export(cases()["grids"].saved, tmp_path / "a.gdshader")
    assert 'uid="uid://b4x7"' in settings.read_text().partition("[params]")[0]
    export(cases()["sliders"].saved, tmp_path / "a.gdshader")
    assert {path.name for path in tmp_path.iterdir()} == {
        "a.gdshader",
        "a.gdshader.tres",
        "a.gdshader.mesh.gdshader",
        "a.gdshader.mesh.tres",
        "a.gdshader.json",
    }


# As Godot 4 saves a material.
SAVED = """[gd_resource type="ShaderMaterial" load_steps=5 format=3 uid="uid://c8k2"]

[ext_resource type="Shader" uid="uid://d1" path="res://art/a.gdshader" id="1_x7q"]
[ext_resource type="Texture2D" uid="uid://d2" path="res://art/a.gdshader.grid5.exr" id="2_m3"]
[ext_resource type="Shader" uid="uid://d3" path="res://outline.gdshader" id="1"]

[sub_resource type="ShaderMaterial" id="ShaderMaterial_p4"]
shader = ExtResource("1")

[resource]
resource_local_to_scene = true
next_pass = SubResource("ShaderMaterial_p4")
shader = ExtResource("1_x7q")
shader_parameter/parameter = 0.0
shader_parameter/light = Vector3(0.6, 0, -0.8)
shader_parameter/playback_speed = 0.25
shader_parameter/mid_grey = Color(0.5, 0.5, 0.5, 1)
shader_parameter/learned_shader_grid5 = ExtResource("2_m3")
metadata/note = "Mine.
shader = of the sea"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_exporting_again_keeps_what_the_user_set_in_the_material(tmp_path, newline):
    export(cases()["sliders"].saved, tmp_path / "a.gdshader")
    path = tmp_path / "a.gdshader.tres"
    path.write_text(SAVED, newline=newline)
    export(cases()["sliders"].saved, tmp_path / "a.gdshader")
    lost = set(SAVED.splitlines()[1:]) - set(path.read_text().splitlines())
    assert all("grid5" in line or "1_x7q" in line for line in lost)

    for _ in range(2):
        export(cases()["grids"].saved, tmp_path / "a.gdshader")
    text = path.read_text()
    files = {id: file for file, id in re.findall(r'path="(.*)" id="(.*)"', text)}
    assert [files[id] for id in re.findall(r'ExtResource\("(.*)"', text)] == [
        "res://outline.gdshader",
        "a.gdshader",
        *(f"a.gdshader.grid{at}.exr" for at in range(3)),
    ]
    assert len(files) == 5
    assert 'uid="uid://c8k2"' in text
    assert "playback_speed = 0.25" in text
    # That was only the default, and this model's range starts elsewhere.
    assert "shader_parameter/parameter" not in text


def test_a_sky_has_a_shader_without_time_for_when_it_stands_still(tmp_path):
    export(cases()["sky"].saved, tmp_path / "a.gdshader")
    material = (tmp_path / "a.gdshader.tres").read_text()
    script = (tmp_path / re.search('type="Script" path="(.*?)"', material)[1]).read_text()
    playing, paused = (
        re.sub("//.*", "", (tmp_path / name).read_text())
        for name in re.findall(r'preload\("(.*)"\)', script)
    )
    assert "TIME" in playing
    assert paused == re.sub(r" \+ .* \* TIME", "", playing)


def test_a_name_that_godot_would_not_load_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"only from a \.gdshader file.*--godot-version 3"):
        export(cases()["grids"].saved, tmp_path / "a.shader", "godot")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("model", "name"), [("sky", "sky"), ("grids", "light"), ("grids", "UV")])
def test_a_functions_name_that_godot_uses_is_refused(tmp_path, model, name):
    with pytest.raises(ValueError, match=f"in Godot. Try learned_{name}"):
        export(cases()[model].saved, tmp_path / "a.gdshader", name=name)
    export(cases()[model].saved, tmp_path / "a.gdshader", name=f"learned_{name}")


def test_a_slider_with_a_keyword_of_godot_4_for_a_name_is_renamed(tmp_path):
    wanted = ["instance", "global", "hint_range", "filter_linear", "TAU", "light"]
    saved = random_checkpoint(
        {}, Signature(uniforms=tuple(Uniform.checked(n, (0, 1)) for n in wanted))
    )
    export(saved, tmp_path / "a.gdshader")
    found = re.findall(r"uniform float (\w+) :", (tmp_path / "a.gdshader").read_text())
    assert found[1:] == [*(f"{name}_value" for name in wanted[:-1]), "light"]
