"""Names the files that go beside exported code, and finds those that earlier exports left."""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from itertools import product, starmap
from pathlib import Path
from typing import Any

from ..base.checks import MAX_GRIDS
from .ownership import SIGNATURE, is_as_listed

GENERATOR = "learned-shader"
_HEADER_BYTES = 2**14


def grid_file_name(stem: str, number: int, is_bytes: bool) -> str:
    return f"{stem}.grid{number}.{'u8' if is_bytes else 'f16'}"


def free_stem(file: Path) -> str:
    """Starts the names of `file`'s grids. It is plain enough for a comment to hold it exactly.

    Many names have one plain form. The first export in a folder gets it, and later ones are marked.
    """
    plain, marked = _stems(file)
    firsts = (file.with_name(grid_file_name(plain, 0, is_bytes)) for is_bytes in (False, True))
    taken = _of_neighbours(file)
    # The manifest must not replace another export's, nor a file that is no manifest at all.
    manifest = file.with_name(manifest_name(plain))
    owner = _manifest_in(manifest).get("file", "")
    is_ours = owner == file.name or (owner and not os.path.lexists(file.parent / str(owner)))
    is_ours = (
        is_ours or _is_among(file.parent / str(owner), [file]) or not os.path.lexists(manifest)
    )
    return plain if is_ours and not any(_is_among(first, taken) for first in firsts) else marked


def own_side_files(file: Path) -> list[Path]:
    """Those that the last export to `file` wrote, unless they changed or another lists them."""
    shared, meta = _of_neighbours(file), re.escape(f"{file.name}.meta")
    listed: dict[Path, str | None] = dict.fromkeys(_listed_in(file))
    for stem in _stems(file):
        manifest = _manifest_in(file.with_name(manifest_name(stem)))
        is_its = _is_among(file.parent / str(manifest.get("file")), [file])
        names, checksums = manifest.get("files") if is_its else None, manifest.get("checksums")
        for name in names if isinstance(names, list) else ():
            if re.fullmatch(rf"{re.escape(stem)}(\.[a-z0-9]+)+|{meta}", str(name)):
                found = checksums.get(name) if isinstance(checksums, dict) else None
                listed[file.with_name(name)] = found
    return [
        path
        for path, checksum in listed.items()
        if path.is_file() and is_as_listed(path, checksum) and not _is_among(path, [*shared, file])
    ]


def manifest_name(stem: str) -> str:
    return f"{stem}.json"


def _manifest_in(file: Path) -> dict[str, Any]:
    if os.path.isfile(file):
        with suppress(OSError, ValueError, RecursionError):
            found = json.loads(file.read_bytes())
            if isinstance(found, dict) and found.get("generator") == GENERATOR:
                return found
    return {}


def _stems(file: Path) -> tuple[str, str]:
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", file.name)[:120]
    return plain, f"{plain}.{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:12]}"


def _of_neighbours(file: Path) -> list[Path]:
    # Windows and macOS ignore case.
    plain = _stems(file)[0].lower()
    alike = (other for other in file.parent.iterdir() if _stems(other)[0].lower() == plain)
    return [path for other in alike if not _is_among(other, [file]) for path in _listed_in(other)]


def _listed_in(file: Path) -> list[Path]:
    header = ""
    if os.path.isfile(file):
        with suppress(OSError), file.open(encoding="ascii", errors="replace") as text:
            header = text.read(_HEADER_BYTES)
    # A long name may be broken over two lines of the comment.
    joined = re.sub(r"\s*\n// *| ", "", header) if SIGNATURE in header else ""
    names = starmap(grid_file_name, product(_stems(file), range(MAX_GRIDS), (False, True)))
    return [file.with_name(name) for name in names if f":{name}," in joined]


def _is_among(path: Path, others: list[Path]) -> bool:
    return any(
        path == other or (path.exists() and other.exists() and path.samefile(other))
        for other in others
    )
