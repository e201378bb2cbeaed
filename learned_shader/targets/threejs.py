"""One ES module for three.js: a material and a node for a network, or a pass for a filter."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..codegen.languages import WGSL, Language
from ..codegen.program import Program
from ..gpu.templates import render
from .embedding import kept_comment, unpacking_script
from .engine_shader import SPEED, EngineShader, HostUniform
from .export import Export, Files
from .header import header
from .weight_stream import without_weights


def files(export: Export) -> Files:
    program, signature = export.program, export.checkpoint.signature
    values = {"name": export.name, "signature": signature, "program": program, "host": export.host}
    if program.passes:
        bare, weights = without_weights(program)
        text = render(
            "targets/three_pass.js",
            comment=kept_comment(header(export, program_notes=False)),
            glsl=emit(bare, export.language),
            unpacking=unpacking_script([], weights),
            **values,
        )
        return {export.file_name: text.encode()}
    if export.language.is_half:
        raise ArgumentError("three.js's nodes cannot ask for FP16. Leave out --precision.")
    count = len(program.textures)
    glsl, wgsl = (each.passing_textures(export.name, count) for each in (export.language, WGSL))
    shader = EngineShader.of(export, glsl)
    bare, weights = without_weights(shader.program)
    text = render(
        "targets/three.js",
        comment=kept_comment(header(export)),
        shader=shader,
        speed=SPEED,
        controls=controls_of(shader),
        clock=export.original.clock if export.original and shader.plays else "",
        grids=shader.program.textures,
        unpacking=unpacking_script(bare.textures, weights),
        code={
            "glsl": code_parts(bare, glsl),
            "wgsl": code_parts(without_weights(EngineShader.of(export, wgsl).program)[0], wgsl),
        },
        **values,
    )
    return {export.file_name: text.encode()}


def controls_of(shader: EngineShader) -> dict[str, Any]:
    controls = {}
    for each in shader.uniforms:
        controls[each.kept.name if each.kept else each.name] = _control(each)
        if each.kept and each.axis:
            ends = {"min": each.kept.uniform.low, "max": each.kept.uniform.high}
            controls[each.kept.name] = {
                "type": f"vec{each.kept.size}",
                "value": each.kept.start,
                **ends,
            }
    return controls


def _control(uniform: HostUniform) -> dict[str, Any]:
    if uniform.type in ("map", "direction"):
        return {"type": uniform.type, "value": uniform.start or None}
    step = {} if uniform.type == "float" else {"step": 1}
    return {
        "type": uniform.type,
        "value": uniform.start[0],
        "min": uniform.low,
        "max": uniform.high,
        **step,
    }


def code_parts(program: Program, language: Language) -> list[str]:
    """The network with any struct, the function and the picture, each for a node of its own."""
    first, *rest = program.functions
    network = emit(replace(program, functions=[first]), language)
    return [network, *(language.definition(each, program.name) for each in rest)]
