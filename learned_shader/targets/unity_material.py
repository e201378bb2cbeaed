"""Binds an export's files in a Unity material, and keeps all that the user has set there.

It edits the text. Unity reads only its own subset of YAML, which a library would not write.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from .defaults import Defaults

# Each entry starts with a dash, at the indentation of the list's own key.
_TEXTURES = re.compile(r"(?m)^( +)m_TexEnvs:.*\n((?:\1[- ].*\n)*)")
_GRID = re.compile(r"(?m)^ +- _\w+_grid\d+:.*\n(?: +[^- ].*\n)*")
_VALUE = re.compile(r"(?m)^ +- (\w+): (\{[^}]*\}|.*)\n")
_EMPTY_LIST = re.compile(r"(?m)^( +(?:m_TexEnvs|m_Floats|m_Colors):) *\n(?! +- )")


def with_shader(material: str, reference: str) -> str:
    return re.sub(r"m_Shader: \{[^}]*\}", f"m_Shader: {reference}", material, count=1)


def without_stale(material: str, defaults: Defaults) -> str:
    def kept(line: re.Match[str]) -> str:
        # Only the original's uniforms are known with their underscores.
        names = (line[1], line[1].removeprefix("_"))
        return "" if any(defaults.is_stale(name, line[2]) for name in names) else line[0]

    return _VALUE.sub(kept, material)


def with_grids(material: str, references: Mapping[str, str]) -> str:
    """`references` are by the name of the grid's property."""

    def bound(textures: re.Match[str]) -> str:
        lines = ["m_TexEnvs:"]
        for name, reference in references.items():
            lines += [f"- _{name}:", f"    m_Texture: {reference}"]
            lines += ["    m_Scale: {x: 1, y: 1}", "    m_Offset: {x: 0, y: 0}"]
        return "".join(f"{textures[1]}{line}\n" for line in lines) + _GRID.sub("", textures[2])

    return _EMPTY_LIST.sub(r"\1 []\n", _TEXTURES.sub(bound, material.rstrip() + "\n", 1))
