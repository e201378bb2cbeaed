"""Writes a Godot material, and keeps all that the user has set in the one that it replaces."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import compress, count
from typing import NamedTuple

from .defaults import Defaults
from .ownership import MATERIALS

_STRING = r'"(?:\\.|[^"\\])*"'
# A line, which goes on for as long as a string in it does. A quote in a comment starts none.
_LINE = re.compile(rf'(?:{_STRING}|[^";\n])*(?:;[^\n]*)?(?:\n|\Z)', re.DOTALL)
_REFERENCE = re.compile(r'ExtResource\(\s*"?([^"\s)]+)"?\s*\)')
_GRID = re.compile(r"shader_param(eter)?/\w+_grid\d+")


class Link(NamedTuple):
    """To a file beside the material."""

    type: str
    file: str


class Material:
    def __init__(self, earlier: str, version: int) -> None:
        self._version = version
        is_material = re.match(MATERIALS[".tres"], earlier)
        blank = f'[gd_resource type="ShaderMaterial" format={version - 1}]'
        self._head, *lines = _LINE.findall(earlier.strip() if is_material else blank)
        lines = [line.strip() for line in lines]
        is_start = (line.startswith("[resource]") for line in lines)
        start = next(compress(count(), is_start), len(lines))
        self._linked = {
            _field(line, "id"): line for line in lines[:start] if line.startswith("[ext_resource ")
        }
        self._embedded = [line for line in lines[:start] if line not in self._linked.values()]
        self._properties = [line for line in lines[start + 1 :] if line]

    def unlink(self, files: Collection[str], keeps_shader: bool) -> None:
        """Drops the grids, and what refers to `files`. A shader of the user's own may stay."""
        ours = {
            id
            for id, line in self._linked.items()
            if _field(line, "path").rpartition("/")[2] in map(_escaped, files)
        }
        self._properties = [
            line
            for line in self._properties
            if not (_GRID.fullmatch(_key(line)) or (_key(line) == "shader" and not keeps_shader))
            and not (_key(line) in ("shader", "script") and ours & {*_REFERENCE.findall(line)})
        ]

    def drop_stale(self, defaults: Defaults) -> None:
        self._properties = [
            line
            for line in self._properties
            if not defaults.is_stale(_key(line).partition("/")[2], line.partition("=")[2])
        ]

    def text(self, properties: Mapping[str, Link | str]) -> str:
        """With each of `properties` that is not set already."""
        used = _REFERENCE.findall("\n".join([*self._embedded, *self._properties]))
        linked = [line for id, line in self._linked.items() if id in used]
        ids, added = self._free_ids(used), []
        for key, value in properties.items():
            if key in map(_key, self._properties):
                continue
            if isinstance(value, Link):
                id, path = next(ids), _escaped(value.file)
                linked.append(f'[ext_resource type="{value.type}" path="{path}" id={id}]')
            added.append(f"{key} = {f'ExtResource({id})' if isinstance(value, Link) else value}")
        steps = 1 + len(linked) + sum(line.startswith("[sub_resource ") for line in self._embedded)
        head = re.sub(r"( load_steps=\d+)? format=", f" load_steps={steps} format=", self._head)
        # Godot takes a parameter only once it has the shader.
        lines = sorted([*added, *self._properties], key=lambda line: _key(line) != "shader")
        parts = [[head], linked, self._embedded, ["[resource]", *lines]]
        return "\n\n".join(filter(None, ("\n".join(part).strip() for part in parts))) + "\n"

    def _free_ids(self, used: Collection[str]) -> Iterator[str]:
        spelt = '"{}"' if self._version == 4 else "{}"
        return (spelt.format(number) for number in count(1) if str(number) not in used)


def _key(line: str) -> str:
    return line.partition("=")[0].strip()


def _field(tag: str, name: str) -> str:
    fields = dict(re.findall(rf"(\w+)=({_STRING}|\w+)", tag))
    return str(fields.get(name, "")).removeprefix('"').removesuffix('"')


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')
