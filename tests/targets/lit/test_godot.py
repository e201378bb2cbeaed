"""Godot 4 lights a mesh with the export, and the same mesh with the maps in a standard material."""

import json
import re

import imageio.v3 as imageio
import pytest

from learned_shader.targets.writer import export

from godot4 import godot
from maps import WET, psnr, random_material

DRAW = """extends SceneTree
func standard(normal):
    var material = StandardMaterial3D.new()
    var slots = {"color": "albedo", normal: "normal", "roughness": "roughness",
        "metalness": "metallic", "occlusion": "ao", "emission": "emission"}
    for role in slots:
        var image = Image.load_from_file(role + ".png")
        image.convert(Image.FORMAT_RGB8)
        image.generate_mipmaps(role == normal)
        material.set(slots[role] + "_texture", ImageTexture.create_from_image(image))
    for feature in ["normal", "ao", "emission"]:
        material.set(feature + "_enabled", true)
    material.metallic = 1
    material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
    return material

func view_of(material, shot):
    var view = SubViewport.new()
    view.size = Vector2i(192, 192)
    view.own_world_3d = true
    view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
    var mesh = MeshInstance3D.new()
    mesh.mesh = PlaneMesh.new() if shot == "grazing" else SphereMesh.new()
    mesh.position = Vector3(0, -0.1, -0.8) if shot == "grazing" else Vector3(0, 0, -0.65)
    mesh.material_override = material.duplicate()
    var tiles = {"near": 6, "far": 96, "grazing": 8}[shot]
    if material is ShaderMaterial:
        mesh.material_override.set_shader_parameter("uv_scale", Vector2(tiles, tiles))
    else:
        mesh.material_override.uv1_scale = Vector3(tiles, tiles, 1)
    var camera = Camera3D.new()
    camera.environment = Environment.new()
    camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
    camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
    var light = DirectionalLight3D.new()
    light.rotation_degrees = Vector3(-50, -20, 0)
    for node in [mesh, camera, light]:
        view.add_child(node)
    root.add_child(view)
    return view

func _init():
    var learned = load("res://in a folder/rock.gdshader.tres")
    var materials = {"learned": learned, "maps": standard("normal"), "wrong": standard("flipped")}
    var views = {"other": view_of(load("res://other.gdshader.tres"), "near")}
    for name in materials:
        for shot in ["near", "far", "grazing"]:
            views[name + " " + shot] = view_of(materials[name], shot)
    for _frame in 3:
        await process_frame
    for name in views:
        views[name].get_texture().get_image().save_png(name + ".png")
    print("format ", learned.get_shader_parameter("learned_shader_grid0").get_format())
    quit()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("renderer", "is_anisotropic"),
    [("forward_plus", False), ("mobile", True), ("gl_compatibility", False)],
)
@pytest.mark.usefixtures("originals")
def test_it_is_lit_as_its_maps_are(rock, tmp_path, renderer, is_anisotropic):
    export(rock, tmp_path / "in a folder" / "rock.gdshader")
    other = random_material(roles=("color", "opacity", "height"), uniforms=(WET,))
    export(other, tmp_path / "other.gdshader", name="other")
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "draw.gd").write_text(
        DRAW.replace("MIPMAPS", "MIPMAPS_ANISOTROPIC") if is_anisotropic else DRAW
    )
    if is_anisotropic:
        shader = tmp_path / "in a folder" / "rock.gdshader"
        shader.write_text(shader.read_text().replace("_mipmap,", "_mipmap_anisotropic,"))
    log = godot(tmp_path, "--rendering-method", renderer, "--script", "draw.gd")
    # Image.FORMAT_RGTC_RG and FORMAT_RGBA4444
    assert re.search("format (21|6)\\b", log)[1] == ("21" if rock.model.block_codec else "6")

    def picture(name):
        return imageio.imread(tmp_path / f"{name}.png")[..., :3] / 255

    assert picture("other").std() > 0.02
    for shot in ("near", "far", "grazing"):
        learned, maps, wrong = (picture(f"{each} {shot}") for each in ("learned", "maps", "wrong"))
        assert psnr(learned, maps) > max(36, psnr(learned, wrong) + 2), shot


def test_an_export_replaces_its_own_and_keeps_what_the_editor_saved(tmp_path):
    export(random_material(uniforms=(WET,)), tmp_path / "a.gdshader")
    texture, material = tmp_path / "a.gdshader.grid0.tres", tmp_path / "a.gdshader.tres"
    texture.write_text(texture.read_text().replace("format=4", 'format=4 uid="uid://b7"', 1))
    material.write_text(material.read_text() + "shader_parameter/uv_scale = Vector2(3, 3)\n")
    export(random_material("rgba4", uniforms=(WET,)), tmp_path / "a.gdshader")
    assert re.search(r'uid="uid://b7".*"RGBA4444"', texture.read_text(), re.DOTALL)
    assert "uv_scale = Vector2(3, 3)" in material.read_text()
    manifest = json.loads((tmp_path / "a.gdshader.json").read_text())
    assert [each["name"] for each in manifest["arguments"]] == ["wet"]
    assert {path.name for path in tmp_path.iterdir()} == {"a.gdshader", *manifest["files"]}
