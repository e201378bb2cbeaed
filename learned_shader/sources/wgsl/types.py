"""Tells which of a module's types are scalars and vectors, and what an override's type is."""

from __future__ import annotations

from collections.abc import Iterator

from ...signature.varying import Declared
from .module import Declaration, Module
from .syntax import Node

_SCALARS = {"f32": "float", "i32": "int", "u32": "uint", "bool": "bool"}
_VECTORS = {f"vec{size}": size for size in (2, 3, 4)}
_BUILT_IN = {name: Declared(type) for name, type in _SCALARS.items()} | {
    vector + scalar[0]: Declared(_SCALARS[scalar], size)
    for vector, size in _VECTORS.items()
    for scalar in ("f32", "i32", "u32")
}
# What gives numbers of the kind that it takes. Other functions are taken to give floats.
_GENERIC = {"abs", "all", "any", "array", "clamp", "max", "min", "select", "sign", *_VECTORS}
# Where kinds meet in an expression, the later were literals that become the earlier.
_PRECEDENCE = ("bool", "float", "uint", "int")


class Types:
    def __init__(self, module: Module) -> None:
        self._aliases: dict[str, Declared | None] = {}
        self.scalars: dict[str, str] = {}  # what each constant and override is made of
        for each in module.in_order:
            if each.kind in ("alias", "struct"):
                self._aliases[each.name] = self.numbers(each.type) if each.type else None
            elif each.kind in ("const", "override") and (telling := each.type or each.value):
                found = set(self._scalars_in(telling))
                self.scalars[each.name] = min(found, key=_PRECEDENCE.index, default="float")

    def numbers(self, type: Node) -> Declared | None:
        """What that type is, if it is a scalar or a vector."""
        match type:
            case Node("name", [name, None]):
                return self._named(name)
            case Node("name", [name, Node(_, [_, Node("name", [inner, None]), _])]):
                scalar = self._named(inner) if name in _VECTORS else None
                return scalar and scalar._replace(size=_VECTORS[name])
        return None

    def of_variable(self, variable: Declaration) -> Declared | None:
        """One with no stated type is known only if it starts as an override or a constant does."""
        match variable.type, variable.value:
            case None, Node("name", [name, None]) if name in self.scalars:
                return Declared(self.scalars[name])
        return self.numbers(variable.type) if variable.type else None

    def _named(self, name: str) -> Declared | None:
        return self._aliases.get(name, _BUILT_IN.get(name))

    def _scalars_in(self, expression: Node) -> Iterator[str]:
        """Of the parts that decide its type."""
        waiting = [expression]
        while waiting:
            match node := waiting.pop():
                case Node("literal", [word]):
                    yield _literal_type(word)
                case Node("name", [name, None]):
                    declared = self._named(name)
                    yield declared.type if declared else self.scalars.get(name, "float")
                case Node("name", [_, template]):
                    waiting.append(template.nodes[0])
                case Node("call", [Node(_, [name, None]), arguments]) if name in _GENERIC:
                    waiting += arguments.nodes[: 2 if name == "select" else None]
                case Node("operation", parts) if any(o.type == "COMPARISON" for o in parts[1::2]):
                    yield "bool"
                case Node("call" | "index" | "operation", [first, *_]):
                    is_bitwise = node.rule == "operation" and node.children[1].type != "SHIFT"
                    waiting += node.nodes if is_bitwise else [first]
                case _:
                    waiting += node.nodes


def _literal_type(word: str) -> str:
    if word in ("true", "false"):
        return "bool"
    marks = ".p" if word.lower().startswith("0x") else ".efh"
    return "float" if {*word.lower()} & {*marks} else "uint" if word.endswith("u") else "int"
