import json

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError

from shaders import MAIN, compile_file, write


@pytest.fixture
def isf(tmp_path):
    def put(body, **header):
        text = json.dumps({"ISFVSN": "2", **header}, indent=1)
        return write(tmp_path / "a.fs", f"/*{text}*/\nvoid main() {{ {body} }}")

    return put


def test_inputs_start_at_their_defaults(picture, isf):
    inputs = [
        {"NAME": "time", "TYPE": "float", "DEFAULT": "0.5", "MIN": 0, "MAX": 1},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1},
        {"NAME": "mode", "TYPE": "long", "VALUES": [2, 4], "LABELS": ["a", "b"]},
        {"NAME": "centre", "TYPE": "point2D", "DEFAULT": [0.25, 0.125]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.1, 0.2, 0.25, 1]},
        {"NAME": "flash", "TYPE": "event"},
        {"NAME": "unsaid", "TYPE": "float"},
        {"NAME": "wave", "TYPE": "audio"},
    ]
    body = """gl_FragColor.rgb = vec3(on && !flash ? time : 0., centre.y * mode, tint.b + unsaid);
    gl_FragColor.b += IMG_NORM_PIXEL(wave, centre).r;"""
    path = isf(body, INPUTS=inputs)
    np.testing.assert_allclose(picture(path)[0, 0], [0.5, 0.25, 0.75], atol=0.003)
    assert "reads unsaid, and it is left at zero" in picture.notes
    assert "silence" in picture.notes
    assert picture(path, uniforms={"on": [0], "mode": [4]})[0, 0, :2].tolist() == [0, 0.5]


def test_images_are_upright_and_come_from_channels_or_the_header(picture, isf, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    body = """gl_FragColor.r = IMG_THIS_PIXEL(inputImage).r;
    gl_FragColor.g = IMG_PIXEL(own, gl_FragCoord.xy).g;
    gl_FragColor.b = IMG_NORM_PIXEL(own, gl_FragCoord.xy / _inputImage_imgRect.zw).b;"""
    inputs = [{"NAME": name, "TYPE": "image"} for name in ("unread", "inputImage")]
    path = isf(body, INPUTS=inputs, IMPORTED={"own": {"PATH": "noise.png"}})
    with pytest.raises(LearnedShaderError, match=r"inputImage has no image.*--channel 1 FILE"):
        picture(path)
    found = picture(path, channels={1: tmp_path / "noise.png"})
    np.testing.assert_allclose(found, pixels / 255, atol=1e-6)


def test_passes_have_their_own_sizes_and_precisions(picture, isf):
    passes = [
        {"TARGET": "small", "WIDTH": "max(floor($WIDTH / $shrink), 1)", "HEIGHT": 3, "FLOAT": True},
        {"TARGET": "bytes"},
        {},
    ]
    body = """if (PASSINDEX < 2) gl_FragColor = vec4(RENDERSIZE, 3, 1);
    else gl_FragColor.rgb = vec3(IMG_THIS_PIXEL(small).xy, IMG_THIS_PIXEL(bytes).z) / 8.;"""
    path = isf(body, PASSES=passes, INPUTS=[{"NAME": "shrink", "TYPE": "float", "DEFAULT": 3}])
    assert not compile_file(path).has_feedback
    assert (picture(path) * 8 == [2, 3, 1]).all()
    assert (picture(path, uniforms={"shrink": [2]}) * 8 == [4, 3, 1]).all()


@pytest.mark.parametrize(
    "header",
    [
        {"PASSES": [{"TARGET": "sum", "PERSISTENT": True, "FLOAT": True}]},
        {"PASSES": [{"TARGET": "sum"}], "PERSISTENT_BUFFERS": {"sum": {"FLOAT": 1, "WIDTH": 1}}},
    ],
)
def test_a_persistent_buffer_is_feedback(picture, isf, header):
    body = "gl_FragColor = IMG_THIS_PIXEL(sum) + vec4(TIMEDELTA, FRAMEINDEX == 30, .01, 0);"
    np.testing.assert_allclose(picture(isf(body, **header), 0.5)[0, 0], [0.5, 1, 0.31], atol=1e-4)


def test_a_comma_too_many_is_allowed_and_other_comments_are_not_headers(picture, tmp_path):
    text = '/*{"INPUTS": [{"NAME": "a", "TYPE": "float", "DEFAULT": 1,},],}*/'
    path = write(tmp_path / "a.frag", text + "void main() { gl_FragColor = vec4(a); }")
    assert picture(path).all()
    assert picture(write(path, f"/* {{ braces }} */ {MAIN} O = vec4(1); }}")).all()
    write(path, '\n/*{\n"INPUTS": [}*/ void main() {}')
    with pytest.raises(LearnedShaderError, match=r"a.frag:3: the ISF header is not JSON"):
        compile_file(path)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ({"INPUTS": [{"TYPE": "float"}]}, "lacks 'NAME'"),
        ({"INPUTS": [{"NAME": "a; }", "TYPE": "float"}]}, "cannot be the name"),
        ({"INPUTS": [{"NAME": "a", "TYPE": "text"}]}, "unknown type 'text'"),
        ({"INPUTS": [{"NAME": "a", "TYPE": "color", "DEFAULT": [1, 2]}]}, "DEFAULT of a is not"),
        ({"IMPORTED": {"b": {"PATH": "../b.png"}}}, "outside the shader's folder"),
        ({"PASSES": [{"TARGET": "b", "WIDTH": "$gone"}, {}]}, "there is no input 'gone'"),
        ({"PASSES": [{"TARGET": "b", "WIDTH": "1 / 0"}, {}]}, "the size of b, 1 / 0, has no"),
        ({"PASSES": [{"TARGET": "b", "WIDTH": 1e6}, {}]}, "b is 1000000x4"),
        ({"PASSES": [{}] * 33}, "over 32 passes"),
    ],
)
def test_headers_that_cannot_be_used(picture, isf, header, words):
    with pytest.raises(LearnedShaderError, match=words):
        picture(isf("gl_FragColor = IMG_THIS_PIXEL(b);", **header))


def test_a_vertex_shader_beside_it_places_the_quad_and_sets_varyings(picture, tmp_path):
    text = "/*{}*/ varying float half_u; void main() { gl_FragColor = vec4(1, half_u, 0, 1); }"
    vertex = """varying float half_u;
    void main() { isf_vertShaderInit(); half_u = isf_FragNormCoord.x / 2.; gl_Position.x *= .5; }"""
    write(tmp_path / "a.vs", vertex)
    red, green, _ = picture(write(tmp_path / "a.fs", text))[0].T
    assert red.tolist() == [0, 0, 1, 1, 1, 1, 0, 0]
    np.testing.assert_allclose(green[2:6], np.array([1, 3, 5, 7]) / 16, atol=1e-6)
