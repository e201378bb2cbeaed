"""How commands print their results."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence

import click

from ..base.console import printable


def say(text: str = "") -> None:
    # A redirected stream on Windows has a code page that lacks most letters.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    click.echo(printable(text).encode(encoding, "backslashreplace").decode(encoding))


def say_json(result: Mapping[str, object]) -> None:
    click.echo(json.dumps(result, indent=2))


def say_table(rows: Sequence[Sequence[str]], align: str) -> None:
    """`align` has a "<" or a ">" for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, align, widths, strict=True)
        say("  " + "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
