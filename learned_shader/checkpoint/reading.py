"""Opens a checkpoint's two files, `weights.f16` and `weights.json`, and checks them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.files import PathLike, explained, real_path
from ..options.kinds import KINDS, NETWORK
from .checkpoint import Checkpoint
from .directory import METADATA, WEIGHTS, SavedFiles
from .formats import ModelFormat, format_of
from .model import Model
from .provenance import read_provenance
from .weights_file import check_size, unpacked

NEWEST_SCHEMA = 2


def read_checkpoint(saved: PathLike | SavedFiles, kind: str | None = None) -> Checkpoint[Any]:
    """If `kind` is given, a model of any other is refused."""
    files = saved if isinstance(saved, SavedFiles) else SavedFiles(saved)
    path, document = files.directory, _read_metadata(files)
    try:
        model = _read_model(document)
        found = format_of(model.kind)
        derived = (*found.layout(model), *found.ranges(model), "sha256", "still")
        metadata = {key: value for key, value in document.items() if key not in derived}
        weights, sources = _read_weights(files, document, model), read_provenance(files)
        checkpoint = Checkpoint(model, weights, metadata, sources, real_path(path))
    except LearnedShaderError as error:
        raise LearnedShaderError(f"Cannot open the checkpoint in {path}. {error}") from None
    if kind not in (None, found.kind):
        raise LearnedShaderError(f"{path} holds {found.misuse}")
    return checkpoint


def _read_model(document: dict[str, Any]) -> Model:
    try:
        format = _format_in(document)
        model = format.read(document)
        # All that can be derived is, and has to agree. So no convention can be silently misread.
        for key, expected in format.layout(model).items():
            if not _covers(document[key], expected):
                raise LearnedShaderError(f'"{key}" must be {expected}, not {document[key]!r}.')
    except KeyError as error:
        raise LearnedShaderError(f'{METADATA} lacks the key "{error.args[0]}".') from None
    except ArgumentError:
        raise
    except (OverflowError, TypeError, ValueError) as error:
        raise LearnedShaderError(f"{METADATA} describes its model wrongly: {error}.") from None
    return model


def _format_in(document: Mapping[str, Any]) -> ModelFormat:
    schema = document.get("schema")
    if isinstance(schema, int) and schema > NEWEST_SCHEMA:
        raise LearnedShaderError(
            f"It has schema {schema}, from a newer version; this one reads up to schema "
            f"{NEWEST_SCHEMA}. Upgrade learned-shader."
        )
    if schema != 2:
        return format_of(NETWORK)
    name = document["kind"]
    format = format_of(name) if name in list(KINDS) else None
    unknown = (
        [e for e in document["requires"] if e not in format.capabilities] if format else [name]
    )
    if unknown or not format:
        raise LearnedShaderError(
            f"It needs {unknown[0]!r}, which this version does not know. Upgrade learned-shader."
        )
    return format


def _covers(given: Any, expected: Any) -> bool:
    """Equal, but for keys that this version does not know."""
    if isinstance(expected, dict):
        return isinstance(given, dict) and all(_covers(given[k], v) for k, v in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(given, list) and len(given) == len(expected)
        return same_length and all(map(_covers, given, expected))
    return bool(given == expected) and not isinstance(given, bool)


def _read_metadata(files: SavedFiles) -> dict[str, Any]:
    path = files.directory
    with explained(f"read {path}"):
        if path.is_file():
            raise LearnedShaderError(
                f"{path} is a file. A checkpoint is the directory that holds {METADATA}."
            )
        if METADATA not in files:
            problem = f"it has no {METADATA}" if path.exists() else "there is no such directory"
            raise LearnedShaderError(f"{path} is not a checkpoint: {problem}.")
    try:
        metadata = json.loads(files.get(METADATA) or b"")
    except (ValueError, RecursionError) as error:
        raise LearnedShaderError(
            f"{path / METADATA} is cut short or damaged; it is not valid JSON: {error}."
        ) from None
    if not isinstance(metadata, dict):
        raise LearnedShaderError(f"{path / METADATA} must hold a JSON object.")
    return metadata


def _read_weights(files: SavedFiles, metadata: Mapping[str, Any], model: Model) -> Floats:
    if "sha256" not in metadata:
        raise LearnedShaderError(f'{METADATA} lacks the key "sha256".')
    data = files.get(WEIGHTS)
    if data is None:
        raise LearnedShaderError(f"{WEIGHTS} is missing.")
    check_size(model, data)
    if hashlib.sha256(data).hexdigest() != str(metadata["sha256"]).lower():
        raise LearnedShaderError(
            f"{WEIGHTS} does not match the sha256 in {METADATA}: one of them was edited or damaged."
        )
    return unpacked(model, data)
