"""Reads shaders and model files as editors really save them."""

from __future__ import annotations

import codecs
import hashlib
import json
from pathlib import Path

from .checks import MAX_SHADER_BYTES
from .errors import LearnedShaderError
from .files import explained

_STRAY_BYTES = "learned_shader.cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are taken as Windows-1252, be it one of them or a whole file's."""
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_cp1252)


def read_text(path: Path, may_be_empty: bool = False) -> str:
    with explained(f"read {path}"), path.open("rb") as file:
        data = file.read(MAX_SHADER_BYTES + 1)
    if len(data) > MAX_SHADER_BYTES:
        raise LearnedShaderError(f"{path} is larger than 1 MiB, the limit for text.")
    try:
        text = decode(data)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise LearnedShaderError(f"{path} is not a text file, or is cut short. Save it as UTF-8.")
    if not (text.strip() or may_be_empty):
        raise LearnedShaderError(f"{path} is empty.")
    return text


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def decode(data: bytes) -> str:
    """The text, with plain line ends and spaces, so that a shader has one digest however saved."""
    # JSON's rule tells the UTFs apart by their mark, or by the zeros beside a first ASCII letter.
    # Statistical detectors give a whole file one code page, so a stray byte would garble the rest.
    return plain_text(data.decode(json.detect_encoding(data), _STRAY_BYTES))


def plain_text(text: str) -> str:
    # Code pasted from a web page brings no-break spaces, which shader compilers reject.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return text.removesuffix("\x1a")
