"""Takes about two seconds off the first use of wgpu-py.

It names C types to cffi by strings, some fifty before a first step. For each new one, cffi parses a
declaration of every type that it knows, only to learn which words are types. The words that are in
the string are enough for that, and give the same result.
"""

from __future__ import annotations

import copy
import re
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def shorten_type_lookups() -> None:
    """This changes wgpu-py's own parser alone, and leaves it be if cffi is laid out otherwise."""
    from wgpu.backends.wgpu_native import ffi

    with suppress(AttributeError):
        parser = ffi._parser
        parse, known = type(parser)._parse, parser._declarations

        def parse_with_fewer(text: str) -> Any:
            named = (f"typedef {word}" for word in re.findall(r"\w+", text))
            narrowed = copy.copy(parser)
            narrowed._declarations = {name: known[name] for name in named if name in known}
            return parse(narrowed, text)

        parser._parse = parse_with_fewer
