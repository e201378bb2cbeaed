"""Writes a program in a shader language."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..gpu.templates import render
from .languages import Language
from .program import Program


def emit(program: Program, language: Language, header: Sequence[str] = (), group: int = 1) -> str:
    """`header` is the comment at the top. In WGSL, the textures are bound in `group`."""
    values: dict[str, Any] = {"language": language, "name": program.name, "header": header}
    if program.passes:
        return render(
            f"codegen/passes.{language.name}",
            passes=program.passes,
            scale=program.scale,
            base=program.base,
            features=max((len(each.results) for each in program.passes[:-1]), default=0),
            **values,
        )
    dimensions = [texture.dimensions for texture in program.textures] + [2] * len(program.mipmaps)
    declarations = language.directives()
    declarations += (
        language.textures(program.name, dimensions, group)
        if dimensions and not language.passed
        else []
    )
    declarations += language.helpers()
    declarations += language.result_declarations(program.functions[0].result)
    # WGSL takes any order, and three.js's wgslFn calls whichever comes first.
    functions = program.functions[:: -1 if language.name == "wgsl" else 1]
    return render(
        "codegen/functions.jinja", functions=functions, declarations=declarations, **values
    )
