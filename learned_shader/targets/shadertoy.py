"""A shader to paste into Shadertoy."""

from __future__ import annotations

from ..base.errors import ArgumentError
from ..codegen.expressions import literal
from ..codegen.languages import PackedGlsl
from ..gpu.templates import render
from .export import Export, Files
from .header import comment_text
from .playing import picture_values


def files(export: Export) -> Files:
    if export.program.textures:
        raise ArgumentError(
            "Shadertoy cannot load this model's grids. Export it as html, which embeds them, or "
            "train with --model wide, the best fit that can be pasted."
        )
    # The default model, which is that of schema 1, is short enough to stay readable.
    is_short = export.checkpoint.as_json()["schema"] == 1
    plain = export.language
    language = plain if is_short else PackedGlsl(**vars(plain), unpacker=f"{export.name}_4x4")
    axis = export.checkpoint.signature.parameters[0]
    seconds = axis.seconds
    text = render(
        "targets/shadertoy.glsl",
        **picture_values(export, language),
        seconds=seconds,
        literal=literal,
        comment_text=comment_text,
        low=literal(axis.low),
        speed=literal((axis.high - axis.low) / seconds),
    )
    return {export.file_name: text.encode()}
