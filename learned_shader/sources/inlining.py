"""How large WGSL becomes in a driver, which copies each function into all of its callers.

Thirty functions that each call the last twice are a billion calls. Constants and structs can
double in the same way.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

MAX_INLINED_WORDS = 10_000_000  # names and numbers

_LEXEME = re.compile(r"//[^\n]*|/\*|\*/|\.?\w+|[{};]")
_COPIED = ("fn", "const", "struct", "alias")


def largest_declaration(code: str) -> tuple[str, int]:
    """The first declaration that is over the limit once it is written out, or else the largest."""
    mentions = dict(_declarations(code))
    needs = {name: counts.keys() & mentions.keys() - {name} for name, counts in mentions.items()}
    sizes: dict[str, int] = {}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:
        # Either the compiler refuses it, or a local name hides a global one.
        order = list(mentions)
    for name in order:
        sizes[name] = sum(times * sizes.get(word, 1) for word, times in mentions[name].items())
        if sizes[name] > MAX_INLINED_WORDS:
            break
    return max(sizes.items(), key=lambda item: item[1], default=("", 0))


def _declarations(code: str) -> Iterator[tuple[str, Counter[str]]]:
    """The name of each function, constant and type, and the words in it."""
    words: list[str] = []
    depth = 0
    for word in _words(code):
        depth += (word == "{") - (word == "}")
        if word in ("}", ";") and depth == 0:
            start = next((at for at, word in enumerate(words[:-1]) if word in _COPIED), None)
            if start is not None:
                yield words[start + 1], Counter(words[start + 2 :])
            words = []
        elif word not in "{};":
            words.append(word)


def _words(code: str) -> Iterator[str]:
    comments = 0  # they nest
    for word in _LEXEME.findall(code):
        if word in ("/*", "*/"):
            comments = max(0, comments + (1 if word == "/*" else -1))
        elif not comments and not word.startswith("//"):
            yield word
