"""What commands print: results on stdout, everything else on stderr."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import click


def printable(text: str) -> str:
    """Text from a file or a file name must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


class ForgivingStderr:
    """Progress is not worth a run. Ctrl-C also kills the `tee` that stderr may be piped to."""

    def write(self, text: str) -> None:
        with suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()

    def flush(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


def say(text: str = "") -> None:
    # A redirected stream on Windows has a code page that lacks most letters.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    click.echo(printable(text).encode(encoding, "backslashreplace").decode(encoding))


def note(text: str) -> None:
    ForgivingStderr().write(printable(text) + "\n")


def say_json(result: Mapping[str, object]) -> None:
    click.echo(json.dumps(result, indent=2))


def say_table(rows: Sequence[Sequence[str]], align: str) -> None:
    """`align` has a "<" or a ">" for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, align, widths, strict=True)
        say("  " + "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
