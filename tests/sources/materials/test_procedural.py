"""Functions that give a material's maps."""

import numpy as np
import pytest

from learned_shader.base.errors import LearnedShaderError
from learned_shader.media.images import converted
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

# In each, red grows to the right and green to the top, and the normal leans to the top.
STRUCT = """uniform float wet;
struct Maps { vec3 albedo; vec3 normal; float smoothness; vec3 emission; int id; };
Maps material(vec2 uv) { return Maps(vec3(uv, 0.5), vec3(0.0, 0.6, 0.8), wet, vec3(2.0 * wet), 1); }
"""
ARGUMENTS = """uniform float wet;
void rock(out vec3 baseColor, vec2 p, out vec3 normalMap, out float roughness, out vec3 emissive) {
  baseColor = vec3(p, 0.5); normalMap = vec3(0.5, 0.8, 0.9); roughness = 1.0 - wet;
  emissive = vec3(2.0 * wet);
}
void mainImage(out vec4 color, vec2 pixel) { color = vec4(1); }
"""
WGSL = """override wet: f32;
struct Maps { color: vec3f, normal: vec3f, roughness: f32, emission: vec3f }
fn material(uv: vec2f) -> Maps {
  return Maps(vec3f(uv.x, 1.0 - uv.y, 0.5), vec3f(0.0, 0.6, 0.8), 1.0 - wet, vec3f(2.0 * wet));
}
"""


def opened(device, path, text, **options):
    path.write_text(text)
    source = open_source(device, str(path), Settings(options))
    source.resize((16, 8))
    return source


@pytest.mark.parametrize(
    ("name", "text", "options", "space"),
    [
        ("a.glsl", STRUCT, {}, "srgb"),
        ("a.glsl", ARGUMENTS, {"function": "rock", "color_space": "linear"}, "linear"),
        ("a.wgsl", WGSL, {}, "linear"),
    ],
)
def test_it_gives_upright_maps_at_any_setting(device, tmp_path, name, text, options, space):
    source = opened(device, tmp_path / name, text, vary={"wet": ([0], [1])}, **options)
    maps = source.maps({"wet": 0.75})
    assert maps.surface.roles == ("color", "normal", "roughness", "emission")
    x, y = np.meshgrid((np.arange(16) + 0.5) / 16, (np.arange(8) + 0.5) / 8)
    wanted = {
        "color": converted(np.dstack([x, 1 - y, 0 * x + 0.5]), space, "srgb"),
        "normal": [0.5, 0.8, 0.9],
        "roughness": 0.25,
        "emission": converted(np.full(3, 1.5), space, "srgb"),
    }
    for role, numbers in wanted.items():
        assert np.abs(maps.numbers(role, 0) - numbers).max() < 1e-3, role
    assert any("id of material" in each for each in source.warnings) == (text is STRUCT)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.glsl", STRUCT.replace("vec2 uv", "vec2 uv, float t"), "must take one vec2"),
        ("a.wgsl", WGSL.replace("uv: vec2f", "uv: vec3f"), "must take one vec2f"),
        ("a.wgsl", WGSL.replace("roughness: f32", "roughness: vec2f"), "roughness map: one float"),
        ("a.wgsl", WGSL.replace("emission", "albedo"), "have the same role"),
        ("a.glsl", STRUCT.replace("0.5)", "sqrt(uv.x - 0.5))"), "`albedo` of a.glsl is NaN"),
    ],
)
def test_a_mistake_is_named(device, tmp_path, name, text, cause):
    with pytest.raises(LearnedShaderError, match=cause):
        opened(device, tmp_path / name, text, uniforms={"wet": [0.5]}).maps()
