"""The texts that one pass is made of. Its lines are numbered through them all."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...base.errors import LearnedShaderError
from ...glsl.errors import GlslError
from ...glsl.includes import File
from ...glsl.preprocessor import Extension, preprocess
from ...glsl.tokens import Token, lines_of
from ...gpu.templates import render
from ...hosts.host import Host
from .library import Library


class Text(NamedTuple):
    label: str  # for messages, before the line's number
    code: str
    path: Path  # which the names in it are relative to


class Listing:
    def __init__(self, library: Library, own: Sequence[Text], hosts: Sequence[Host] = ()) -> None:
        """It may include what any of the `hosts` provides."""
        self._library, self._own, self._hosts = library, own, hosts
        self.provided: set[str] = set()  # those that it has
        self._texts: list[Text] = []
        self._starts = [1]  # each text's first line, and then that of the next to come
        self._included: dict[str, File] = {}

    @classmethod
    def of(cls, library: Library, own: Sequence[Text]) -> Listing:
        """For placing errors in texts that something else reads."""
        listing = cls(library, own)
        for text in own:
            listing._count(text)
        return listing

    @property
    def codes(self) -> list[str]:
        return [text.code for text in self._texts]

    def tokens(
        self,
        macros: Mapping[str, str],
        extension: Extension | None = None,
        other: Sequence[Text] = (),
    ) -> list[Token]:
        """Of its own texts, or of `other` ones, such as its vertex shader's."""
        with self.placing():
            lines = [line for text in other or self._own for line in self._add(text)]
            return preprocess(lines, macros, self._include, extension)

    def path_at(self, line: int) -> Path:
        return self.text_at(line)[0].path

    def text_at(self, line: int) -> tuple[Text, int]:
        """With its own number for that line."""
        at = bisect_right(self._starts, line) - 1
        return self._texts[at], line - self._starts[at] + 1

    @property
    def texts(self) -> Sequence[Text]:
        return self._texts

    @contextmanager
    def placing(self) -> Iterator[None]:
        try:
            yield
        except GlslError as error:
            raise LearnedShaderError(self.message(error.line, str(error))) from None

    def message(self, line: int | None, problem: str) -> str:
        """`problem`, at the user's own line."""
        if not line or line >= self._starts[-1]:
            return f"{self._own[-1].label}: {problem}"
        at = bisect_right(self._starts, line) - 1
        text, own = self._texts[at], line - self._starts[at]
        quoted = text.code.split("\n")[own].strip()[:200]
        return f"{text.label}:{own + 1}: {problem}\n    {quoted}"

    def _add(self, text: Text) -> list[list[Token]]:
        return list(lines_of(text.code, self._count(text)))

    def _count(self, text: Text) -> int:
        """Returns its first line."""
        first = self._starts[-1]
        self._texts.append(text)
        self._starts.append(first + text.code.count("\n") + 1)
        return first

    def _include(self, name: str, line: int) -> File:
        try:
            path = self._library.find(name, self.path_at(line))
        except GlslError:
            last = name.rpartition("/")[2]
            for host in self._hosts:
                if last in host.includes:
                    return self._provide(last, host.includes[last], line)
                if refusal := host.refusal(last):
                    raise GlslError(refusal) from None
            raise
        key = os.path.realpath(path)
        if key not in self._included:
            text = Text(os.path.normpath(path), self._library.read(path), path)
            self._included[key] = File(key, path.name, self._add(text))
        return self._included[key]

    def _provide(self, name: str, code: str, line: int) -> File:
        """All its code counts as the line that includes it."""
        self.provided.add(name)
        lines = lines_of(render(code) if code.startswith("hosts/") else code)
        return File(code, name, [[token._replace(line=line) for token in each] for each in lines])
