"""`learned-shader export`."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.console import note
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.text import read_text, text_digest
from ..core.checkpoint import Checkpoint
from ..core.reading import read_checkpoint
from ..targets import FORMATS
from ..targets.side_files import SIGNATURE
from ..targets.writer import export


def run(
    directory: Path,
    output: Path,
    format: str | None,
    name: str,
    out_of_range: str | None,
    precision: str,
    godot_version: int | None,
) -> None:
    checkpoint = read_checkpoint(directory)
    # A shader and its export have the same extension, so this slip is an easy one.
    if _is_source_of(checkpoint, output):
        raise ArgumentError(
            f"{output} is the shader that {directory} was learned from. Choose another name."
        )
    used, (_, *grids) = export(
        checkpoint, output, format, name, out_of_range, precision, godot_version
    )
    note(f"Wrote {output}: {used}, {output.stat().st_size:,} bytes")
    if grids:
        note(f"{FORMATS[used].next_step}: {', '.join(map(str, grids))}")


def _is_source_of(checkpoint: Checkpoint[Any], path: Path) -> bool:
    if os.path.isfile(path):
        with suppress(LearnedShaderError):
            text, metadata = read_text(path), checkpoint.metadata
            # The digest alone would miss a shader with channels, or one edited since.
            is_named = f" {path.name};" in str(metadata.get("fixedState")) and SIGNATURE not in text
            return is_named or text_digest(text) == metadata.get("sourceShaderDigest")
    return False
