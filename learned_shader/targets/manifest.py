"""`FILE.json`, which tells a loader what an export of several files holds."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..codegen.mipmaps import Mipmaps, level_sizes
from ..codegen.textures import Texture
from .defaults import Values
from .export import Export, Files
from .ownership import ENGINE_FILES, checksum
from .side_files import GENERATOR, manifest_name


def with_manifest(
    export: Export,
    files: Files,
    textures: Sequence[Texture | Mipmaps],
    entries: Sequence[Mapping[str, Any]],
    defaults: Values | None = None,
) -> Files:
    """Each of `entries` has a texture's `file`, and anything else that its format must say."""
    if len(files) == 1:
        return files
    signature, name = export.checkpoint.signature, manifest_name(export.stem)
    parameters = (
        signature.parameters if signature.domain.has_parameter and signature.domain.plays else ()
    )
    first = {
        "name": signature.parameter_name,
        "type": "float",
        "low": [axis.low for axis in parameters],
        "high": [axis.high for axis in parameters],
        "outOfRange": "ignored" if signature.still else export.out_of_range,
    }
    document: dict[str, Any] = {
        "generator": GENERATOR,
        "file": export.file_name,
        "function": export.name,
        "files": [*list(files)[1:], name],
        "checksums": {
            side: checksum(data)
            for side, data in list(files.items())[1:]
            if not side.endswith(ENGINE_FILES)
        },
        "colorSpace": signature.color_space,
        "arguments": ([first] if parameters else []) + [u.as_json() for u in signature.adjustable],
        "textures": [
            {"name": f"{export.name}_grid{at}", **entry, **_described(texture)}
            for at, (texture, entry) in enumerate(zip(textures, entries, strict=True))
        ],
    }
    if export.credit:
        document["credit"] = export.credit
    if defaults is not None:
        document["defaults"] = defaults
    return {**files, name: json.dumps(document, indent=2).encode() + b"\n"}


def _described(texture: Texture | Mipmaps) -> dict[str, Any]:
    if isinstance(texture, Mipmaps):
        size, reading = texture.size, {"filter": "trilinear", "addressing": "repeat"}
        return {
            "size": list(size),
            "levels": len(level_sizes(size)),
            "format": texture.format,
        } | reading
    reading = {"filter": "linear", "addressing": "clamp"}
    return {"size": list(texture.size[: texture.dimensions]), "format": texture.format} | reading
