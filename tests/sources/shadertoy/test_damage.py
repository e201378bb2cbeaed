"""Seeded damage to each dialect's files gives an error of ours, or a valid shader."""

import json
import re
import shutil
import struct
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from learned_shader import LearnedShaderError

from shaders import compile_file, write
from support import ROOT

SPECIMENS = ROOT / "tests" / "data" / "dialects"
HEADER = {
    "INPUTS": [
        {"NAME": "gain", "TYPE": "float", "DEFAULT": 2, "MIN": 1, "MAX": 4},
        {"NAME": "mode", "TYPE": "long", "VALUES": [0, 1]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0, 0, 1]},
    ],
    "IMPORTED": {"photo": {"PATH": "a.png"}},
    "PASSES": [{"TARGET": "sum", "PERSISTENT": True, "WIDTH": "floor($WIDTH / $gain)"}, {}],
}
TEXTS = {
    "export": (SPECIMENS / "feedback.json").read_text(),
    "ISF": f"""/*{json.dumps(HEADER)}*/
    void main() {{ gl_FragColor = tint * gain + IMG_THIS_PIXEL(sum) * IMG_SIZE(photo).x; }}""",
    "VS Code": """#include "parts/palette.glsl"
    #iChannel0 "file://a.png"
    #iChannel0::WrapMode "Clamp"
    #iChannel1 "self"
    #iUniform vec2 shift = vec2(0.5, 1) in { -1, 1 } step 0.1
    void main() { gl_FragColor = texture2D(iChannel0, shift) + texture(iChannel1, palette(1).xy); }
    """,
    "desktop": """#version 420 core
    in Data { flat vec2 uv; } data; uniform Block { float time; ivec2 resolution; };
    uniform vec3 iChannelResolution[2]; layout(location = 0) out vec4 O; varying vec4 v_color;
    struct S { float a[2]; }; S s = { { 1, 2 } };
    void main() { O = v_color * time.xxxx * s.a[1] + data.uv.x / resolution.y; }""",
}
WORD = re.compile(r"\w+|\n|\S")
SPARE = ["null", "true", "1e999", "-1", "[]", "{}", '""', "NaN", "mat2", "bool", "sampler3D"]


def outcomes_of(device, path, options=()):
    try:
        programs = compile_file(path, **dict(options)).programs
        for program in programs:
            program.target.size_in((8, 4))
    except LearnedShaderError:
        return ["refused"]
    for program in programs:
        device.create_shader_module(code=program.code)
    return ["taken"]


@pytest.mark.parametrize("dialect", TEXTS)
@pytest.mark.slow
def test_a_damaged_shader(device, tmp_path, dialect):
    shutil.copytree(SPECIMENS / "parts", tmp_path / "parts")
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    text, outcomes = TEXTS[dialect], Counter()
    words = list(WORD.finditer(text))
    values = list(re.finditer(r'"[^"\n]*"|\[[^][]*\]', text))

    @settings(max_examples=150)
    @given(
        st.sampled_from(words + values),
        st.lists(st.sampled_from([w[0] for w in words + values] + SPARE * 9), max_size=2),
    )
    def damage(old, new):
        damaged = text[: old.start()] + " ".join(new) + text[old.end() :]
        outcomes.update(outcomes_of(device, write(tmp_path / "a.glsl", damaged)))

    assert outcomes_of(device, write(tmp_path / "a.glsl", text)) == ["taken"]
    damage()
    assert min(outcomes["taken"], outcomes["refused"]) >= 3, outcomes


def test_a_damaged_volume(device, tmp_path):
    path = write(tmp_path / "a.glsl", "void main() { gl_FragColor = texture(iChannel0, vec3(0)); }")
    data, outcomes = b"BIN\n" + struct.pack("<3I2BH", 2, 2, 2, 4, 0, 0) + bytes(32), Counter()
    for at in range(20):
        for byte in (0, 1, 10, 255):
            (tmp_path / "a.bin").write_bytes(data[:at] + bytes([byte]) + data[at + 1 :])
            outcomes.update(outcomes_of(device, path, {"channels": {0: tmp_path / "a.bin"}}))
    assert min(outcomes["taken"], outcomes["refused"]) >= 10, outcomes
