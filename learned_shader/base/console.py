"""Notes and progress, which go to stderr so that stdout holds only results."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any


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


def progress_style() -> dict[str, Any]:
    """Options for a tqdm bar of long work, which a log should show too."""
    pause = 0.1 if sys.stderr.isatty() else 2
    return {"mininterval": pause, "dynamic_ncols": True, "file": ForgivingStderr()}


def note(text: str) -> None:
    ForgivingStderr().write(printable(text) + "\n")
