"""Tells the files that an export wrote, and so may replace, from the user's own."""

from __future__ import annotations

import codecs
import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ..base.errors import ArgumentError
from ..base.text import decode

TENSORS_KEY = "learned_shader"
_DIGITS = 8  # few, because a `wide` model only just fits in Shadertoy
# The line of a comment that `sealed` fills in.
UNSEALED = "checksum   " + "0" * _DIGITS
_SEAL = re.compile(rb"// checksum +([0-9a-f]+)")
_HEAD_BYTES = 2**16

# Engines save these again in their own way, so they have no checksum. Each says what it must hold.
MATERIALS = {".tres": r'\A\s*\[gd_resource [^\]]*type="ShaderMaterial"', ".mat": r"(?m)^Material:"}
_IMAGE_TEXTURE = r'\A\s*\[gd_resource [^\]]*type="ImageTexture"'
ENGINE_FILES = (*MATERIALS, ".import", ".meta", ".asset")


def checksum(data: bytes) -> str:
    """It is the same after an editor or Git has changed the line ends or the indentation."""
    return hashlib.sha256(_bare(data)).hexdigest()[:_DIGITS]


def _bare(data: bytes) -> bytes:
    return _SEAL.sub(b"", data.removeprefix(codecs.BOM_UTF8), 1).translate(None, b" \t\r\n")


def sealed(data: bytes) -> bytes:
    """Code that carries its own checksum, by which a later export sees that no one edited it."""
    line = f"// {UNSEALED}".encode()
    return (
        data.replace(line, line[:-_DIGITS] + checksum(data).encode(), 1) if line in data else data
    )


def is_export(file: Path) -> bool:
    """Whether it is an export's main file, as that was written."""
    with suppress(OSError, SafetensorError, UnicodeError), safe_open(file, "numpy") as tensors:
        return TENSORS_KEY in (tensors.metadata() or {})
    with suppress(OSError), file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        if seal := _SEAL.search(head):
            return seal[1].decode() == checksum(head + stream.read())
    return False


def is_material(file: Path) -> bool:
    """Godot's textures have the same extension."""
    return file.suffix in MATERIALS and not re.search(r"\.grid\d+$", file.stem)


def is_as_listed(file: Path, listed: str | None) -> bool:
    """Whether a side file is still the export's. `listed` is its checksum, if it has one."""
    with suppress(OSError, UnicodeError):
        if file.suffix in MATERIALS:
            pattern = MATERIALS[file.suffix] if is_material(file) else _IMAGE_TEXTURE
            return bool(re.search(pattern, decode(file.read_bytes())))
        return file.suffix in ENGINE_FILES or listed == checksum(file.read_bytes())
    return False


def check_replaceable(files: Mapping[Path, bytes], own: set[Path]) -> None:
    """Raises if a file that is not among `own` is in the way, and would change."""
    foreign = [
        str(path)
        for path, data in files.items()
        if path not in own and path.is_file() and not _holds(path, data)
    ]
    if foreign:
        which = "It is" if len(foreign) == 1 else "They are"
        raise ArgumentError(
            f"Nothing was written, so as not to replace {', '.join(foreign)}. {which} not from an "
            "export, or edited since, or from a version that wrote no checksum. Choose another "
            "name, or add --force (force=True in Python)."
        )


def _holds(path: Path, data: bytes) -> bool:
    """Whether it says the same already, so that nothing would be lost."""
    return path.stat().st_size <= 2 * len(data) and _bare(path.read_bytes()) == _bare(data)
