"""The fragment shaders of Qt, Ghostty, p5.js, TouchDesigner, twigl and three.js."""

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError

from shaders import MAIN, UV, write

DOWN = UV * [1, -1] + [0, 1]
NOISE = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
QT6 = """#version 440
layout(location = 0) in vec2 qt_TexCoord0; layout(location = 0) out vec4 fragColor;
layout(std140, binding = 0) uniform buf {{ mat4 qt_Matrix; float qt_Opacity; float iTime; }} {0};
void main() {{ fragColor = vec4(qt_TexCoord0, {1}iTime / 2., 1) * {1}qt_Opacity; }}"""
PLACES = {
    "Qt 6": (QT6.format("", ""), DOWN),
    "Qt 6, named": (QT6.format("ubuf", "ubuf."), DOWN),
    "TouchDesigner": (
        """uniform float uTime; out vec4 fragColor; void main() {
        vec2 uv = (vUV.st + gl_FragCoord.xy * uTDOutputInfo.res.xy) / 2.;
        fragColor = TDOutputSwizzle(vec4(TDHSVToRGB(TDRGBToHSV(vec3(uv, uTime / 2.))), 1)); }""",
        UV,
    ),
    "geek": (
        """precision highp float; uniform vec2 r; uniform float t;
        void main() { gl_FragColor = vec4(gl_FragCoord.xy / r, t / 2., 1); }""",
        UV,
    ),
    "geeker": ("void main() { gl_FragColor = vec4(gl_FragCoord.xy / r, t / 2., 1); }", UV),
    "geeker, 300 es": ("void main() { o = vec4(gl_FragCoord.xy / r, t / 2., 1); }", UV),
    "geekest": ("for(float i;i++<2.;)o.xy+=FC.xy/r/2.*rotate2D(PI2);o.z=hsv(0.,0.,t/2.).b;", UV),
}


@pytest.fixture
def drawn(picture, tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "noise.png")
    return lambda text, **options: picture(write(tmp_path / "a.frag", text), **options)


@pytest.mark.parametrize("host", PLACES)
def test_each_has_its_own_place_and_time(drawn, picture, host):
    text, uv = PLACES[host]
    np.testing.assert_allclose(drawn(text), np.dstack([uv, np.full((4, 8), 0.75)]), atol=1e-5)
    assert not picture.notes


@pytest.mark.parametrize(
    "text",
    [
        """varying highp vec2 qt_TexCoord0; uniform sampler2D source;
        void main() { gl_FragColor = texture2D(source, qt_TexCoord0); }""",
        """varying vec2 vTexCoord; uniform sampler2D tex0; uniform vec2 texelSize, canvasSize;
        void main() { gl_FragColor = texture2D(tex0, vTexCoord * texelSize * canvasSize); }""",
        """out vec4 color; void main() { vec2 one = uTD2DInfos[0].res.xy * vec2(8, 4);
        color = texture(sTD2DInputs[0], vUV.st * one); }""",
        f"{MAIN} O = texture(iChannel0, F / iResolution.xy + iCurrentCursor.xy); }}",
        """varying vec2 vUv; uniform sampler2D map;
        void main() { gl_FragColor = texture2D(map, vUv); }""",
    ],
    ids=["Qt", "p5.js", "TouchDesigner", "Ghostty", "three.js"],
)
def test_an_image_is_asked_for_and_then_upright(drawn, tmp_path, text):
    with pytest.raises(LearnedShaderError, match="--channel 0 FILE"):
        drawn(text)
    found = drawn(text, channels={0: tmp_path / "noise.png"})
    np.testing.assert_allclose(found, NOISE / 255, atol=1e-5)


def test_ghosttys_cursor_is_where_the_user_says(drawn, picture):
    text = f"{MAIN} O = vec4(iCurrentCursor.w, iTime - iTimeCursorChange, iPalette[3].r, 1); }}"
    given = {"iCurrentCursor": [0, 0, 0, 0.25], "iTimeCursorChange": [1]}
    assert drawn(text, uniforms=given)[0, 0].tolist() == [0.25, 0.5, 0]
    assert "iPalette" in picture.notes


@pytest.mark.parametrize("size", [2, 3, 4])
def test_twigls_noise_is_smooth_and_centred(drawn, size):
    found = drawn(
        f"o+=.5+.4*snoise{size}D((FC.xyxy/32.+vec4(0,0,t,7)).{'xyzw'[:size]});", size=(256, 256)
    )
    assert abs(found.mean() - 0.5) < 0.03 < found.std()
    assert np.abs(np.diff(found, axis=0)).max() < 0.15


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "varying vec2 vUv;\nvoid main() { gl_FragColor.rgb = cameraPosition; }",
            "`cameraPosition` is the camera",
        ),
        (
            "varying vec2 vUv;\n#include <lights_pars_begin>\nvoid main() {}",
            "lights_pars_begin` is the scene's lights",
        ),
        (
            "varying vec3 vNormal;\nvoid main() { gl_FragColor.rgb = vNormal; }",
            "`vNormal` comes from a vertex",
        ),
        ("out vec4 c;\nvoid main() { c.r = TDSimplexNoise(vUV); }", "TouchDesigner's own noise"),
    ],
)
def test_what_a_host_gives_and_we_cannot_is_named_with_its_line(drawn, text, words):
    with pytest.raises(LearnedShaderError, match=f"a.frag:2: .*{words}"):
        drawn(text)
