"""Splits WGSL into statements and bracketed groups: enough to follow what is made from what."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .wgsl_module import without_comments

_NUMBER = r"0[xX][\da-fA-F.]+(?:[pP][-+]?\d+)?\w?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w?"
# A member keeps its dot, so that it is not taken for a variable.
_TOKEN = re.compile(rf"{_NUMBER}|[.@]?\w+|&&|\|\||->|\+\+|--|<<=?|>>=?|[-+*/%&|^<>=!]=|\S")
_TEMPLATED = re.compile(
    r"(?<![\w.])(array|atomic|bitcast|ptr|var|vec[234]|mat[234]x[234])\s*<[\w\s,*/+-]*>"
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Group(NamedTuple):
    bracket: str  # the opening one
    parts: list[str | Group]


Parts = Sequence[str | Group]


def grouped(code: str) -> Parts:
    """Types lose what is in their angle brackets. The code must be valid."""
    code, count = without_comments(code), 1
    while count:
        code, count = _TEMPLATED.subn(r" \1 ", code)
    open_groups = [Group("", [])]
    for token in _TOKEN.findall(code):
        if token in _CLOSING:
            open_groups[-1].parts.append(group := Group(token, []))
            open_groups.append(group)
        elif token in _CLOSING.values():
            open_groups.pop()
        else:
            open_groups[-1].parts.append(token)
    return open_groups[0].parts


def statements(block: Parts) -> Iterator[tuple[Parts, Parts | None]]:
    """Each without its attributes, and with the block that ends it, if one does."""
    head: list[str | Group] = []
    for part in block:
        if part == ";" or is_group(part, "{"):
            yield _without_attributes(head), part.parts if isinstance(part, Group) else None
            head = []
        else:
            head.append(part)


def split(parts: Parts, separators: Collection[str]) -> list[Parts]:
    """Without the pieces that would be empty."""
    pieces: list[list[str | Group]] = [[]]
    for part in parts:
        if isinstance(part, str) and part in separators:
            pieces.append([])
        else:
            pieces[-1].append(part)
    return [piece for piece in pieces if piece]


def names(parts: Parts) -> Iterator[str]:
    """At any depth, and in order."""
    for part in parts:
        if isinstance(part, Group):
            yield from names(part.parts)
        elif part.isidentifier():
            yield part


def is_group(part: str | Group, bracket: str) -> bool:
    return isinstance(part, Group) and part.bracket == bracket


def _without_attributes(head: Parts) -> Parts:
    while head and isinstance(head[0], str) and head[0].startswith("@"):
        head = head[2:] if head[1:] and is_group(head[1], "(") else head[1:]
    return head
