"""A material that someone has edited by hand is read as Godot reads it."""

import pytest

from learned_shader.targets.godot_material import Link, Material

SAVED = """[gd_resource type="ShaderMaterial" load_steps=2 format=3]

[ext_resource type="Shader" path="res://a.gdshader" id="1_x"]

[resource]
shader = ExtResource("1_x")
resource_name = "one; two"
shader_parameter/glow = 0.77
"""


def exported_over(earlier):
    material = Material(earlier, 4)
    material.unlink(["a.gdshader"], keeps_shader=True)
    return material.text({"shader": Link("Shader", "a.gdshader")})


@pytest.mark.parametrize("line_end", [" \n", "\t\n", "\n  "])
def test_spaces_around_lines_change_nothing(line_end):
    assert exported_over(SAVED.replace("\n", line_end)) == exported_over(SAVED)


def test_a_comment_may_hold_a_quote():
    comment = '; for the 27" screen\n'
    text = exported_over(SAVED.replace("[resource]\n", f"[resource]\n{comment}"))
    assert comment in text
    assert text.replace(comment, "") == exported_over(SAVED)
