"""What the exports that play by themselves share."""

from __future__ import annotations

from typing import Any

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..codegen.expressions import literal
from ..codegen.languages import Language
from .controls import arguments, sliders
from .export import Export
from .header import header


def picture_values(export: Export, language: Language) -> dict[str, Any]:
    """What `wgsl/targets/picture.glsl` needs, and the code that it calls."""
    signature = export.checkpoint.signature
    if (
        (signature.inputs and not signature.function)
        or len(signature.parameters) > 1
        or signature.outputs > 4
    ):
        raise ArgumentError(
            "A page that plays by itself has no G-buffer, one parameter and four channels, which "
            "is not enough for this model. Export it as wgsl, glsl or hlsl."
        )
    floats = [f"{export.name}_slider{at}" for at in range(len(sliders(signature)))]
    low, high = signature.results
    return {
        "sliders": dict(zip(floats, sliders(signature), strict=True)),
        "named": arguments(signature, floats, language),
        "to_shown": (literal(low), literal(high - low)),
        "function": emit(export.program, language, header(export)),
        "name": export.name,
        "signature": signature,
        "type": language.type(signature.outputs),
        "looks_around": export.checkpoint.model.is_sky,
    }
