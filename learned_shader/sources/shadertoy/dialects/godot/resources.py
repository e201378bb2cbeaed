"""Parses Godot's text resources, such as a .tres, and files of settings in the same form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .....base.errors import LearnedShaderError
from .....glsl.errors import GlslError
from ...library import Library

_BLANK = r"(?s)(?:\s|;[^\n]*)*+"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_KEY = re.compile(rf"{_BLANK}(?:(\[)(\w[\w./]*)|(\])|({_STRING}|[^\s=\]]+)[ \t]*=|\Z)")
_PIECE = re.compile(rf"{_BLANK}(?:[&^]?({_STRING})|([-+.\w]+)((?:\[[^\]]*\])?\()?|(.))")
_CONSTANTS = {"true": True, "false": False, "null": None, "inf_neg": -float("inf")}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Made(NamedTuple):
    """A value such as Color(1, 0, 0, 1)."""

    type: str
    arguments: list[Any]


@dataclass
class Section:
    tag: str
    fields: dict[str, Any] = field(default_factory=dict)  # in its brackets
    values: dict[str, Any] = field(default_factory=dict)  # below them


def sections_of(text: str, path: Path) -> list[Section]:
    scanner = _Scanner(text)
    try:
        return list(scanner.sections())
    except (ValueError, RecursionError):
        line = 1 + text.count("\n", 0, scanner.at)
        raise LearnedShaderError(
            f"{path}:{line}: this is not a resource as Godot saves one in text."
        ) from None


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self.at = text, 0

    def sections(self) -> Iterator[Section]:
        section = Section("")
        entries = section.values
        while (match := self._next(_KEY)).lastindex:
            if match[1]:
                yield section
                section = Section(match[2])
            if match[4]:
                entries[match[4].strip('"')] = self._value(self._next(_PIECE))
            else:
                entries = section.fields if match[1] else section.values
        yield section

    def _next(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (match := pattern.match(self._text, self.at)):
            raise ValueError
        self.at = match.end()
        return match

    def _value(self, piece: re.Match[str]) -> Any:
        string, word, bracket, mark = piece.groups()
        if string:
            return re.sub(r"(?s)\\(.)", lambda own: _ESCAPES.get(own[1], own[1]), string[1:-1])
        if bracket:
            return Made(word, self._items(")"))
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if word:
            return word if word[0].isupper() else float(word)
        if mark == "{":
            items = self._items("}")
            return dict(zip(map(str, items[::2]), items[1::2], strict=True))
        if mark != "[":
            raise ValueError
        return self._items("]")

    def _items(self, end: str) -> list[Any]:
        items = []
        while (piece := self._next(_PIECE))[4] != end:
            if piece[4] not in (",", ":"):
                items.append(self._value(piece))
        return items


@dataclass(frozen=True)
class Resource:
    """One of a file's, with the way to those that it refers to."""

    type: str
    values: dict[str, Any]
    path: Path
    library: Library
    sections: list[Section] = field(repr=False)

    @classmethod
    def read(cls, library: Library, path: Path) -> Resource:
        sections = sections_of(library.read(path), path)
        tagged = {each.tag: each for each in sections}
        if "gd_resource" not in tagged:
            raise LearnedShaderError(f"{path} is not a resource as Godot saves one in text.")
        values = tagged.get("resource", Section("")).values
        return cls(str(tagged["gd_resource"].fields.get("type")), values, path, library, sections)

    @property
    def version(self) -> int:
        """Of Godot."""
        head = next(each for each in self.sections if each.tag == "gd_resource")
        return 3 if head.fields.get("format") == 2 else 4

    def follow(self, value: Any) -> Resource | Path | None:
        """What a reference leads to: a resource in text, or any other file."""
        if not isinstance(value, Made) or not value.type.endswith("Resource"):
            return None
        tag = "sub_resource" if value.type == "SubResource" else "ext_resource"
        for each in self.sections:
            if each.tag == tag and [each.fields.get("id")] == value.arguments:
                type = str(each.fields.get("type"))
                if tag == "sub_resource":
                    return Resource(type, each.values, self.path, self.library, self.sections)
                return named(self.library, str(each.fields.get("path")), self.path)
        raise GlslError(f"{self.path.name} refers to a resource that it does not have")

    def part(self, key: str) -> Resource | None:
        found = self.follow(self.values.get(key))
        if isinstance(found, Path):
            raise GlslError(f"{found.name} is not a resource in text. Save it as a .tres")
        return found

    def numbers(self, key: str, *default: float) -> list[float]:
        return numbers_in(self.values[key]) if key in self.values else list(default)

    def number(self, key: str, default: float) -> float:
        return self.numbers(key, default)[0]


def named(library: Library, name: str, naming: Path) -> Resource | Path:
    path = library.find(name, naming)
    return Resource.read(library, path) if path.suffix == ".tres" else path


def numbers_in(value: Any) -> list[float]:
    """All of them, in order."""
    items = value.arguments if isinstance(value, Made) else value
    if isinstance(items, list):
        return [number for each in items for number in numbers_in(each)]
    return [float(items)]
