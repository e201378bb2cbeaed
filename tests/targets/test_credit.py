"""Every format keeps the credit, as text only."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open

from learned_shader.base.credit import CUT_SHORT, MAX_CREDIT
from learned_shader.targets import FORMATS
from learned_shader.targets.code import code
from learned_shader.targets.export import Export
from learned_shader.targets.writer import export

from support import HOSTILE_CREDIT, random_checkpoint, random_filter

ADDRESS = "https://example.com/view?id=1&v=2"
CREDIT = f"{ADDRESS}\n{HOSTILE_CREDIT}"
CASES = [
    (name, False) for name, each in FORMATS.items() if each.takes_functions and each.extensions
]
CASES += [(name, True) for name, each in FORMATS.items() if each.takes_passes]


def credited(checkpoint, credit):
    return replace(checkpoint, metadata={**checkpoint.metadata, "credit": credit})


def written(checkpoint, folder, format):
    _, files = export(checkpoint, folder / f"a{FORMATS[format].extensions[0]}", format)
    return b"".join(each.read_bytes() for each in files if each.suffix != ".json")


def glsl(checkpoint):
    return code(Export(checkpoint, FORMATS["glsl"], "f", "clamp", "a.glsl", "a.glsl"))


@pytest.fixture(scope="module")
def network():
    return random_checkpoint({"hidden": [16]})


@pytest.mark.parametrize(("format", "is_filter"), CASES)
def test_every_format_keeps_it_and_gains_nothing_active(network, tmp_path, format, is_filter):
    checkpoint = random_filter("linear", 1) if is_filter else network
    plain = written(checkpoint, tmp_path, format)
    data = written(credited(checkpoint, CREDIT), tmp_path, format)
    assert ADDRESS.encode() in data
    if FORMATS[format].language:
        for active in ("<script", "</script", "//!", "\n#", "\\\n", "\r", "\x1b", "\u2028"):
            assert data.count(active.encode()) == plain.count(active.encode()), active
    # The credited export is still known as one, or this would be refused.
    assert written(credited(checkpoint, ""), tmp_path, format) == plain


def test_the_manifest_and_safetensors_have_it_in_any_script(tmp_path):
    credit = "\N{COPYRIGHT SIGN} Zoë 山 <a@example.com>\n\nMIT"
    checkpoint = credited(random_checkpoint({"hidden": [16], "grids": [{"size": [4, 4]}]}), credit)
    _, files = export(checkpoint, tmp_path / "a.glsl")
    assert json.loads(files[-1].read_text())["credit"] == credit
    comment = "// credit     (c) Zoe [U+5C71] (a(at)example.com)\n//\n//            MIT\n"
    assert comment in files[0].read_text("ascii")
    export(checkpoint, tmp_path / "a.safetensors")
    with safe_open(tmp_path / "a.safetensors", "numpy") as tensors:
        assert json.loads(tensors.metadata()["learned_shader"])["credit"] == credit


def test_whatever_was_typed_into_the_checkpoint_is_text(network, tmp_path):
    assert '"author": "A"' in glsl(credited(network, {"author": "A"}))
    assert glsl(credited(network, None)) == glsl(network)
    assert CUT_SHORT.encode() in written(credited(network, "山" * 2 * MAX_CREDIT), tmp_path, "glsl")
    assert CUT_SHORT.encode() not in written(network, tmp_path, "glsl")


@settings(max_examples=60)
@given(st.text() | st.text("\\\n\r\u2028\x85*/<>?@#!`$\ud800\uff0a\uff0f\uff3c\u2047\u0301 a"))
@pytest.mark.slow
def test_any_text_stays_in_ascii_comments_and_changes_no_code(network, text):
    header, body = glsl(credited(network, text)).split("\n\n", 1)
    assert all(re.fullmatch(r"//( [ -~]*)?", line) for line in header.split("\n"))
    assert not re.search(r"[\\@#<`$]|\?\?|\*/|/\*|//!", header)
    assert body == glsl(network).split("\n\n", 1)[1]
