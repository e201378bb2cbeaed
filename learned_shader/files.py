"""Writing files so that a failure leaves what was there before."""

from __future__ import annotations

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import ArgumentError, LearnedShaderError

PathLike = str | os.PathLike[str]


def as_path(name: str, value: object) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise ArgumentError(f"{name} must be a path, not {value!r}.")
    return Path(text)


@contextmanager
def explained(action: str, kind: type[LearnedShaderError] = LearnedShaderError) -> Iterator[None]:
    """Turns the system's refusal into "Cannot ACTION: reason"."""
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot {action}: {error.strerror or error}.") from error


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def check_writable(path: Path) -> None:
    """Leaves no trace, so it can come before the long work whose result the file will hold."""
    with explained(f"write {path}"):
        if path.is_dir():
            raise LearnedShaderError(f"Cannot write {path}: it is a directory.")
        nearest = next(parent for parent in path.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def check_not_read(output: Path, inputs: Iterable[Path]) -> None:
    for read in inputs:
        if os.path.exists(output) and os.path.exists(read) and output.samefile(read):
            raise ArgumentError(f"{output} is being read. Write to another file.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` if the block succeeds."""
    check_writable(path)
    with explained(f"write {path}"):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
        try:
            draft.touch()
            yield draft
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
