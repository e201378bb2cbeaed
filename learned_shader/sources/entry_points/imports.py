"""Obeys Bevy's directives. Each line stays where it is, and what is imported goes after them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...glsl.errors import GlslError, at_line
from ...hosts.bevy import BEVY
from ..shadertoy.library import Library
from ..shadertoy.listing import Listing, Text
from ..wgsl.tokens import without_comments

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w+)((?:[^\n{]|\{(?:[^{}]|\{[^{}]*\})*\})*)")
_QUALIFIED = re.compile(r"(?:\w+::)+(\w+)")
_DEFINED = {"VERTEX_UVS", "VERTEX_UVS_A", "VERTEX_POSITIONS"}


def has_directives(text: str) -> bool:
    return bool(_DIRECTIVE.search(without_comments(text)))


class Imports:
    """All of a file of the user's own comes in, under its own names."""

    def __init__(self, library: Library) -> None:
        self._library, self._defined = library, set(_DEFINED)
        self._seen: set[str] = set()
        self._provided: dict[str, None] = {}  # Bevy's declarations
        self.texts: list[Text] = []  # as they were written
        self.missing: dict[str, str] = {}  # for each name that was imported and is not here, whence
        self._codes: list[str] = []
        library.enter_project(lambda folder: folder.name == "assets")
        self._add(library.root)

    @property
    def code(self) -> str:
        own = "\n".join(self._codes)
        declared = set(re.findall(r"(?m)(?:^const|struct|fn|var<\w+>)\s+(\w+)", own))
        kept = (each for each in self._provided if _name_of(each) not in declared)
        return "\n".join([own, *kept])

    def _add(self, path: Path) -> None:
        if (key := os.path.realpath(path)) in self._seen:
            return
        self._seen.add(key)
        text, at = Text(str(path), self._library.read(path), path), len(self._codes)
        self.texts.append(text)
        self._codes.append("")
        with Listing.of(self._library, [text]).placing():
            self._codes[at] = self._obeyed(without_comments(text.code), path)

    def _obeyed(self, code: str, path: Path) -> str:
        pieces, done, line = [], 0, 1
        branches: list[tuple[bool, bool]] = []  # whether each is taken, and whether any has been
        aliases: dict[str, str] = {}
        for match in _DIRECTIVE.finditer(code):
            between, is_active = code[done : match.start()], all(own for own, _ in branches)
            line += between.count("\n")
            pieces += [between if is_active else _blank(between), _blank(match[0])]
            word, rest = match[1], match[2].strip()
            with at_line(line):
                if word in ("if", "ifdef", "ifndef"):
                    branches.append((holds := self._holds(word, rest), holds))
                elif word in ("else", "endif"):
                    if not branches:
                        raise GlslError(f"this #{word} has no #if")
                    was, own = branches.pop()[1], rest.split(None, 1)
                    holds = not was and (not own or self._holds(own[0], own[-1]))
                    branches += [(holds, holds or was)] if word == "else" else []
                elif is_active and word == "import":
                    aliases |= self._import(rest, path)
                elif is_active and word == "define":
                    self._defined.update(rest.split()[:1])
                elif is_active and word != "define_import_path":
                    raise GlslError(f"there is no directive #{word}")
            done, line = match.end(), line + match[0].count("\n")
        if branches:
            raise GlslError("an #if has no #endif", line)
        code = re.sub(r"#\{\w*BIND_GROUP\}", "2", "".join(pieces) + code[done:])
        for match in _QUALIFIED.finditer(code):
            self._provide(match[1], match[0])
        code = _QUALIFIED.sub(r"\1", code)
        return re.sub(r"(?<![.\w])\w+", lambda word: aliases.get(word[0], word[0]), code)

    def _holds(self, kind: str, condition: str) -> bool:
        if kind == "if":
            raise GlslError("this #if needs a number that only the program knows. Take it out")
        return (condition.strip() in self._defined) == (kind == "ifdef")

    def _import(self, written: str, naming: Path) -> dict[str, str]:
        """Returns the true name for each that it gives another."""
        aliases: dict[str, str] = {}
        if quoted := re.match(r'"([^"]*)"', written):
            self._add(self._find(quoted[1], naming))
            written = "own" + written[quoted.end() :]
        for path, alias in _items(written):
            name = path.rpartition("::")[2]
            aliases |= {alias: name} if alias else {}
            if path.startswith("bevy"):
                self._provide(name, path)
            elif not quoted:
                self._add(self._module(path))
        return aliases

    def _provide(self, name: str, path: str) -> None:
        if name in BEVY.includes:
            self._provided |= dict.fromkeys(BEVY.includes[name].split("\n"))
        else:
            self.missing[name] = path

    def _find(self, name: str, naming: Path) -> Path:
        """Such a name starts at the folder `assets`, which may be above the shader's."""
        return self._library.find(f"res://{name}", naming)

    def _module(self, path: str) -> Path:
        for folder in self._library.folders:
            for file in filter(self._library.allows, sorted(folder.rglob("*.wgsl"))):
                with file.open("rb") as opened:
                    own = re.search(rb"#define_import_path\s+([\w:]+)", opened.read(2**12))
                if own and f"{path}::".startswith(f"{own[1].decode()}::"):
                    self._library.exists(file)
                    return file
        raise GlslError(f"no file defines {path}. If it is in another folder, add that with -I DIR")


def _items(written: str) -> Iterator[tuple[str, str]]:
    """Each whole path, and what it is to be called if not by its own name."""
    # Before version 0.12, a space came between a module and its items.
    written = re.sub(r"^([\w:]+)\s+(?!as\b)(\w[^{}]*)$", r"\1::{\2}", written.rstrip(";"))
    prefixes = [""]
    for path, alias, mark in re.findall(r"([\w:]*)(?:\s+as\s+(\w+))?\s*([{},]|$)", written):
        if mark == "{":
            prefixes.append(prefixes[-1] + path)
        elif path:
            yield prefixes[-1] + path, alias
        prefixes = prefixes[:-1] or [""] if mark == "}" else prefixes


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _name_of(declaration: str) -> str:
    return str(re.findall(r"(?:const|struct|var<\w+>) (\w+)", declaration)[0])
