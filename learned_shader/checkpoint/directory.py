"""Replaces a checkpoint's files all at once.

No portable call swaps two directories, and a swap would carry off the user's own files. So the new
files are written to `.saving` inside the directory. Renaming that to `.saved` is the commit. They
are then moved up one by one. A reader looks in `.saved` first, so it finds the old checkpoint or
the new one wherever a save was cut off, and the next save finishes the moves.

Writers take turns under a lock. Readers take none, so that they need no right to write.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..base.checks import MAX_KIB
from ..base.errors import LearnedShaderError
from ..base.files import (
    LOCK,
    PathLike,
    as_path,
    copy_permissions,
    explained,
    locked,
    move,
    write_durably,
)

METADATA = "weights.json"
WEIGHTS = "weights.f16"
RESUME = "resume.npz"
COMPARISON = "comparison.png"
LOSS_PLOT = "loss.png"
LOSS_HISTORY = "loss.csv"
LEARNED_FROM = "learned-from.json"

# What is read, with the most bytes that each can have.
_TO_DRAW = {METADATA: 1024 * MAX_KIB, WEIGHTS: 1024 * MAX_KIB, LEARNED_FROM: 2**27}
_TO_RESUME = {**_TO_DRAW, RESUME: 2**30, LOSS_HISTORY: 2**24}
_MOST_OPENINGS = 100

_STAGED = ".saving"
_COMMITTED = ".saved"
# A directory with only these is empty. File managers leave the last three in any that they show.
_LITTER = (_STAGED, LOCK, ".DS_Store", "Thumbs.db", "desktop.ini")


class DestinationError(LearnedShaderError):
    """The directory is taken or cannot be written. Another one might do."""


def holds_checkpoint(directory: Path) -> bool:
    return holds_file(directory, METADATA)


def holds_file(directory: Path, name: str) -> bool:
    return any(os.path.isfile(place / name) for place in (directory / _COMMITTED, directory))


class SavedFiles:
    """The files of one save, read together, even while others are saving.

    What is wrong with a file is raised only when that file is asked for.
    """

    def __init__(self, directory: PathLike, to_resume: bool = False) -> None:
        self.directory = as_path("directory", directory)
        self._limits = _TO_RESUME if to_resume else _TO_DRAW
        self._found: dict[str, bytes | LearnedShaderError] = {}
        for left in reversed(range(_MOST_OPENINGS)):
            with ExitStack() as stack:
                # Every save brings new metadata. So if that is still the same file once the rest
                # are open, no save came in between, and none can change an open file.
                self._found.clear()
                files = {name: self._open(name, stack) for name in self._limits}
                if left and not _same_file(files[METADATA], self._open(METADATA, stack)):
                    continue
                for name, file in files.items():
                    if file:
                        self._read(name, file)
                return

    def __contains__(self, name: str) -> bool:
        return name in self._found

    def get(self, name: str) -> bytes | None:
        """The file's bytes, or None where there is no such file."""
        assert name in self._limits
        found = self._found.get(name)
        if isinstance(found, LearnedShaderError):
            raise found
        return found

    def _open(self, name: str, stack: ExitStack) -> BinaryIO | None:
        for path in (self.directory / _COMMITTED / name, self.directory / name):
            with self._deferring(name), suppress(FileNotFoundError, NotADirectoryError):
                return stack.enter_context(path.open("rb"))
        return None

    def _read(self, name: str, file: BinaryIO) -> None:
        with self._deferring(name):
            size = os.fstat(file.fileno()).st_size
            if size > self._limits[name]:
                raise LearnedShaderError(
                    f"{file.name} has {size:,} bytes, too many for a checkpoint's {name}."
                )
            self._found[name] = file.read(size)

    @contextmanager
    def _deferring(self, name: str) -> Iterator[None]:
        try:
            with explained(f"read {self.directory / name}"):
                yield
        except LearnedShaderError as error:
            self._found[name] = error


def _same_file(first: BinaryIO | None, second: BinaryIO | None) -> bool:
    if first and second:
        return os.path.sameopenfile(first.fileno(), second.fileno())
    return first is second


def check_destination(directory: Path, overwrite: bool) -> None:
    """Raises what `write_files` would for an occupied or unwritable directory. Leaves no trace."""
    with _staging(directory, overwrite) as staged:
        write_durably(staged / WEIGHTS, bytes(4096))


def write_files(
    directory: Path, files: Mapping[str, bytes], overwrite: bool, outdated: Sequence[str] = ()
) -> None:
    """Once the new checkpoint is safe, `outdated` files go, as does the old list of sources."""
    with _staging(directory, overwrite) as staged:
        for name, data in files.items():
            (staged / name).touch(0o600 if (directory / name).exists() else 0o666)
            write_durably(staged / name, data)
            copy_permissions(directory / name, staged / name)
        _sync(staged)
        move(staged, directory / _COMMITTED)
        _sync(directory)
        for name in (*outdated, LEARNED_FROM):
            (directory / name).unlink(missing_ok=True)
        _finish_moves(directory)


@contextmanager
def _staging(directory: Path, overwrite: bool) -> Iterator[Path]:
    with explained(f"write a checkpoint to {directory}", DestinationError):
        if directory.exists() and not directory.is_dir():
            raise DestinationError(f"{directory} is a file; a checkpoint needs a directory.")
        staged = directory / _STAGED
        with locked(directory):
            _check_unoccupied(directory, overwrite)
            _finish_moves(directory)
            shutil.rmtree(staged, ignore_errors=True)
            try:
                staged.mkdir()
                yield staged
            finally:
                shutil.rmtree(staged, ignore_errors=True)


def _check_unoccupied(directory: Path, overwrite: bool) -> None:
    if holds_checkpoint(directory) and holds_file(directory, WEIGHTS):
        if not overwrite:
            raise DestinationError(
                f"{directory} already holds a checkpoint. Choose another directory, or continue it "
                "with --resume (in Python, replace it with overwrite=True)."
            )
    elif any(entry.name not in _LITTER for entry in directory.iterdir()):
        raise DestinationError(
            f"{directory} is not empty and holds no checkpoint. Choose a new or empty directory."
        )


def _finish_moves(directory: Path) -> None:
    committed = directory / _COMMITTED
    if committed.is_dir():
        # The pair that other programs read goes last, with nothing in between.
        order = {WEIGHTS: 1, METADATA: 2}
        for path in sorted(committed.iterdir(), key=lambda path: order.get(path.name, 0)):
            move(path, directory / path.name)
        committed.rmdir()
        _sync(directory)


def _sync(directory: Path) -> None:
    # Windows and some network file systems cannot sync a directory.
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
