"""An HLSL include, with the entry points that Unity's Shader Graph looks for."""

from __future__ import annotations

from ..gpu.templates import render
from .code import code, with_textures
from .export import Export, Files


def files(export: Export) -> Files:
    if export.program.passes:
        return with_textures(export, code(export))
    function = export.program.functions[-1]
    text = render(
        "targets/unity.hlsl",
        function=code(export),
        name=export.name,
        # Shader Graph has no whole numbers, so the entry points take floats for those.
        arguments=[(size, name, function.types.get(name)) for size, name in function.arguments],
        outputs=function.result.parts,
        is_vector=function.result.is_vector,
    )
    return with_textures(export, text)
