"""Writes a checkpoint in forms that run without this package."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..base import checks
from ..base.errors import ArgumentError
from ..base.files import (
    PathLike,
    as_path,
    check_writable,
    explained,
    locked,
    replacing,
    write_durably,
)
from ..codegen.interface import arguments, result_parts
from ..codegen.languages import GLSL, HLSL, WGSL, Language
from ..codegen.names import DEFAULT_NAME, check_name
from ..conv.checkpoint import FilterCheckpoint
from ..conv.program import filter_file
from ..core.directory import METADATA, RESUME, WEIGHTS
from ..core.reading import Checkpoint
from ..core.signature import OUT_OF_RANGE_MODES
from ..encodings.grid_textures import grid_textures
from ..gpu.templates import render
from ..mlp.program import emit
from .players import page, shadertoy
from .side_files import free_stem, grid_file_name, own_side_files
from .tensors import safetensors_file


@dataclass(frozen=True)
class Format:
    extensions: tuple[str, ...]
    language: Language | None
    # From a checkpoint, a function's name, an out-of-range mode and the stem of the grids' files.
    write: Callable[[Checkpoint, str, str, str], bytes]
    out_of_range: str = "clamp"  # unless the user says otherwise
    grid_files: bool = False  # grids go beside it


def _function(language: Language) -> Callable[[Checkpoint, str, str, str], bytes]:
    return lambda checkpoint, *rest: emit(checkpoint, language, *rest).encode()


def _unity(checkpoint: Checkpoint, name: str, mode: str, stem: str) -> bytes:
    return render(
        "targets/unity.hlsl",
        function=emit(checkpoint, HLSL, name, mode, stem),
        name=name,
        arguments=arguments(checkpoint),
        outputs=result_parts(checkpoint.model),
    ).encode()


FORMATS = {
    "wgsl": Format((".wgsl",), WGSL, _function(WGSL), grid_files=True),
    "glsl": Format((".glsl",), GLSL, _function(GLSL), grid_files=True),
    "hlsl": Format((".hlsl", ".hlsli", ".cginc"), HLSL, _unity, grid_files=True),
    "shadertoy": Format((".shadertoy",), GLSL, shadertoy, "mirror"),
    "html": Format((".html", ".htm"), GLSL, page, "mirror"),
    "safetensors": Format((".safetensors",), None, safetensors_file),
}
FILTER_FORMATS = ("wgsl", "glsl", "safetensors")


def export(
    checkpoint: Checkpoint | FilterCheckpoint,
    path: PathLike,
    format: str | None = None,
    name: str = DEFAULT_NAME,
    out_of_range: str | None = None,
) -> tuple[str, list[Path]]:
    """Returns the format used, and the files written."""
    file = as_path("path", path)
    format = _format_of(file) if format is None else checks.choice("format", format, FORMATS)
    chosen = FORMATS[format]
    check_name(name, chosen.language)
    if out_of_range is not None:
        checks.choice("out_of_range", out_of_range, OUT_OF_RANGE_MODES)
    if file.name in (WEIGHTS, METADATA, RESUME):
        raise ArgumentError(f"{file.name} is the name of a checkpoint's own file. Choose another.")
    if chosen.language is None and (name != DEFAULT_NAME or out_of_range):
        raise ArgumentError(
            f"{format} holds no code, so it takes no name and no out-of-range mode."
        )
    if isinstance(checkpoint, Checkpoint):
        _check_ranges(checkpoint, chosen)
        mode = out_of_range or chosen.out_of_range
        grids = [each.data for each in grid_textures(checkpoint)] if chosen.grid_files else []
        return format, _write(file, partial(chosen.write, checkpoint, name, mode), grids)
    if out_of_range:
        raise ArgumentError("A filter has no parameter, so it takes no out-of-range mode.")
    checks.choice("A filter's format", format, FILTER_FORMATS)
    return format, _write(file, lambda _: filter_file(checkpoint, chosen.language, name), [])


def _write(file: Path, contents: Callable[[str], bytes], grids: list[bytes]) -> list[Path]:
    """`contents` takes the stem of the grids' files."""
    check_writable(file)
    with explained(f"write {file}"), locked(file.parent):
        stem, earlier = free_stem(file), own_side_files(file)
        files = {file: contents(stem)}
        files |= {file.with_name(grid_file_name(stem, at)): data for at, data in enumerate(grids)}
        # All are written before any takes its place.
        with ExitStack() as stack:
            for target, data in files.items():
                write_durably(stack.enter_context(replacing(target)), data)
        for outdated in set(earlier) - set(files):
            outdated.unlink(missing_ok=True)
    return list(files)


def _check_ranges(checkpoint: Checkpoint, chosen: Format) -> None:
    for low, high in checkpoint.ranges if chosen.language else ():
        if np.float32(low) == np.float32(high) or high - low > checks.MAX_FLOAT32:
            raise ArgumentError(
                f"A shader's float32 cannot work with the parameter range {low!r} to {high!r}. "
                "Train with a range nearer to zero."
            )


def _format_of(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() in format.extensions:
            return name
    raise ArgumentError(
        f"Cannot tell the format from the name {path.name!r}. Name one of {', '.join(FORMATS)} "
        "with --format (format= in Python), or as the extension."
    )
