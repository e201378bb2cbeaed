"""The files that a command reads."""

from __future__ import annotations

import os
from pathlib import Path

from ..base.resources import SCENES
from ..checkpoint.provenance import SourceFile, source_files
from ..kinds.task import Request
from ..sampling.source import Settings


def files_read(request: Request) -> list[Path]:
    """Those of its sources, and those that its options name."""
    sources = [each for each in (request.target, request.input) if each]
    named, model = Settings.of(request.given).files, request.given.get("model")
    # A preset's name has no extension.
    if isinstance(model, str | os.PathLike) and Path(model).suffix:
        named.append(Path(model))
    return [*(file for source in sources for file in source.files), *named]


def learned_from(request: Request) -> list[SourceFile]:
    """The user's files that a run reads, and those of any checkpoint that it goes on from."""
    earlier = request.saved.sources if request.saved else ()
    kept = request.target.kept_file if request.target else None
    own = [file for file in files_read(request) if file.parent != SCENES or file == kept]
    found = [*earlier, *source_files(own, kept)]
    return list({(each.place, each.name): each for each in found}.values())
