"""What a module's entry points take and give, and the same module with them as plain functions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...glsl.errors import GlslError
from ..wgsl.module import Declaration, Module
from ..wgsl.syntax import Node, span, walk
from ..wgsl.uniforms import edited

_STAGING = (
    "vertex",
    "fragment",
    "builtin",
    "location",
    "interpolate",
    "invariant",
    "group",
    "binding",
)
_ATTRIBUTE = re.compile(r"@\s*\w+(\s*\([^()]*\))?")


class Port(NamedTuple):
    """One input or output of an entry point."""

    path: str  # from the variable that holds the argument or the result
    name: str
    type: str
    builtin: str | None
    location: str | None
    is_flat: bool
    line: int


class Entry(NamedTuple):
    name: str
    arguments: list[tuple[str, list[Port]]]  # the type of each, and its ports
    results: list[Port]


def attributes_of(module: Module, node: Node) -> dict[str, str]:
    """Of the first of its children, with their first arguments."""
    found = {}
    for each in node.children[0].children:
        arguments = [part for inner in each.nodes for part in inner.nodes]
        found[str(each.children[1])] = module.spelt(arguments[0]) if arguments else ""
    return found


def entry(module: Module, stage: str) -> Entry | None:
    functions = (each for each in module.declarations.values() if each.kind == "fn")
    found = [each for each in functions if stage in attributes_of(module, each.node)]
    if found[1:]:
        raise GlslError(
            f"`{found[0].name}` and `{found[1].name}` are both @{stage}. Take that off all but one",
            module.line_of(found[1]),
        )
    return _entry(module, found[0]) if found else None


def _entry(module: Module, function: Declaration) -> Entry:
    signature = function.node.children[2]
    arguments = [
        (type_text(module, each.children[-1]), list(_ports(module, each, "")))
        for each in signature.nodes
        if each.rule == "parameter"
    ]
    results = (each for each in signature.nodes if each.rule == "result")
    return Entry(
        function.name, arguments, [p for each in results for p in _ports(module, each, "")]
    )


def _ports(module: Module, node: Node, path: str) -> Iterator[Port]:
    type, own = node.children[-1], attributes_of(module, node)
    struct = module.meanings.get(type)
    if struct and struct.rule == "struct" and not path:
        for member in struct.children[2:]:
            yield from _ports(module, member, f".{member.children[1]}")
        return
    name = str(node.children[1]) if node.rule != "result" else ""
    line = 1 + module.text.count("\n", 0, span(type)[0])
    is_flat = own.get("interpolate") == "flat"
    yield Port(
        path, name, type_text(module, type), own.get("builtin"), own.get("location"), is_flat, line
    )


def type_text(module: Module, type: Node) -> str:
    """The grammar keeps no bracket but a template's, so this is whole."""
    return re.sub(r"\s", "", module.spelt(type))


def fields_read(module: Module) -> set[str]:
    nodes = (node for each in module.declarations.values() for node in each.nodes)
    return {str(node.children[1]) for node in nodes if node.rule == "field"}


def unbound(module: Module, bindings: Mapping[str, int]) -> str:
    """With no stage's attributes, and with those variables at those bindings of group 0."""
    text, edits = module.text, []
    for each in module.declarations.values():
        for node in (
            walk(each.whole) if each.kind in ("fn", "struct") or each.name in bindings else ()
        ):
            if node.rule == "attribute" and node.children[1] in _STAGING:
                start = node.children[0].start_pos
                match = _ATTRIBUTE.match(text, start)
                assert match
                own = {"group": "@group(0)", "binding": f"@binding({bindings.get(each.name)})"}
                edits.append((start, match.end(), own.get(node.children[1], "")))
    return edited(text, edits)
