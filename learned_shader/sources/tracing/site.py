"""A function in a shader's WGSL, and the programs in which something else takes its place."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ...gpu.templates import render
from ...sampling.source import Source
from ...signature.domains.traced import Place
from ...signature.varying import Declared
from ..fragment import Program
from ..function import PURE
from ..wgsl.costs import costs, loop_counts
from ..wgsl.function import DERIVATIVES
from ..wgsl.module import Declaration, Module
from ..wgsl.syntax import span
from ..wgsl.types import Types
from ..wgsl.uniforms import edited

_SOURCE = "learned_shader_source"
_USUAL_PASSES = 12  # of a loop
# Drawing a pixel again doubles the loops, and Mesa 22 is slow to compile over a dozen.
_MOST_LOOPS = 6


class Argument(NamedTuple):
    code: str  # its name in the WGSL
    type: Declared


@dataclass(frozen=True)
class Shader:
    """One pass, as all its functions share it."""

    programs: Sequence[Program]  # with those that come before it
    module: Module
    entry: str  # the function that `learned_shader_source` calls, once it has set the uniforms
    pixel: str  # the user's own that draws a pixel, if it could be called twice
    variables: Mapping[str, str]  # the user's names for its uniforms and globals

    @cached_property
    def types(self) -> Types:
        return Types(self.module)


@dataclass(frozen=True)
class Site:
    shader: Shader
    name: str
    code: str  # its name in the WGSL
    file: Path
    place: Place  # `redraws` says what could be, and not yet what should
    flaw: str = ""  # that only its own language shows

    @property
    def _declaration(self) -> Declaration:
        return self.shader.module.declarations[self.code]

    @cached_property
    def _reached(self) -> list[Declaration]:
        return self.shader.module.reached(self.code)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """Each name and type. The GLSL translator adds one to the user's."""
        *own, _ = self._declaration.node.children[2].children
        return [(str(each.children[1]), self.shader.module.spelt(each.children[2])) for each in own]

    @cached_property
    def result(self) -> Declared | None:
        own = self._declaration.node.children[2].children[-1]
        gives = own and self.shader.types.numbers(own.children[1])
        return gives if gives and gives.type == "float" else None

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """Its own, and then the numbers that it reads from uniforms and globals."""
        types, variables = self.shader.types, self.shader.variables
        nodes = zip(self.place.arguments, self._declaration.node.children[2].children, strict=False)
        found = {
            label: Argument(str(node.children[1]), type)
            for label, node in nodes
            if (type := types.numbers(node.children[2]))
        }
        for each in self._reached:
            if each.name in variables and (type := types.of_variable(each)):
                found.setdefault(variables[each.name], Argument(each.name, type))
        return found

    @cached_property
    def is_of_numbers(self) -> bool:
        own = self.place.arguments
        return bool(self.result) and all(name in self.arguments for name in own)

    @cached_property
    def problem(self) -> str:
        """Why it cannot be learned, if that is plain from its code."""
        if not self.is_of_numbers:
            return f"it has other types, or an `out` argument. {PURE[:-1]}"
        return self.flaw or next(self._problems(), "")

    def _problems(self) -> Iterator[str]:
        module, variables = self.shader.module, self.shader.variables
        written = {variable for each in self._reached for variable in module.written_by(each)}
        for each in self._reached:
            if each.kind == "private" and each.node in written:
                yield f"it changes `{variables.get(each.name, each.name)}`, outside itself"
            if variables.get(each.name) in self.place.arguments:
                yield f"`{variables[each.name]}` is both an argument and a global. Rename one"
            if any(node.rule == "discard" for node in each.nodes):
                yield "it discards its pixel"
        if _derives(self._reached):
            yield "it takes derivatives"
        if not self.arguments:
            yield "it takes no numbers"

    @cached_property
    def cost(self) -> float:
        return costs(self.shader.module, _USUAL_PASSES)[self._declaration]

    @cached_property
    def loops(self) -> int:
        """Its own, and then that of the whole pass, are what a compiler has to work through."""
        return loop_counts(self.shader.module)[self._declaration]

    def redraws(self, calls: float) -> str:
        """Some drivers run both sides of every branch, though each loop there only once. Then it
        costs less to guard a whole pixel than to guard each of its calls."""
        module, pixel = self.shader.module, self.shader.pixel
        if not (self.place.redraws and pixel):
            return ""
        whole, once = module.declarations[pixel], costs(module, 1)
        pays = calls * once[self._declaration] > once[whole]
        fits = loop_counts(module)[whole] <= _MOST_LOOPS
        return self.place.redraws if pays and fits and _can_repeat(module, whole) else ""

    def wrapped(self, template: str, stubs_entry: bool = False, **values: Any) -> Program:
        """The template defines the function and `learned_shader_source` anew, round their own."""
        module, program = self.shader.module, self.shader.programs[-1]
        names = {self.code: "learned_shader_original", _SOURCE: "learned_shader_inner"}
        edits = [
            (start := module.declarations[old].token.start_pos or 0, start + len(old), new)
            for old, new in names.items()
        ]
        if stubs_entry and (entry := module.declarations[self.shader.entry]) != self._declaration:
            # It returns at once, and so leaves the uniforms and the globals as they start.
            at = module.text.index("{", span(entry.node)[0]) + 1
            result = entry.node.children[2].children[-1]
            edits.append((at, at, f"if true {{ return{' vec4f()' if result else ''}; }}"))
        assert self.result
        own = render(
            f"sources/tracing/{template}.wgsl", site=self, outputs=self.result.size, **values
        )
        return replace(program, code=f"{edited(module.text, edits)}\n{own}")


@runtime_checkable
class HasSites(Protocol):
    def sites(self) -> list[Site]:
        """The user's functions that the picture calls."""

    def with_pass(self, number: int, program: Program) -> Source:
        """The same source, with another program for that pass."""


def _derives(declarations: Sequence[Declaration]) -> bool:
    """GLSL's `texture` does not count, because most images that it reads have one level."""
    own = (each for each in declarations if not each.name.startswith("glsl_sample"))
    return any(DERIVATIVES.intersection(each.words) for each in own)


def _can_repeat(module: Module, whole: Declaration) -> bool:
    """Whether a second call draws what the first did: no global builds on its last value."""
    reached = module.reached(whole.name)
    globals_ = {each.node for each in reached if each.kind == "private"}
    if any(module.written_by(each) & globals_ for each in reached if each is not whole):
        return False
    for node in whole.nodes:
        if node.rule == "unary" and node.children[0] == "&" and module.root(node) in globals_:
            return False
        if node.rule == "assignment" and (target := module.root(node.nodes[0])) in globals_:
            start, end = span(node)
            uses = (use for use in whole.uses if module.meanings.get(use) is target)
            if node.children[1] != "=" or sum(start <= span(use)[0] < end for use in uses) > 1:
                return False
    discards = any(node.rule == "discard" for each in reached for node in each.nodes)
    return not (discards or _derives(reached))
