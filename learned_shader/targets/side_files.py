"""Names the files that go beside exported code, and finds those that earlier exports left."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from itertools import product, starmap
from pathlib import Path

from ..base.checks import MAX_GRIDS

SIGNATURE = "exported by learned-shader"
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
    return marked if any(_is_among(first, taken) for first in firsts) else plain


def own_side_files(file: Path) -> list[Path]:
    """Those that the export now in `file` lists, unless another export does too."""
    shared = _of_neighbours(file)
    return [path for path in _listed_in(file) if not _is_among(path, shared)]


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
