"""Tells which dialect a file is in. Each has a reader, which gives an `Effect`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ....base.errors import LearnedShaderError
from ..effect import Effect
from ..library import Library
from .export import read_export
from .isf import header_of, read_isf
from .plain import read_plain


def read_effect(library: Library, uniforms: Mapping[str, Sequence[float]]) -> Effect:
    """`uniforms` are those that the user has set."""
    path = library.root
    text = library.read(path)
    first = text.lstrip()[0]
    # No GLSL starts with any of these brackets.
    if path.suffix.lower() == ".json" or first in "[{":
        return read_export(library, text)
    if first == "<":
        raise LearnedShaderError(
            f"{path}: this is a web page, not GLSL. Paste the shader's code into a text file"
        )
    header = header_of(path, text)
    return read_plain(library) if header is None else read_isf(library, header, uniforms)
