"""Plain fragment shaders, and those of VS Code's Shader Toy extension."""

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError

from shaders import MAIN, UV, compile_file, write
from support import ROOT

SPECIMENS = ROOT / "tests" / "data" / "dialects"


@pytest.fixture
def drawn(picture, tmp_path):
    return lambda text, **options: picture(write(tmp_path / "a.frag", text), **options)


def flat(path, color, size=(4, 2)):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", size, color).save(path)
    return path


@pytest.mark.parametrize("expected", sorted(SPECIMENS.glob("*.npy")), ids=lambda path: path.stem)
def test_each_kind_of_file_draws_by_its_hosts_conventions(rendered, expected):
    (path,) = set(SPECIMENS.glob(f"{expected.stem}.*")) - {expected, expected.with_suffix(".vs")}
    found = rendered(path, "--parameter", 1.5)
    np.testing.assert_allclose(found, np.load(expected), rtol=0, atol=0.002)


@pytest.mark.parametrize(
    "text",
    [
        "varying vec2 vUv; void main() { gl_FragData[0] = vec4(vUv, time / 2., 0); }",
        """#version 410 core
        uniform float fGlobalTime; uniform vec2 v2Resolution; uniform sampler1D texFFT;
        layout(location = 1) out vec4 spare; layout(location = 0) out vec4 out_color;
        #if defined(GL_ES) || __VERSION__ != 410
        #error
        #endif
        void main(void) { spare = vec4(1);
            out_color = vec4(gl_FragCoord.xy / v2Resolution, fGlobalTime / 2, 1);
            out_color += texture(texFFT, .1).r; }""",
        """#version 150
        in VertexData { vec4 v_position; vec3 v_normal; smooth in vec2 v_texcoord; } inData;
        layout(std140) uniform Frame { ivec2 resolution; float uTime; }; out vec3 shade;
        void mainImage(out vec4, in vec2);
        void main() { vec4 c; mainImage(c, inData.v_texcoord * resolution); shade = c.rgb; }
        void mainImage(out vec4 c, vec2 p) { c = vec4(p / resolution, uTime * .5, 1); }""",
        """uniform vec3 u_resolution; uniform float u_time = 9.; varying vec2 surfacePosition;
        void main() { float smooth = .5, layout = surfacePosition.x / 2.;
            gl_FragColor.rgb = vec3(layout + smooth, gl_TexCoord[0].t, u_time / 2.); }""",
        f"uniform float time; {MAIN} O = vec4(F / resolution, time / 2., 1); }} void main() {{}}",
        "#define mainImage(O, F) O.rgb = vec3(F / iResolution.xy, iGlobalTime / 2.)",
    ],
    ids=["WebGL 1", "Bonzomatic", "KodeLife", "Sandbox", "mainImage", "a macro"],
)
def test_the_usual_names_have_their_values(drawn, picture, text):
    np.testing.assert_allclose(drawn(text), np.dstack([UV, np.full((4, 8), 0.75)]), atol=1e-6)
    assert "zero" not in picture.notes


def test_a_shaders_own_names_and_the_users_values_win(drawn, picture):
    text = """float time = .25; uniform float u_time, gain = .125, spare;
    vec4 texture2D(float mouse) { return vec4(time, u_time, gain + mouse, 1); }
    void main() { gl_FragColor = texture2D(0.); }"""
    assert drawn(text, time=0.5)[0, 0].tolist() == [0.25, 0.5, 0.125]
    assert not picture.notes
    assert drawn(text, uniforms={"u_time": [1], "gain": [0.5]})[0, 0].tolist() == [0.25, 1, 0.5]


def test_uniforms_left_at_zero_are_named_and_imouse_moves_every_mouse(drawn, picture):
    text = (
        "uniform float speed; void main() { gl_FragColor.rgb = vec3(mouse.x, u_mouse.y, speed); }"
    )
    assert not drawn(text).any()
    assert "reads speed, mouse, u_mouse, and they are left at zero" in picture.notes
    assert drawn(text, uniforms={"iMouse": [2, 0.5]})[0, 0].tolist() == [0.25, 0.5, 0]
    assert "reads speed, and it is" in picture.notes


