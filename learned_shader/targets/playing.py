"""What the exports that play by themselves share."""

from __future__ import annotations

from typing import Any

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..codegen.languages import Language
from .export import Export
from .header import header


def picture_values(export: Export, language: Language) -> dict[str, Any]:
    """What `wgsl/targets/picture.glsl` needs, and the code that it calls."""
    signature = export.checkpoint.signature
    if signature.inputs or len(signature.parameters) > 1 or signature.outputs > 4:
        raise ArgumentError(
            "A page that plays by itself has no G-buffer, one parameter and four channels, which "
            "is not enough for this model. Export it as wgsl, glsl or hlsl."
        )
    return {
        "function": emit(export.program, language, header(export)),
        "name": export.name,
        "signature": signature,
        "type": language.type(signature.outputs),
        "looks_around": export.program.functions[-1].arguments[0] == (3, "direction"),
    }
