"""Godot's shaders and materials. The slow test compares them with Godot 4's own pictures."""

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

from godot4 import drawn_by_godot, looked_at, over_background
from shaders import UV, write

FLAT, SOLID = "shader_type canvas_item;", "shader_type spatial; render_mode unshaded;"
LIGHT = (0.6, 0.48, -0.64)
SHADERS = {
    "hints": FLAT
    + """#include "res://lib/wave.gdshaderinc"
    group_uniforms Look; uniform vec4 tint : source_color = vec4(0.9, 0.5, 0.2, 0.7);
    uniform int count : hint_range(1, 9) = 3; instance uniform float gain = 0.8;
    void fragment() { COLOR = tint * vec4(wave(UV.x * float(count) + TIME), UV.y, gain, 1.0); }""",
    "varyings": FLAT
    + """varying vec2 place; varying flat float level;
    void vertex() { place = VERTEX / 64.0; level = 0.3; UV = UV * UV; COLOR.b = UV.x; }
    void fragment() { COLOR.rg = vec2(place.x * level + UV.y / 2.0, SCREEN_UV.y); }""",
    "moved": FLAT
    + "void vertex() { VERTEX = VERTEX * 0.5 + vec2(8.0); } void fragment() { COLOR.rg = UV; }",
    "added": FLAT
    + "render_mode blend_add; void fragment() { if (UV.x > 0.75) discard; COLOR = UV.xyxy; }",
    "solid": SOLID
    + """uniform vec3 tint : source_color = vec3(0.9, 0.5, 0.2);
    void fragment() { ALBEDO = tint * UV.y; ALPHA = UV.x; }""",
    "cut": SOLID + "void fragment() { ALBEDO = UV.xyx; ALPHA = UV.x;"
    "ALPHA_SCISSOR_THRESHOLD = 0.5; }",
    "sky": """shader_type sky; uniform vec3 tint : source_color = vec3(0.3, 0.5, 0.9);
    void sky() { COLOR = tint * (1.0 + EYEDIR.y) + LIGHT0_COLOR * LIGHT0_ENERGY * 0.3
        * max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
    COLOR.r += 0.1 * sin(TAU * SKY_COORDS.x) + 0.1; }""",
}
RAMP = """[sub_resource type="Gradient" id="g"]
interpolation_mode = {}
interpolation_color_space = {}
offsets = PackedFloat32Array(0.1, 0.4, 0.9)
colors = PackedColorArray(1, 0, 0, 1, 0.2, 0.9, 0.3, 1, 0, 0.1, 1, 1)
"""
NOISE = '[sub_resource type="FastNoiseLite" id="n"]\nfrequency = 0.04\n{}\n'
CURVE = """[sub_resource type="Curve" id="c"]
_data = [Vector2(0, 0.2), 0.0, 2.0, 0, 0, Vector2(0.6, 0.9), -1.0, 0.0, 0, 0,
Vector2(1, 0), 0.0, 0.0, 0, 0]
point_count = 3
"""
GRADIENT, NOISY = 'gradient = SubResource("g")', 'noise = SubResource("n")\nwidth = 64\nheight = 64'
TEXTURES = {
    "ramp": (RAMP.format(2, 2), "GradientTexture1D", GRADIENT),
    "rings": (
        RAMP.format(0, 1),
        "GradientTexture2D",
        f"{GRADIENT}\nfill = 1\nrepeat = 2\nfill_from = Vector2(0.6, 0.4)",
    ),
    "curve": (CURVE, "CurveTexture", 'curve = SubResource("c")'),
    "noise": (NOISE.format("seed = 7"), "NoiseTexture2D", f"{NOISY}\nseamless = true"),
    "cells": (NOISE.format("noise_type = 2"), "NoiseTexture2D", f"{NOISY}\nas_normal_map = true"),
}
MATERIAL = """[gd_resource type="ShaderMaterial" format=3]

[ext_resource type="Shader" path="res://{shader}.gdshader" id="1"]
{resources}
[resource]
shader = ExtResource("1")
shader_parameter/image = {image}
shader_parameter/turn = Basis(1, 0.5, 0, 0, 1, 0, 0, 0, 1)
shader_parameter/tint = Color(1, 0.75, 0.5, 1)
"""
TEXTURED = """uniform sampler2D image : source_color, repeat_enable, filter_linear;
uniform mat3 turn; uniform vec4 tint : source_color;
void fragment() {{ {} = tint.rgb * texture(image, (turn * vec3(UV, 1.0)).xy).rgb; }}"""


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "project.godot", "config_version=5\n")
    write(tmp_path / "lib/wave.gdshaderinc", "float wave(float x) { return 0.5 + 0.5 * sin(x); }")
    for name, text in SHADERS.items():
        write(tmp_path / "fx" / f"{name}.gdshader", text.replace(";#", ";\n#"))
    write(tmp_path / "flat.gdshader", FLAT + TEXTURED.format("COLOR.rgb"))
    write(tmp_path / "solid.gdshader", SOLID + TEXTURED.format("ALBEDO"))
    for name, (part, type, keys) in TEXTURES.items():
        resources = f'{part}[sub_resource type="{type}" id="t"]\n{keys}\n'
        text = MATERIAL.format(shader="flat", resources=resources, image='SubResource("t")')
        write(tmp_path / "fx" / f"{name}.tres", text)
    Image.fromarray(np.uint8(255 * UV[..., [0, 1, 0]])).save(tmp_path / "lib/a.png")
    for shader in ("flat", "solid"):
        resources = '[ext_resource type="Texture2D" path="res://lib/a.png" id="2"]\n'
        text = MATERIAL.format(shader=shader, resources=resources, image='ExtResource("2")')
        write(tmp_path / "fx" / f"{shader}_image.tres", text)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["forward_plus", "gl_compatibility"])
