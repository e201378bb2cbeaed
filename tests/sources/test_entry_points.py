"""WGSL with a `@fragment` entry point, as a page or Bevy has it."""

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

from shaders import UV, write

BEVY = """#import bevy_sprite::{mesh2d_vertex_output::VertexOutput, mesh2d_view_bindings::globals}
#import "shaders/half.wgsl"::halved
@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> tint: vec4<f32>;
@fragment fn fragment(mesh: VertexOutput) -> @location(0) vec4<f32> { return BODY; }"""
OWN_VERTICES = """struct Out { @builtin(position) at: vec4f, @location(3) shade: vec3f }
@group(0) @binding(0) var<uniform> time: f32;
@vertex fn vs(@builtin(vertex_index) index: u32) -> Out {
    let corner = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index];
    return Out(vec4f(corner, 0, 1), vec3f(corner * vec2f(0.5, -0.5) + 0.5, time / 2));
}
@fragment fn fs(given: Out) -> @location(0) vec4f { return vec4f(given.shade, 1); }"""
PLAIN = """struct Frame { resolution: vec2f, time: f32 }
@group(1) @binding(4) var<uniform> frame: Frame;
@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(at.xy / frame.resolution, frame.time / 2, 1); }"""


@pytest.fixture
def drawn(device, tmp_path):
    write(tmp_path / "assets/shaders/half.wgsl", "fn halved(x: f32) -> f32 { return x / 2.0; }")

    def draw(text, **options):
        path = write(tmp_path / "assets/shaders/a.wgsl", text)
        draw.source = open_source(device, str(path), Settings(options, (8, 4), [1.5]))
        return render_pixels(device, draw.source.render, (8, 4), 1.5)[..., :3]

    return draw


@pytest.mark.parametrize(
    "text",
    [PLAIN, OWN_VERTICES, BEVY.replace("BODY", "vec4(mesh.uv, halved(globals.time), 1.0)")],
    ids=["plain", "its own vertices", "Bevy"],
)
def test_it_has_its_place_and_time(drawn, text):
    wanted = np.dstack([UV[..., 0], 1 - UV[..., 1], np.full((4, 8), 0.75)])
    np.testing.assert_allclose(drawn(text), wanted, atol=1e-6)
    assert drawn.source.color_space == ("linear" if "bevy" in text else "srgb")


def test_a_materials_uniform_is_zero_until_it_is_set(drawn):
    assert not drawn(text := BEVY.replace("BODY", "tint")).any()
    assert "tint" in drawn.source.warnings[0]
    assert drawn(text, uniforms={"tint": [0.5, 2, 0, 1]})[0, 0].tolist() == [0.5, 2, 0]


def test_textures_take_the_channels(drawn, tmp_path):
    text = """@group(2) @binding(1) var image: texture_2d<f32>;
    @group(2) @binding(2) var how: sampler;
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureSample(image, how, uv); }"""
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    with pytest.raises(LearnedShaderError, match=r"a.wgsl:1: image has no image.*--channel 0"):
        drawn(text)
    np.testing.assert_allclose(
        drawn(text, channels={0: tmp_path / "a.png"}) * 255, pixels, atol=0.01
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BEVY.replace("BODY", "mesh.world_position"), ":4: `world_position` is the mesh's"),
        (
            "@fragment fn f(@location(0) c: vec4f) -> @location(0) vec4f { return c; }",
            ":1: `c` comes from a vertex",
        ),
        (
            BEVY.replace("BODY", "vec4(halved(1.0))").replace("shaders/half", "../../x"),
            ":2: there is no file",
        ),
    ],
)
def test_what_cannot_be_known_is_named_with_its_line(drawn, text, words):
    with pytest.raises(LearnedShaderError, match=f"a.wgsl{words}"):
        drawn(text)
