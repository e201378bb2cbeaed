"""`learned-shader export`."""

from __future__ import annotations

from pathlib import Path

from ..base.console import note
from ..checkpoint.credit import with_credit
from ..checkpoint.reading import read_checkpoint
from ..targets import FORMATS
from ..targets.writer import export


def run(
    directory: Path,
    output: Path,
    format: str | None,
    name: str,
    out_of_range: str | None,
    precision: str,
    godot_version: int | None,
    force: bool,
    credit: str | None,
) -> None:
    checkpoint = with_credit(read_checkpoint(directory), credit)
    used, (file, *others) = export(
        checkpoint,
        output,
        format,
        name,
        out_of_range,
        precision,
        godot_version,
        force,
    )
    note(f"Wrote {output}: {used}, {file.stat().st_size:,} bytes")
    if others:
        note(f"{FORMATS[used].next_step}: {', '.join(map(str, others))}")
    if FORMATS[used].language and checkpoint.fallback_bytes != checkpoint.gpu_bytes:
        note(
            f"It takes {checkpoint.gpu_bytes:,} bytes on a GPU that has its latents' format, and "
            f"{checkpoint.fallback_bytes:,} on any other."
        )