def test_a_varying_that_is_not_plainly_the_uv_is_never_guessed_at(drawn):
    text = "in vec2 {0};\nvoid main() {{ gl_FragColor.rg = {0}; }}"
    for name in ("v_texCoord", "fragUV", "TexCoords"):
        np.testing.assert_allclose(drawn(text.format(name))[..., :2], UV)
    for name in ("p", "curve", "uv_lightmap"):
        with pytest.raises(LearnedShaderError, match=rf":2: `{name}` comes from a vertex shader"):
            drawn(text.format(name))
    text = "in float depth;\nvoid main() { gl_FragColor.r = depth; }"
    with pytest.raises(LearnedShaderError, match=r":2: `depth` comes from a vertex shader"):
        drawn(text)
    assert drawn(text, uniforms={"depth": [0.5]})[0, 0, 0] == 0.5


def test_a_plain_shaders_samplers_take_a_channel_each(drawn, tmp_path):
    text = """uniform sampler2D texture, u_tex0, unread; uniform vec2 u_tex0Resolution;
    void main() { vec2 p = vec2(.5);
        gl_FragColor = texture2D(texture, p) + texture2DLodEXT(u_tex0, p, 0.);
        gl_FragColor.b = u_tex0Resolution.x / 16.; }"""
    channels = {0: flat(tmp_path / "0.png", "red")}
    with pytest.raises(LearnedShaderError, match=r":3: texture has no image.*--channel 1 FILE"):
        drawn(text, channels=channels)
    channels[1] = flat(tmp_path / "1.png", (0, 51, 0))
    np.testing.assert_allclose(drawn(text, channels=channels)[0, 0], [1, 0.2, 0.25], atol=1e-6)


def test_the_last_picture_of_glsl_sandbox_is_in_bytes(drawn):
    text = """uniform sampler2D backbuffer;
    void main() { gl_FragColor = texture2D(backbuffer, vec2(.5)) + vec4(2, .4, 200, 0) / 255.;
        gl_FragColor.b -= .5 * float(iFrame == 9); }"""
    np.testing.assert_allclose(drawn(text, time=9 / 60)[0, 0] * 255, [20, 0, 255], atol=0.01)


def test_the_buffers_of_glslviewer(drawn):
    text = """uniform sampler2D u_buffer0, u_doubleBuffer0; void main() { vec2 p = vec2(.5);
    #if defined(BUFFER_0)
        gl_FragColor = vec4(8. * u_time);
    #elif defined(DOUBLE_BUFFER_0)
        gl_FragColor = texture2D(u_doubleBuffer0, p) + 1.;
    #else
        gl_FragColor.rg = vec2(texture2D(u_buffer0, p).a, texture2D(u_doubleBuffer0, p).a) / 32.;
    #endif
    }"""
    np.testing.assert_allclose(drawn(text, time=0.25)[0, 0], [1 / 16, 0.5, 0], atol=1e-4)


@pytest.mark.parametrize(("comment", "size"), [("4x2", (4, 2)), ("0.25", (2, 1)), ("blur", (8, 4))])
def test_a_buffer_of_glslviewer_repeats_and_has_the_size_in_its_comment(drawn, comment, size):
    text = f"""uniform sampler2D u_buffer0; // {comment}
    void main() {{
    #ifdef BUFFER_0
        gl_FragColor = vec4(gl_FragCoord.x, u_resolution.x, 0, 1);
    #else
        vec2 size = vec2(textureSize(u_buffer0, 0)), read = texture(u_buffer0, 1. + .5 / size).xy;
        gl_FragColor.rgb = vec3(size, read.x + read.y) / 16.;
    #endif
    }}"""
    assert (16 * drawn(text)[0, 0]).tolist() == [*size, 8.5]


def test_vs_code_uniforms_have_defaults_and_ranges(drawn, picture):
    text = """#iUniform color3 tint = color3(0.5) // grey
    #iUniform vec2 shift = vec2(-.25, 1e-1) in { -1, 1 } step 0.05
    #iUniform int n in {2, 8}
    #iKeyboard
    #StrictCompatibility
    void main() { gl_FragColor.rgb = tint + vec3(shift, float(n) / 8.) + float(isKeyDown(Key_A)); }
    """
    np.testing.assert_allclose(drawn(text)[0, 0], [0.25, 0.6, 0.75])
    assert not picture.notes
    assert drawn(text, uniforms={"n": [0]})[0, 0, 2] == 0.5
    assert "outside the range that the shader declares, 2 to 8" in picture.notes


