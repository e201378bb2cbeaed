import pytest
from hypothesis import given
from hypothesis import strategies as st

from learned_shader import LearnedShaderError
from learned_shader.base.text import decode, read_text

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
ENCODINGS += ["utf-32-le", "utf-32-be"]


@given(st.text("ab {}\né©"), st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n", "\r"]))
def test_however_it_was_saved_the_text_is_the_same(tail, encoding, line_end):
    text = "// " + tail
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize(("stray", "shown"), [(b"\xe9", "é"), (b"\x93", "“"), (b"\x81", "\ufffd")])
def test_a_stray_byte_leaves_the_rest_of_a_utf8_file_alone(mark, stray, shown):
    text = "// π ≈ 3, José, 雲\n"
    assert decode(mark + text.encode() + stray + text.encode()) == text + shown + text
    assert decode(mark + text.encode() + stray) == text + shown


@pytest.mark.parametrize("text", ["// © José: “Größe” ± ½ €", "// é", "// déjà vu à 90°", "é"])
def test_a_short_windows_file_is_not_taken_for_another_code_page(text):
    assert decode(text.encode("cp1252")) == text


def test_no_break_spaces_become_spaces():
    assert decode("let\xa0a".encode()) == "let a"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a text file"),
        ("fn".encode("utf-16")[:-1], "cut short"),
        (b" " * (2**20 + 1), "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_shader_text_is_refused(tmp_path, data, message):
    (tmp_path / "a.wgsl").write_bytes(data)
    with pytest.raises(LearnedShaderError, match=message):
        read_text(tmp_path / "a.wgsl")