def test_godot_4_draws_the_same_pictures(device, project, renderer):
    paths, size = sorted(project.glob("fx/*")), (64, 48)
    with (project / "project.godot").open("a") as settings:
        settings.write(f'\n[rendering]\nrenderer/rendering_method="{renderer}"\n')
    jobs = [{"file": f"fx/{path.name}", "size": size, "light": LIGHT} for path in paths]
    pictures, time, _ = drawn_by_godot(project, jobs, renderer)
    shares = {}
    for path, theirs in zip(paths, pictures, strict=True):
        is_sky = path.stem == "sky"
        options = {"uniforms": {"LIGHT0_DIRECTION": LIGHT}} if is_sky else {}
        source = open_source(device, str(path), Settings(options))
        ours = render_pixels(device, source.render, (2048, 1024) if is_sky else size, time)
        ours = looked_at(ours, size) if is_sky else ours
        ours = over_background(ours, source.color_space, source.original["modes"])
        assert theirs.std() > 0.05
        # Compatibility goes to linear light and back by rough curves, which crush the shadows.
        limit = np.where((ours < 0.15) & (renderer == "gl_compatibility"), 12, 3.5) / 255
        shares[path.name] = (np.abs(ours - theirs) < limit).all(-1).mean()
    assert {name: share for name, share in shares.items() if share < 0.99} == {}


def test_defaults_includes_and_values_that_are_given(picture, project):
    u, v = UV[..., 0], 1 - UV[..., 1]
    for count, options in [(3, {}), (5, {"uniforms": {"count": [5]}})]:
        wanted = np.dstack([0.45 + 0.45 * np.sin(u * count + 1.5), v / 2, 0 * u + 0.16])
        np.testing.assert_allclose(
            picture(project / "fx/hints.gdshader", **options), wanted, atol=1e-5
        )


def test_a_material_gives_its_values_and_a_bare_shader_says_that_it_has_one(picture, project):
    red, green, blue = picture(project / "fx/curve.tres")[0].T
    assert red.max() > 0.8
    np.testing.assert_allclose([green, blue], [0.75 * red, 0.5 * red], atol=1e-6)
    write(project / "mine.tres", (project / "fx/curve.tres").read_text())
    assert not picture(project / "flat.gdshader").any()
    assert "open that instead: mine.tres" in picture.notes


def test_godot_3_has_other_hints_and_its_screen_the_other_way_up(picture, tmp_path):
    text = (
        FLAT + "uniform vec4 c : hint_color = vec4(.5);"
        "void fragment() { COLOR = vec4(SCREEN_UV, c.r, 1); }"
    )
    found = picture(write(tmp_path / "a.shader", text))
    np.testing.assert_allclose(found, np.dstack([UV, np.full((4, 8), 0.5)]), atol=1e-6)


@pytest.mark.parametrize(
    ("head", "line", "words"),
    [
        (
            FLAT + "uniform sampler2D s : hint_screen_texture;",
            "void fragment() { COLOR = texture(s, UV); }",
            "--channel 0.*--function.*filter train",
        ),
        (
            FLAT,
            "void fragment() { COLOR = texture(SCREEN_TEXTURE, UV); }",
            "SCREEN_TEXTURE.*behind",
        ),
        (FLAT, "void light() { LIGHT = vec4(1); }", "reads the scene's lights.*--function"),
        (SOLID, "void fragment() { ALBEDO = NORMAL; }", "`NORMAL` is the mesh's"),
        (SOLID, "void fragment() { ALBEDO = VIEW; }", "`VIEW` is the camera"),
        ("", "shader_type spatial; void fragment() {}", "not `unshaded`"),
        ("", "shader_type particles;", "draws no picture"),
        (FLAT, '#include "res://../secret.gdshaderinc"', "(outside|there is no file)"),
    ],
)
def test_what_cannot_be_known_is_named_with_its_line(picture, project, head, line, words):
    write(project.parent / "secret.gdshaderinc", "void fragment() {}")
    with pytest.raises(LearnedShaderError, match=f"(?s)a.gdshader:2: .*{words}"):
        picture(write(project / "a.gdshader", f"{head}\n{line}"))
