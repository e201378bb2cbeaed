"""Finds one function of a WGSL file, and checks that it can be learned."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.errors import ArgumentError
from ...signature.varying import Declared
from ..function import PURE
from .module import Declaration, Module
from .types import Types

DERIVATIVES = {
    *(name + how for name in ("dpdx", "dpdy", "fwidth") for how in ("", "Coarse", "Fine")),
    *("textureSample", "textureSampleBias", "textureSampleCompare"),
}


def prototype(module: Module, name: str, file: str) -> tuple[dict[str, Declared], int]:
    """Its arguments, and how many numbers it gives."""
    functions = [each.name for each in module.declarations.values() if each.kind == "fn"]
    if name not in functions:
        raise ArgumentError(
            f"{file} has no function {name!r}. It has {', '.join(functions) or 'none'}."
        )
    own, types = module.declarations[name], Types(module)

    def refusal(reason: str, where: Declaration = own) -> ArgumentError:
        return ArgumentError(f"{file}:{module.line_of(where)}: {name} cannot be learned: {reason}")

    *parameters, result = own.node.children[2].children
    arguments = {}
    for _, label, type in (each.children for each in parameters):
        if not (declared := types.numbers(type)):
            is_pointer = type.children[0] == "ptr"
            what = "pointer, as an `out` argument is" if is_pointer else module.spelt(type)
            raise refusal(f"its argument `{label}` is a {what}. {PURE}")
        arguments[str(label)] = declared
    gives = result and types.numbers(result.children[1])
    if not gives or gives.type != "float":
        what = module.spelt(result.children[1]) if result else "nothing"
        raise refusal(f"it returns {what}. {PURE}")
    for reason, where in _impurities(module, module.reached(name)):
        raise refusal(reason, where)
    return arguments, gives.size


def _impurities(module: Module, reached: list[Declaration]) -> Iterator[tuple[str, Declaration]]:
    written = {variable for each in reached for variable in module.written_by(each)}
    everything = reversed(module.declarations.values())
    setters = {variable: each.name for each in everything for variable in module.written_by(each)}
    for each in reached:
        for word in sorted(DERIVATIVES.intersection(each.words) - module.declarations.keys()):
            yield f"`{each.name}` calls {word}, which takes derivatives.", each
        if any(node.rule == "discard" for node in each.nodes):
            yield f"`{each.name}` discards its pixel.", each
        if each.kind in ("var", "storage", "workgroup"):
            yield f"it reads `{each.name}`, which only a host can bind.", each
        if each.kind == "private" and each.node in setters and each.node not in written:
            setter = setters[each.node]
            yield f"it reads `{each.name}`, which `{setter}` sets. Make that an argument.", each
