"""Cuts WGSL text into tokens, and tells template lists from comparisons."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from lark import Token

from ...base.comments import Comment

_LINE_BREAKS = r"\n-\r\x85\u2028\u2029"
_BLANKS = rf" \t{_LINE_BREAKS}\u200e\u200f"
# The groups in capitals are the grammar's terminals. A name may have any character outside ASCII.
_LEXEME = re.compile(
    rf"""[{_BLANKS}]*+ (?:
      (?P<line_comment>//[^{_LINE_BREAKS}]*)
    | (?P<block_comment>/\*)
    | (?P<NUMBER>0[xX][0-9a-fA-F.]+(?:[pP][-+]?[0-9]+)?[a-z]*
        | (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[a-z]*)
    | (?P<NAME>(?:\w|[^\0-\x7f{_BLANKS}])++)
    | (?P<COMPOUND>(?:<<|>>|[-+*/%&|^])=)
    | (?P<SHIFT><<|>>)
    | (?P<COMPARISON>[<>=!]=|[<>])
    | (?P<STEP>\+\+|--)
    | (?P<symbol>&&|\|\||->|.)
    )""",
    re.VERBOSE,
)
_COMMENT_START = re.compile(rf"//[^{_LINE_BREAKS}]*|/\*")
_COMMENT_MARK = re.compile(r"/\*|\*/")


class WgslError(Exception):
    """The code is not valid. The driver can say why much better."""


def tokens_of(text: str, terminals: Mapping[str, str]) -> Iterator[Token]:
    """`terminals` names the keywords and symbols.

    This is the specification's "template list discovery": a `<` after a name opens a list if a `>`
    follows it in the same brackets, before anything that a list cannot hold.
    """
    tokens: list[Token] = []  # of this statement, held back while a `<` may yet change its type
    candidates: list[list[Token]] = [[]]  # for each open bracket, those `<` that are inside it
    end = 0
    while lexeme := _LEXEME.match(text, end):
        kind = lexeme.lastgroup or ""
        word, (start, end) = lexeme[kind], lexeme.span(kind)
        if kind == "block_comment":
            end = _comment_end(text, end)
        if kind in ("line_comment", "block_comment"):
            continue
        if word[0] == ">" and candidates[-1]:
            candidates[-1].pop().type = "TEMPLATE_START"
            kind, word, end = "TEMPLATE_END", ">", start + 1
        tokens.append(Token(terminals.get(word, kind), word, start))
        if word == "<" and len(tokens) > 1 and tokens[-2].type in ("NAME", "VAR"):
            candidates[-1].append(tokens[-1])
        elif word in ("(", "["):
            candidates.append([])
        elif word in (")", "]") and len(candidates) > 1:
            candidates.pop()
        elif word in ("&&", "||"):
            candidates[-1].clear()
        elif word in ("=", ";", "{", ":") or kind == "COMPOUND":
            yield from tokens
            tokens, candidates = [], [[]]
    yield from tokens


def comments_of(text: str) -> Iterator[Comment]:
    end = last = 0
    while lexeme := _LEXEME.match(text, end):
        kind = lexeme.lastgroup or ""
        start, end = lexeme.span(kind)
        if kind == "line_comment":
            yield Comment(text[last:start], text[start + 2 : end])
            last = end
        elif kind == "block_comment":
            end = _comment_end(text, end)
            yield Comment(text[last:start], text[start + 2 : end - 2])
            last = end


def without_comments(text: str) -> str:
    """All else stays on its line."""
    pieces, done = [], 0
    while mark := _COMMENT_START.search(text, done):
        is_line = mark[0].startswith("//")
        end = mark.end() if is_line else _comment_end(text, mark.end())
        pieces += [text[done : mark.start()], " ", "\n" * text.count("\n", mark.start(), end)]
        done = end
    return "".join(pieces) + text[done:]


def _comment_end(text: str, start: int) -> int:
    """Block comments nest."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise WgslError("a comment is never closed")
