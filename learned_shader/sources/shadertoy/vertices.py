"""Runs a vertex shader at a quad's corners, inside the fragment shader that it feeds."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...glsl.outline import (
    Variable,
    function_name,
    renamed,
    texts,
    tokens_in,
    top_level,
    variables_in,
)
from ...glsl.tokens import Token
from ...gpu.templates import render

_INPUTS, _OUTPUTS = {"varying", "in"}, {"varying", "out"}
_OWN = "gl_Vertex_"  # before each name of the vertex shader's


class Varying(NamedTuple):
    variable: Variable  # as the fragment shader has it
    output: str  # what holds it once the vertex shader has run


def interpolating(varyings: Sequence[Varying], corner: str, position: str) -> str:
    """GLSL for `bool gl_Interpolate()`, which sets the varyings and says if the pixel is covered.

    `corner` runs the vertex shader for the UV `gl_Corner`, and `position` is then its x, y and w,
    from -1 to 1 in the same directions as the UV.
    """
    return render("sources/quad.glsl", varyings=varyings, corner=corner, position=position)


def joined(
    fragment: Sequence[Token],
    vertex: Sequence[Token],
    shared: Collection[Variable] = (),
    attributes: Mapping[str, str] | None = None,
    per_pixel: bool = False,
) -> list[Token]:
    """One shader, whose `main` does the work of both. They meet in varyings of the same names.

    The host declares `gl_Position`, `gl_Corner` and the `shared` varyings. `attributes` has GLSL
    for each input of the vertex shader. `per_pixel` is for a mesh of endless vertices, in which
    `gl_Corner` is the pixel's own place, with y down.
    """
    written = {each.name for each in variables_of(vertex) if each.qualifiers & _OUTPUTS}
    varyings = [Varying(each, each.name) for each in shared]
    tokens: list[Token] = []
    for item in top_level(renamed(fragment, {"main": "gl_Fragment"})):
        inputs = [each for each in variables_in(item) if each.qualifiers & _INPUTS]
        tokens += [] if inputs else item
        for each in inputs:
            is_fed = each.name in written
            varyings += [Varying(each, _OWN + each.name)] if is_fed else []
            tokens += tokens_in(
                f"{'' if is_fed else 'in'} {each.declared_as(each.name)};", each.line
            )
    uniforms = {each.name for each in variables_of(fragment) if "uniform" in each.qualifiers}
    setting = "".join(f"{_OWN}{name} = {code};" for name, code in (attributes or {}).items())
    code = interpolating(varyings, f"{setting} {_OWN}main();", "gl_Position.xyw")
    if per_pixel:
        copies = "".join(f"{each.variable.name} = {each.output};" for each in varyings)
        code = "bool gl_Interpolate() { gl_Corner = vec2(gl_TexCoord[0].x, 1.0 - gl_TexCoord[0].y);"
        code += f"{setting} {_OWN}main(); {copies} return true; }}"
    code += "void main() { bool gl_Covers = gl_Interpolate(); gl_Fragment();"
    own = renamed(
        list(_unbound(vertex, uniforms)), {name: _OWN + name for name in _globals(vertex)}
    )
    return [*tokens, *own, *tokens_in(code + "if (!gl_Covers) discard; }")]


def variables_of(tokens: Sequence[Token]) -> list[Variable]:
    return [each for item in top_level(tokens) for each in variables_in(item)]


def _globals(tokens: Sequence[Token]) -> Iterator[str]:
    for item in top_level(tokens):
        yield from (each.name for each in variables_in(item) if "uniform" not in each.qualifiers)
        yield from filter(None, [function_name(item)])
        yield from texts(item[1:2]) if item[0].text == "struct" else ()


def _unbound(tokens: Sequence[Token], uniforms: Collection[str]) -> Iterator[Token]:
    """With plain variables for its inputs and outputs, and without those `uniforms`."""
    for item in top_level(tokens):
        variables = variables_in(item)
        if not any(v.qualifiers & (_INPUTS | _OUTPUTS) or v.name in uniforms for v in variables):
            yield from item
            continue
        for each in variables:
            storage = "uniform" if "uniform" in each.qualifiers else ""
            if not (storage and each.name in uniforms):
                yield from tokens_in(f"{storage} {each.declared_as(each.name)};", each.line)
