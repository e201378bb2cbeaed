"""Reads shaders and model files as editors really save it."""

from __future__ import annotations

import codecs
import hashlib
from pathlib import Path

from .checks import MAX_SHADER_BYTES
from .errors import LearnedShaderError
from .files import explained

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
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
    if not text.strip():
        raise LearnedShaderError(f"{path} is empty.")
    return text


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def decode(data: bytes) -> str:
    """The text, with plain line ends and spaces, so that a shader has one digest however saved."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        if encoding:
            raise
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    return plain_text(text)


def plain_text(text: str) -> str:
    # Code pasted from a web page brings no-break spaces, which shader compilers reject.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return text.removesuffix("\x1a")
