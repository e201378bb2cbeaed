"""Finds what the host is to set in a WGSL file, and rewrites it so that the host can.

Every edit keeps the lines where they are, so that the compiler's line numbers stay the file's.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...base.errors import ArgumentError
from ...codegen.languages import WGSL
from ...signature.varying import Declared
from .module import Declaration, Module
from .syntax import span
from .types import Types

_OWN = "learned_shader_own_"
_Edit = tuple[int, int, str]  # a start, an end, and what takes the place of the text between


class Place(NamedTuple):
    declaration: Declaration
    member: str  # if that is a struct
    type: Declared

    @property
    def code(self) -> str:
        return self.declaration.name + (f".{self.member}" if self.member else "")


class Uniforms:
    """The overrides and, with `buffers`, the scalars and vectors that uniform buffers hold."""

    def __init__(self, module: Module, buffers: bool) -> None:
        self.module, self._buffers = module, buffers
        self.places = {each.member or each.declaration.name: each for each in self._places()}
        self.declared = {name: each.type for name, each in self.places.items()}

    def _places(self) -> Iterator[Place]:
        types = Types(self.module)
        for each in self.module.declarations.values():
            if each.kind == "override" and each.value and not each.type:
                yield Place(each, "", Declared(types.scalars[each.name]))
            elif each.type and (each.kind == "override" or self._is_buffer(each)):
                members = [("", each.type)]
                struct = self.module.meanings.get(each.type)
                if struct and struct.rule == "struct":
                    members = [member.children[1:] for member in struct.children[2:]]
                for member, type in members:
                    if declared := types.numbers(type):
                        yield Place(each, str(member), declared)

    def _is_buffer(self, declaration: Declaration) -> bool:
        return self._buffers and declaration.kind == "uniform"

    def valueless(self, reached: Collection[Declaration]) -> list[str]:
        """Those that these declarations read, and that the file gives no value."""
        nodes = (node for each in reached for node in each.nodes)
        members = {"", *(node.children[1] for node in nodes if node.rule == "field")}
        empty = {each for each in reached if not each.value}
        return [k for k, v in self.places.items() if v.declaration in empty and v.member in members]

    def rewritten(
        self, given: Mapping[str, Sequence[float]], codes: Mapping[str, Sequence[str]]
    ) -> tuple[str, list[str]]:
        """The text, and the statements that must run before any of it.

        `given` has the values that hold still, and `codes` WGSL for each float of the others. An
        override that is set becomes a variable. So does any that depends on one.
        """
        for name, numbers in given.items():
            self._check(name, numbers)
        floats = {name: [*map(repr, numbers)] for name, numbers in given.items()} | dict(codes)
        values = {self.places[k].code: built(self.declared[k], v) for k, v in floats.items()}
        statements = [f"{place} = {value};" for place, value in values.items()]

        text, edits, moving = self.module.text, list[_Edit](), {*values}
        for each in self.module.in_order:
            if each.kind not in ("uniform", "override", "private"):
                continue
            (first, last), at_name = span(each.whole), each.token.start_pos or 0
            # An override stays under another name, to give the variable its type.
            variable = f" var<private> {each.name} = {_OWN}{each.name};"
            used = [use for use in each.uses if use.children[0] in moving]
            if self._is_buffer(each):
                edits.append((first, at_name, "var<private> "))
            elif each.name in values:
                type = WGSL.typed(1, self.declared[each.name].type)
                edits.append((at_name, last, f"{_OWN}{each.name}: {type} = {type}(1);{variable}"))
            elif used and each.value:
                edits += [(start, start, _OWN) for start, _ in map(span, used)]
                if each.kind == "override":
                    edits += [(at_name, at_name, _OWN), (last, last, variable)]
                equals = each.node.children[3]
                statements.append(f"{each.name} {text[equals.start_pos : last]}")
                moving.add(each.name)
        return edited(text, edits), statements

    def _check(self, name: str, numbers: Sequence[float]) -> None:
        if name not in self.declared:
            known = f"only {', '.join(self.places)}" if self.places else "which is not an override"
            raise ArgumentError(f"--uniform cannot set {name!r}, {known}.")
        own = self.declared[name]
        if len(numbers) > own.size or (own.type != "float" and any(n % 1 for n in numbers)):
            spelt, type = ",".join(f"{n:g}" for n in numbers), WGSL.typed(own.size, own.type)
            raise ArgumentError(f"--uniform {name} is a {type}, so it cannot be {spelt}.")


def built(own: Declared, floats: Sequence[str]) -> str:
    """A value of that type. Components that are not given are zero."""
    parts = [f"{WGSL.typed(1, own.type)}({code})" for code in [*floats, *["0.0"] * 3][: own.size]]
    return parts[0] if own.size == 1 else f"{WGSL.typed(own.size, own.type)}({', '.join(parts)})"


def edited(text: str, edits: Iterable[_Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new, "\n" * text.count("\n", start, end)]
        done = end
    return "".join(pieces) + text[done:]
