"""A whole shader: its functions and globals, and the WGSL for what its entry point needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .access import element
from .body import Body, check_storable
from .declarations import Declarations, qualifiers_of
from .errors import GlslError, UnusableError, at_line
from .expressions import Expressions
from .names import Environment, Function, Names
from .statements import Statements
from .syntax import Node, line_of, parse, parts
from .tokens import Token, lines_of
from .types import VOID, Type
from .values import Place, Value


@dataclass(frozen=True)
class Translation:
    """Call `glsl_globals` after setting `glsl_zero` and each `uniform_NAME`, and then `entry`.

    Give both an argument of `false`, for `Body.uneven`. The code needs `glsl.wgsl`.
    """

    code: str
    entry: str
    color: str  # WGSL for what the entry point has written
    origins: list[int]  # for each line of the code, the GLSL line that it comes from
    uniforms: Mapping[str, Type]
    varyings: Collection[str]  # those of them that come from a vertex shader
    initialised: Collection[str]  # those that `glsl_globals` sets
    defaults: Mapping[str, Sequence[float]]  # of those that are declared with a constant
    reads: Mapping[str, int]  # those that the entry point can reach, and where
    tables: NDArray[np.uint32] | None  # the image that `glsl_table` reads
    has_uneven_derivatives: bool
    discards: bool
    reached: Sequence[Function]  # by the entry point, which is last
    defined: Sequence[Function]  # all of the shader's own


def translate(tokens: Iterable[Token], environment: Environment) -> Translation:
    provided = (token._replace(line=0) for line in lines_of(environment.code) for token in line)
    units = parse(provided), parse(tokens)
    module = _Module(*units, environment)
    # People leave `const` off their tables, and only the whole shader shows that they never change.
    if constants := module.unchanged_tables():
        module = _Module(*units, environment, constants)
    main = module.main
    functions = _reachable([module.globals, main])
    lines = [*module.names.declarations]
    reads: dict[str, int] = {}
    for function in functions:
        lines += _definition(function)
        reads = function.reads | reads
    readers, tables = module.names.shared.tables.used_by("\n".join(text for text, _ in lines))
    lines += readers
    return Translation(
        code="\n".join(text for text, _ in lines),
        entry=main.wgsl,
        color=_color(module.names.outputs, functions),
        origins=[line for _, line in lines],
        uniforms={name: value.type for name, value in module.names.uniforms.items()},
        varyings=module.names.varyings,
        initialised=module.names.initialised,
        defaults=module.names.defaults,
        reads=reads,
        tables=tables,
        has_uneven_derivatives=_has_uneven_derivatives(functions),
        discards=any(function.body.discards for function in functions),
        reached=_reachable([main]),
        defined=module.defined(),
    )


def constant_number(code: str) -> float:
    """The value of an expression that names nothing but built-in functions."""
    names = Names(Environment("", "", {}, ()))
    node = parse((token for line in lines_of(code) for token in line), "expression")
    value = Expressions(names, Function("", "", Body(names.shared))).value(node)
    if value.known is None or not value.type.is_scalar:
        raise GlslError("it is not a constant number")
    return float(value.known[0])


class _Module:
    def __init__(
        self, provided: Node, unit: Node, environment: Environment, constants: Collection[int] = ()
    ) -> None:
        self.names = Names(environment, constants)
        self.globals = Function("", "glsl_globals", Body(self.names.shared), defined=True)
        self._declarations = Declarations(self.names, self.globals)
        self._provided: set[Function] = set()
        self._add(provided)
        overloads = self.names.functions.values()
        self._provided = {each for some in overloads for each in some.values() if each.defined}
        self.main = self.names.functions[environment.entry][()]
        with self.names.scope():
            self._add(unit)

    def defined(self) -> list[Function]:
        every = (each for overloads in self.names.functions.values() for each in overloads.values())
        return [each for each in every if each.defined and each not in self._provided]

    def unchanged_tables(self) -> set[int]:
        overloads = self.names.functions.values()
        functions = [self.globals, *(function for some in overloads for function in some.values())]
        anywhere = set[str]().union(*(function.body.assigned for function in functions))
        return {
            key
            for key, (owner, code) in self.names.table_variables.items()
            if code not in (owner.body.assigned if owner else anywhere)
        }

    def _add(self, unit: Node) -> None:
        for node in parts(unit):
            with at_line(line_of(node)):
                if node.data == "declaration":
                    self._declarations.declare(node, is_global=True)
                elif node.data == "interface":
                    self._declarations.declare_interface(node)
                elif node.data != "precision":
                    self._function(*parts(node))

    def _function(self, signature: Node, block: Node | None = None) -> None:
        _, result, name, *parameters = parts(signature)
        try:
            typed = [(node, self._declarations.type(*parts(node)[1::2])) for node in parameters]
        except UnusableError as error:
            error.line = line_of(signature)
            self.names.unusable[name] = error
            return
        if [type for _, type in typed] == [VOID]:
            typed = []
        types = tuple(type for _, type in typed)
        qualifiers = [qualifiers_of(parts(node)[0]) for node, _ in typed]
        directions = tuple(max(given & {"out", "inout"}, default="in") for given in qualifiers)
        declared = Function(
            str(name),
            f"f{self.names.serial()}_{name}",
            Body(self.names.shared),
            self._declarations.type(result),
            types,
            directions,
        )
        for type in types if declared.result == VOID else (*types, declared.result):
            check_storable(type)
        overloads = self.names.functions.setdefault(name, {})
        if overloads.get(types) in self._provided:
            del overloads[types]
        function = overloads.setdefault(types, declared)
        if (function.result, function.directions) != (declared.result, directions):
            raise GlslError(f"this must match the earlier `{_signature(function)}`")
        if block:
            self._define(function, [node for node, _ in typed], block)

    def _define(self, function: Function, parameters: list[Node], block: Node) -> None:
        if function.defined:
            raise GlslError(f"`{function.name}` is already defined")
        function.defined = True
        function.line = function.body.line = line_of(block)
        function.labels = tuple(
            str(parts(n)[2] or f"argument{at}") for at, n in enumerate(parameters)
        )
        with self.names.scope():
            for at, (node, type) in enumerate(zip(parameters, function.parameters, strict=True)):
                qualifiers, _, name, _ = parts(node)
                if function.directions[at] != "in":
                    variable = Value(type, f"(*p{at})", Place(f"(*p{at})"))
                elif "const" in qualifiers_of(qualifiers):
                    variable = Value(type, f"p{at}")
                else:
                    variable = function.body.variable(type, Value(type, f"p{at}"), name or "")
                if name:
                    self.names.declare(name, variable)
            try:
                Statements(self.names, function).write(block)
            except UnusableError as error:
                function.unusable = error


def _signature(function: Function) -> str:
    parameters = ", ".join(map("{} {}".format, function.directions, function.parameters))
    return f"{function.result} {function.name}({parameters})"


def _color(outputs: list[Value], functions: list[Function]) -> str:
    """The first output that is written to, as four floats."""
    assigned = set[str]().union(*(function.body.assigned for function in functions))
    for output in outputs:
        first = element(output, 0) if output.type.kind == "array" else output
        if output.code in assigned and first.type.kind == "float" and not first.type.is_matrix:
            return f"vec4f({', '.join([first.code, *['0', '0', '0', '1'][first.type.size :]])})"
    raise GlslError("`main` writes no colour to gl_FragColor, or to an `out vec4` of its own")


def _reachable(roots: list[Function]) -> list[Function]:
    found: dict[Function, None] = {}

    def visit(function: Function, callers: tuple[Function, ...]) -> None:
        if function.unusable:
            raise function.unusable
        for callee, line in function.calls.items():
            if callee in (*callers, function):
                raise GlslError(f"`{callee.name}` calls itself, which GLSL does not allow", line)
            if not callee.defined and not line:
                raise GlslError(f"there is no function `{_signature(callee)}`")
            if not callee.defined:
                raise GlslError(f"`{callee.name}` is declared but never defined", line)
            if callee not in found:
                with at_line(line):
                    visit(callee, (*callers, function))
        found[function] = None

    for root in roots:
        visit(root, ())
    return list(found)


def _has_uneven_derivatives(callees_first: list[Function]) -> bool:
    takers: set[Function] = set()
    for function in callees_first:
        if function.body.derivatives or takers & function.calls.keys():
            takers.add(function)
    return any(True in each.body.derivatives or takers & each.uneven_calls for each in takers)


def _definition(function: Function) -> Iterator[tuple[str, int]]:
    body, result = function.body, function.result
    parameters = "".join(
        f"p{at}: {type.wgsl}, " if direction == "in" else f"p{at}: ptr<function, {type.wgsl}>, "
        for at, (type, direction) in enumerate(
            zip(function.parameters, function.directions, strict=True)
        )
    )
    returns = "" if result == VOID else f" -> {result.wgsl}"
    first_line = body.statements[0][1] if body.statements else body.line
    yield f"fn {function.wgsl}({parameters}uneven: bool){returns} {{", first_line
    yield from body.variables
    yield from body.statements
    # GLSL lets a function run off its end.
    yield ("}" if result == VOID else f"return {result.wgsl}(); }}"), body.line
