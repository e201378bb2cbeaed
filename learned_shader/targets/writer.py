"""Checks what is asked of an export, and puts a target's files on disk: all of them, or none."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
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
    real_path,
    replacing,
    write_durably,
)
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.directory import LEARNED_FROM, METADATA, RESUME, WEIGHTS
from ..checkpoint.formats import ModelFormat
from ..checkpoint.model import Model
from ..checkpoint.overwriting import check_not_source
from ..codegen.languages import LANGUAGES
from ..codegen.names import DEFAULT_NAME, check_name, name_clash
from ..signature.axis import OUT_OF_RANGE_MODES
from ..signature.domains.traced import Traced
from ..signature.signature import PICTURE, Signature
from . import FORMATS, SOURCE
from .export import Export, Files
from .ownership import check_replaceable, is_export, is_material, sealed
from .side_files import free_stem, own_side_files


def formats_for(kind: ModelFormat, signature: Signature = PICTURE) -> list[str]:
    if signature.domain.material == "lit":
        return [name for name, each in FORMATS.items() if each.lit]
    return [
        name
        for name, each in FORMATS.items()
        if (each.takes_passes if kind.takes_input else each.takes_functions)
        and (name != SOURCE or isinstance(signature.domain, Traced))
    ]


def export(
    checkpoint: Checkpoint[Model],
    path: PathLike,
    format: str | None = None,
    name: str = DEFAULT_NAME,
    out_of_range: str | None = None,
    precision: str = "fp32",
    godot_version: int | None = None,
    force: bool = False,
) -> tuple[str, list[Path]]:
    """Returns the format used, and the files written."""
    file, kind, signature = as_path("path", path), checkpoint.format, checkpoint.signature
    checks.flag("force", force)
    # The system cannot follow `none/..`, although making the folders would lead somewhere.
    file = real_path(file.parent) / file.name if ".." in file.parts else file
    if godot_version is not None:
        format = "godot" if format is None else format
        if format != "godot":
            raise ArgumentError(
                "--godot-version (godot_version in Python) is for the format godot."
            )
    version = checks.integer("godot_version", 4 if godot_version is None else godot_version, 3, 4)
    format = _format_of(file) if format is None else checks.choice("format", format, FORMATS)
    chosen = FORMATS[format]
    check_name(name, LANGUAGES[chosen.language] if chosen.language else None)
    if chosen.host and chosen.host.reserves(name):
        raise name_clash(name, chosen.host.title)
    if out_of_range is not None:
        checks.choice("out_of_range", out_of_range, OUT_OF_RANGE_MODES)
    if checks.choice("precision", precision, checks.PRECISIONS) != "fp32" and not chosen.language:
        raise ArgumentError(f"{format} holds no code, so it takes no precision.")
    if file.name in (WEIGHTS, METADATA, RESUME, LEARNED_FROM):
        raise ArgumentError(f"{file.name} is the name of a checkpoint's own file. Choose another.")
    if chosen.language:
        _check_ranges(signature)
    elif name != DEFAULT_NAME or out_of_range:
        raise ArgumentError(
            f"{format} holds no code, so it takes no name and no out-of-range mode."
        )
    is_lit = signature.domain.material == "lit"
    if out_of_range and (is_lit or not (signature.domain.has_parameter and signature.parameters)):
        noun = signature.domain.noun if signature.parameters else kind.noun
        raise ArgumentError(f"A {noun} has no parameter, so it takes no out-of-range mode.")
    if format == SOURCE and not isinstance(signature.domain, Traced):
        raise ArgumentError(
            f"The format {SOURCE} is for a function that was traced in its shader. Train with "
            "--function NAME, and leave out the --vary of its arguments."
        )
    if format not in (known := formats_for(kind, signature)):
        noun, refusal = ("material", "it lights nothing") if is_lit else (kind.noun, chosen.refusal)
        raise ArgumentError(
            f"A {noun}'s format must be one of {', '.join(known)}; not {format!r}, "
            f"because {refusal}."
        )

    repeats = any(axis.repeats for axis in signature.parameters)
    mode = out_of_range or ("wrap" if repeats else chosen.out_of_range)
    files = import_module(f".{chosen.lit if is_lit else chosen.module}", __package__).files
    asked = Export(checkpoint, chosen, name, mode, file.name, "", precision, file.parent, version)
    return format, _write(file, asked, files, force)


def _write(
    file: Path, asked: Export, contents: Callable[[Export], Files], force: bool
) -> list[Path]:
    check_writable(file)
    with explained(f"write {file}"), locked(file.parent):
        earlier = own_side_files(file)
        named = contents(replace(asked, stem=free_stem(file), own=[each.name for each in earlier]))
        files = {file.with_name(name): sealed(data) for name, data in named.items()}
        outdated = _removable([each for each in earlier if each not in files])
        check_not_source([*files, *outdated], (), asked.checkpoint, is_export)
        for target in files:
            check_writable(target)
        if not force:
            check_replaceable(files, {*earlier, *([file] if is_export(file) else [])})
        # All are written before any takes its place.
        with ExitStack() as stack:
            for target, data in files.items():
                write_durably(stack.enter_context(replacing(target)), data)
        for each in outdated:
            each.unlink(missing_ok=True)
    return list(files)


def _removable(outdated: list[Path]) -> list[Path]:
    """A material may hold the user's settings. It stays, as does the ID of any file that stays."""
    gone = [each for each in outdated if not is_material(each)]

    def is_needed(file: Path) -> bool:
        subject = file.with_suffix("")
        return file.suffix in (".meta", ".import") and subject.exists() and subject not in gone

    return [each for each in gone if not is_needed(each)]


def _check_ranges(signature: Signature) -> None:
    for low, high in signature.parameters:
        if np.float32(low) == np.float32(high) or high - low > checks.MAX_FLOAT32:
            raise ArgumentError(
                f"A shader's float32 cannot work with the parameter range {low!r} to {high!r}. "
                "Train with a range nearer to zero."
            )


def _format_of(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix and path.name.lower().endswith(format.extensions):
            return name
    raise ArgumentError(
        f"Cannot tell the format from the name {path.name!r}. Name one of {', '.join(FORMATS)} "
        "with --format (format= in Python), or as the extension."
    )