def test_vs_code_channels_name_images_other_shaders_and_themselves(drawn, tmp_path):
    Image.fromarray(np.uint8([[0, 255]])).save(tmp_path / "ramp.png")
    counter = '#iChannel7 "self"\nvoid main() { gl_FragColor = texture(iChannel7, vec2(0)) + 1.; }'
    write(tmp_path / "passes" / "count.glsl", counter)
    text = f"""#iChannel0 "file://passes/count.glsl"
    #iChannel1 "file://./ramp.png"
    #iChannel1::MagFilter "Nearest"
    #iChannel1::WrapMode "Mirror"
    #iChannel2 "file://self"
    {MAIN} O = vec4(texture(iChannel0, F).r / 64., texture(iChannel1, vec2(1.4)).r, .01, 1);
        O.b += texelFetch(iChannel2, ivec2(F), 0).b; }}"""
    np.testing.assert_allclose(drawn(text, time=0.25)[0, 0], [0.25, 1, 0.16], atol=1e-4)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('#iChannel0 "https://example.com/a.png"', "--channel 0 FILE. Nothing is downloaded"),
        ('#iChannel0 "file://../secret.png"', r"\.\./secret.png is outside the shader's folder"),
        ('#iChannel0 "gone.glsl"', ":1: there is no file gone.glsl"),
        ("#iChannel0 noise.png", ":1: write it like"),
        ('#iChannel0::WrapMode "Spiral"', ":1: .*Spiral"),
        ("#iUniform vec3 a = vec2(1, 2)", ":1: `a` is a vec3"),
        ("#iUniform float a = b", ":1: write it like"),
        ('#iVertex "quad.glsl"', ":1: a vertex shader"),
        ("#pragma glslify: noise = require('noise')", ":1: this needs glslify"),
        ("layout(origin_upper_left) in vec4 gl_FragCoord;", ":1: `origin_upper_left`"),
    ],
)
def test_directives_that_cannot_be_obeyed(tmp_path, line, words):
    flat(tmp_path / "secret.png", "red")
    path = write(tmp_path / "in" / "a.glsl", f"{line}\n{MAIN} O = texture(iChannel0, F); }}")
    with pytest.raises(LearnedShaderError, match=words):
        compile_file(path)


def test_desktop_glsl_converts_whole_numbers_and_takes_lists(drawn):
    text = """#version 430
    struct Lamp { float power; vec2 place; }; const Lamp lamps[] = {{1, {2, 3}}, {4, ivec2(5, 6)},};
    float half_of(float x) { return x / 2; } int half_of(int x) { return x / 2; }
    out vec4 O;
    void main() { int n = int(gl_FragCoord.x < 99.); uint u = 3; precise float x = n;
        O.r = (half_of(3) + half_of(u) + (n > 0 ? n : 2.5) + lamps[n].place.y) / 16;
        O.gb = x.xx * fma(pow(2, n), max(x, 2), 1) / ivec2(10, 20);
        O.b += bitCount(7u) + findMSB(n * 4) - int(bitfieldExtract(0x50u, 4, 3)); }"""
    assert drawn(text)[0, 0].tolist() == [9.5 / 16, 0.5, 0.25]


@pytest.mark.parametrize("exponent", [0, 1, 3, 6, 7, 8, -2, -3])
def test_whole_powers_of_negative_numbers(backend_device, drawn, exponent):
    text = f"""float raised(float x, float n) {{ return pow(x, n); }}
    {MAIN} float x = F.x / 64. - 1.; vec2 v = pow(vec2(x, 4), vec2({exponent}, .5));
        O.rgb = .5 + .25 * vec3(v.x, raised(x, {exponent}.), v.y - 2.); }}"""
    expected = 0.5 + 0.25 * (UV[..., 0] / 8 - 1) ** exponent
    found = drawn(text, on=backend_device)
    np.testing.assert_allclose(
        found, np.dstack([expected, expected, 0 * expected + 0.5]), atol=1e-3
    )


def test_nan_pixels_are_counted_once(cli, rendered, tmp_path):
    path = write(tmp_path / "a.glsl", f"{MAIN} O = vec4(1, sqrt(F.x - 2. * iTime), 0, 1); }}")
    assert rendered(path, "--parameter", 1)[0, 0].tolist() == [1, 0, 0, 1]
    assert "24 of the 192 pixels of a.glsl are NaN at time 1." in rendered.notes
    rendered(path, "--parameter", 0)
    assert "NaN" not in rendered.notes
    flags = ["--size", "16x12", "--frames", 9, "-o", tmp_path / "a.gif"]
    assert cli("render", path, *flags).stderr.count("NaN") == 1
