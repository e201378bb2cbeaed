"""Finds a WGSL function that gives a material's maps."""

from __future__ import annotations

from ...base.errors import ArgumentError
from ...signature.varying import Declared
from .module import Module
from .types import Types


def returned_members(module: Module, name: str) -> dict[str, int]:
    """Each with its count of floats. Empty unless that function returns a struct."""
    own = module.declarations.get(name)
    result = own.node.children[2].children[-1] if own and own.kind == "fn" else None
    struct = result and module.declarations.get(result.children[1].children[0])
    if not struct or struct.kind != "struct":
        return {}
    types = Types(module)
    members = (each.children for each in struct.node.children[2:])
    found = {str(label): types.numbers(type) for _, label, type in members}
    return {label: d.size if d and d.type == "float" else 0 for label, d in found.items()}


def check_takes_uv(module: Module, name: str, file: str) -> None:
    own, types = module.declarations[name], Types(module)
    *parameters, _ = own.node.children[2].children
    if [types.numbers(each.children[2]) for each in parameters] != [Declared("float", 2)]:
        raise ArgumentError(
            f"{file}:{module.line_of(own)}: {name} gives a material's maps, so it must take one "
            "vec2f, the UV. Make any other argument an override."
        )
