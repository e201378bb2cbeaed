"""Tells which dialect a file is in. Each has a reader, which gives an `Effect`."""

from __future__ import annotations

from ....base.errors import LearnedShaderError
from ....hosts.godot import GODOT
from ....hosts.hlsl import HLSL
from ....hosts.unity import UNITY
from ....sampling.source import Settings
from ..effect import Effect
from ..library import Library
from .export import read_export
from .isf import header_of, read_isf
from .plain import read_plain


def read_effect(library: Library, settings: Settings) -> Effect:
    path = library.root
    text = library.read(path)
    suffix, first = path.suffix.lower(), text.lstrip()[0]
    # The engines' readers are imported late, so that other shaders do not wait for them.
    if suffix in GODOT.extensions and (suffix not in UNITY.extensions or "shader_type" in text):
        from .godot.reading import read_godot

        return read_godot(library, settings)
    if suffix in (*UNITY.extensions, *HLSL.extensions):
        from .hlsl.reading import read_hlsl

        return read_hlsl(library, settings)
    # No GLSL starts with any of these brackets.
    if suffix == ".json" or first in "[{":
        return read_export(library, text)
    if first == "<":
        raise LearnedShaderError(
            f"{path}: this is a web page, not GLSL. Paste the shader's code into a text file"
        )
    header = header_of(path, text)
    if header is None:
        return read_plain(library, settings)
    return read_isf(library, header, settings)
