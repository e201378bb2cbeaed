"""Which files a checkpoint was learned from, so that they can be known again.

A file is known in three ways, because any two may fail: by the way to it from the checkpoint, by
its place on this machine, and by its contents. The record has a file of its own, since it alone
depends on where a run took place. It holds no absolute path.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base.errors import LearnedShaderError
from ..base.files import file_digest, real_path
from .directory import LEARNED_FROM, SavedFiles


class SourceFile(NamedTuple):
    name: str
    path: Path | None  # where it is, unless it or the checkpoint has moved without the other
    place: str  # the digest of where it was
    size: int
    sha256: str
    kept: bytes = b""  # its contents, if an export is to write it back


def place_of(path: Path) -> str:
    """Names that differ only in their case have one place, as they do on Windows and macOS."""
    return hashlib.sha256(os.fsencode(str(real_path(path)).lower())).hexdigest()


def source_files(paths: Iterable[Path], kept: Path | None = None) -> list[SourceFile]:
    """Those that can still be read. One that has gone must not cost a run its checkpoint."""
    found = []
    for path in dict.fromkeys(map(real_path, paths)):
        with suppress(OSError):
            size, digest = path.stat().st_size, file_digest(path)
            data = path.read_bytes() if kept and path == real_path(kept) else b""
            found.append(SourceFile(path.name, path, place_of(path), size, digest, data))
    return found


def provenance_files(sources: Sequence[SourceFile], directory: Path) -> dict[str, bytes]:
    """What to save along with a checkpoint in `directory`."""
    start = real_path(directory)
    entries = [each._asdict() | {"path": _way_to(each.path, start)} for each in sources]
    for entry, each in zip(entries, sources, strict=True):
        del entry["kept"]
        # A letter for each byte, whatever the file's encoding.
        entry |= {"kept": each.kept.decode("latin-1")} if each.kept else {}
    return {LEARNED_FROM: json.dumps(entries, indent=2).encode() + b"\n"} if entries else {}


def read_provenance(files: SavedFiles) -> tuple[SourceFile, ...]:
    """Nothing if the record is missing or damaged. A checkpoint opens without it."""
    start = real_path(files.directory)
    with suppress(
        LearnedShaderError, KeyError, OverflowError, RecursionError, TypeError, ValueError
    ):
        return tuple(
            SourceFile(
                str(entry["name"]),
                Path(os.path.normpath(start / entry["path"])) if entry["path"] else None,
                str(entry["place"]),
                int(entry["size"]),
                str(entry["sha256"]),
                str(entry["kept"]).encode("latin-1") if "kept" in entry else b"",
            )
            for entry in json.loads(files.get(LEARNED_FROM) or b"[]")
        )
    return ()


def _way_to(path: Path | None, start: Path) -> str | None:
    """None if it leads in from above the home folder, and so could give away the user's name."""
    if path is None or path.drive != start.drive:
        return None
    shared, home = Path(os.path.commonpath([path, start])), Path(os.path.expanduser("~"))
    is_far = shared == shared.parent or shared in real_path(home).parents
    return None if is_far else Path(os.path.relpath(path, start)).as_posix()
