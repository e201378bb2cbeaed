"""Replaces a checkpoint's files all at once.

No portable call swaps two directories, and a swap would carry off the user's own files. So the new
files are written to `.saving` inside the directory. Renaming that to `.saved` is the commit. They
are then moved up one by one. A reader looks in `.saved` first, so it finds the old checkpoint or
the new one wherever a save was cut off, and the next save finishes the moves.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import LearnedShaderError
from ..files import explained, write_durably

METADATA = "weights.json"
WEIGHTS = "weights.f16"
RESUME = "resume.npz"
COMPARISON = "comparison.png"
LOSS_PLOT = "loss.png"
LOSS_HISTORY = "loss.csv"

_STAGED = ".saving"
_COMMITTED = ".saved"
# A directory with only these is empty. File managers leave the last three in any that they show.
_LITTER = (_STAGED, ".DS_Store", "Thumbs.db", "desktop.ini")


class DestinationError(LearnedShaderError):
    """The directory is taken or cannot be written. Another one might do."""


def holds_checkpoint(directory: Path) -> bool:
    return holds_file(directory, METADATA)


def holds_file(directory: Path, name: str) -> bool:
    return any(os.path.isfile(place / name) for place in (directory / _COMMITTED, directory))


def read_file(directory: Path, name: str, limit: int) -> bytes | None:
    """The file's bytes, or None where there is no such file."""
    for path in (directory / _COMMITTED / name, directory / name):
        with explained(f"read {path}"), suppress(FileNotFoundError), path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise LearnedShaderError(
                    f"{path} has {size:,} bytes, too many for a checkpoint's {name}."
                )
            return file.read(size)
    return None


def check_destination(directory: Path, overwrite: bool) -> None:
    """Raises what `write_files` would for an occupied or unwritable directory. Leaves no trace."""
    with _staging(directory, overwrite) as staged:
        write_durably(staged / WEIGHTS, bytes(4096))


def write_files(
    directory: Path, files: Mapping[str, bytes], overwrite: bool, outdated: Sequence[str] = ()
) -> None:
    """Files named in `outdated` go, once the new checkpoint is safe."""
    with _staging(directory, overwrite) as staged:
        for name, data in files.items():
            write_durably(staged / name, data)
        _sync(staged)
        staged.rename(directory / _COMMITTED)
        _sync(directory)
        for name in outdated:
            (directory / name).unlink(missing_ok=True)
        _finish_moves(directory)


@contextmanager
def _staging(directory: Path, overwrite: bool) -> Iterator[Path]:
    with explained(f"write a checkpoint to {directory}", DestinationError):
        _check_unoccupied(directory, overwrite)
        missing = [path for path in (directory, *directory.parents) if not path.exists()]
        staged = directory / _STAGED
        try:
            directory.mkdir(parents=True, exist_ok=True)
            _finish_moves(directory)
            shutil.rmtree(staged, ignore_errors=True)
            staged.mkdir()
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)
            for path in missing:
                with suppress(OSError):
                    path.rmdir()  # succeeds only where nothing was saved


def _check_unoccupied(directory: Path, overwrite: bool) -> None:
    if not directory.exists():
        return
    if not directory.is_dir():
        raise DestinationError(f"{directory} is a file; a checkpoint needs a directory.")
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
            path.replace(directory / path.name)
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
