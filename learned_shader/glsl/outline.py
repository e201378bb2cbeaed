"""What can be told of a shader from its tokens, before it is known to be valid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .tokens import Token, lines_of, spelt

_DEPTHS = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
_BEFORE_VALUES = ("return", "else", "case", "do")
_STORAGE = ("uniform", "varying", "in", "out")
_QUALIFIERS = {*_STORAGE, "const", "flat", "smooth", "noperspective", "centroid", "invariant"}
_QUALIFIERS |= {"highp", "mediump", "lowp"}


def tokens_in(code: str, line: int = 0) -> list[Token]:
    return [token._replace(line=line) for each in lines_of(code) for token in each]


def texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]


def split(tokens: Sequence[Token], mark: str) -> list[list[Token]]:
    """At each of those that is in no brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += _DEPTHS.get(token.text, 0)
        if token.text == mark and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def top_level(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    """Each function, and each declaration with its semicolon."""
    item: list[Token] = []
    depth, is_function = 0, False
    for token in tokens:
        if token.text == "{" and not depth:
            is_function = texts(item[-1:]) == [")"]
        depth += _DEPTHS.get(token.text, 0)
        item.append(token)
        if depth <= 0 and (token.text == ";" or (token.text == "}" and is_function)):
            yield item
            item, depth, is_function = [], 0, False
    if item:
        yield item


def function_name(item: Sequence[Token]) -> str | None:
    """If it is a function with a body."""
    words = texts(item)
    at = words.index("(") if words[-1] == "}" and "(" in words else 0
    return (
        words[at - 1] if at > 1 and item[at - 1].kind == "name" and "=" not in words[:at] else None
    )


class Variable(NamedTuple):
    name: str
    type: str
    dimension: str = ""  # such as [4], if it is an array
    qualifiers: frozenset[str] = frozenset()
    line: int = 0
    location: int | None = None

    def declared_as(self, name: str) -> str:
        return f"{self.type} {name}{self.dimension}"


def variables_in(item: Sequence[Token]) -> list[Variable]:
    """If it is a declaration, and of no struct or block."""
    qualifiers, location, rest = set(), None, list(item[:-1])
    while rest and (rest[0].text in _QUALIFIERS or texts(rest[:2]) == ["layout", "("]):
        qualifiers.add(word := rest.pop(0).text)
        if word == "layout" and ")" in (words := texts(rest)):
            own, rest = words[: words.index(")")], rest[words.index(")") + 1 :]
            numbers = (b for a, b in zip(own, own[2:], strict=False) if a == "location")
            location = next((int(each) for each in numbers if each.isdigit()), location)
    if item[-1].text != ";" or len(rest) < 2 or rest[0].text in ("struct", "precision"):
        return []
    type, *rest = rest
    end = texts(rest).index("]") + 1 if rest[0].text == "[" and "]" in texts(rest) else 0
    found = []
    for declarator in split(rest[end:], ","):
        name, *after = split(declarator, "=")[0] or [type._replace(kind="")]
        if name.kind != "name" or texts(after[:1]) not in ([], ["["]):
            return []
        dimension = spelt([*rest[:end], *after])
        own_qualifiers = frozenset(qualifiers)
        found.append(Variable(name.text, type.text, dimension, own_qualifiers, name.line, location))
    return found


def renamed(tokens: Sequence[Token], names: Mapping[str, str]) -> list[Token]:
    """A field keeps its name."""
    return [
        token._replace(text=names.get(token.text, token.text)) if before != "." else token
        for before, token in zip(["", *texts(tokens)], tokens, strict=False)
    ]


def outer_names(tokens: Sequence[Token]) -> dict[str, str | None]:
    """Those that it takes from outside: a uniform or an input with its type, and any other that
    is used before it is declared, with None."""
    found: dict[str, str | None] = {}
    seen = set()
    for item in top_level(tokens):
        words = texts(item)
        storage = {"uniform", "varying"} & {*words} or words[0] in ("in", "layout", "flat")
        is_outer = words[-1] == ";" and bool(storage)
        types = [""]  # for each open bracket, that of a declaration which is under way
        for before, token in zip([item[-1]._replace(kind=""), *item], item, strict=False):
            step = _DEPTHS.get(token.text, 0)
            types = [*types, ""] if step > 0 else types[:-1] or [""] if step else types
            types[-1] = "" if token.text == ";" else types[-1]
            if token.kind != "name" or before.text == ".":
                continue
            is_declared = before.kind == "name" and before.text not in _BEFORE_VALUES
            types[-1] = before.text if is_declared else types[-1]
            is_declared |= before.text == "]" or (before.text == "," and bool(types[-1]))
            if token.text not in seen and (is_outer or not is_declared):
                found[token.text] = types[-1] if is_declared else None
            seen.add(token.text)
    return found
