"""The WGSL statements of one function, as they are being written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .errors import GlslError
from .types import Type
from .values import Place, Value

# Longer expressions get a name, because wgpu's parser limits how deeply they nest.
_LONGEST_EXPRESSION = 200
_LARGEST_TYPE = 2**16  # scalars

# Each with the GLSL line that it comes from.
Statements = list[tuple[str, int]]


class Body:
    def __init__(self) -> None:
        self.line = 0
        # All variables are declared first, so that no rearranging can take one out of scope.
        self.variables: Statements = []
        self.statements: Statements = []
        self.inside: list[str] = []  # the loops and switches round what is being written
        self._names = 0

    def write(self, statement: str) -> None:
        self.statements.append((statement, self.line))

    @contextmanager
    def block(self, opening: str = "") -> Iterator[None]:
        self.write(opening + " {")
        yield
        self.write("}")

    @contextmanager
    def set_aside(self) -> Iterator[Statements]:
        """Collects what is written, for the caller to put somewhere else."""
        outer, self.statements = self.statements, []
        try:
            yield self.statements
        finally:
            self.statements = outer

    def fresh_name(self, label: str = "") -> str:
        self._names += 1
        return f"v{self._names}_{label}"

    def variable(self, type: Type, initial: Value | None = None, label: str = "") -> Value:
        """It starts again each time this point is reached: from zero, as in WebGL, by default."""
        check_storable(type)
        name = self.fresh_name(label)
        self.variables.append((f"var {name}: {type.wgsl};", self.line))
        self.write(f"{name} = {initial.code if initial else type.wgsl + '()'};")
        return Value(type, name, Place(name))

    def snapshot(self, value: Value) -> Value:
        """The value as it is now, cheap to mention several times."""
        if value.known is not None:
            return value
        name = self.fresh_name()
        self.write(f"let {name} = {value.code};")
        return replace(value, code=name, place=None)

    def reusable(self, value: Value) -> Value:
        return value if value.code.isidentifier() else self.snapshot(value)

    def at_run_time(self, value: Value) -> Value:
        """Keeps a literal from WGSL's compile-time evaluation. The driver still folds it."""
        if not value.literal:
            return value
        return Value(value.type, self.variable(value.type, value).code)

    def computed(self, type: Type, code: str, literal: bool = False) -> Value:
        value = Value(type, code, literal=literal)
        return self.snapshot(value) if len(code) > _LONGEST_EXPRESSION else value

    def assign(self, target: Value, value: Value) -> Value:
        """Returns what was assigned."""
        place = target.place
        if place is None:
            raise GlslError("this cannot be assigned to: it is constant, or not a variable")
        check_same(target.type, value.type)
        value = self.snapshot(value)
        if not place.components:
            self.write(f"{place.reference} = {value.code};")
        for to, source in zip(place.components, "xyzw", strict=False):
            self.write(f"{place.reference}.{to} = {value.code}.{source};")
        return value


def check_same(wanted: Type, given: Type) -> None:
    if wanted != given:
        raise GlslError(f"expected {wanted}, but this is {given}{hint(wanted, given)}")


def check_storable(type: Type) -> None:
    if type.kind == "void":
        raise GlslError("a variable cannot be void")
    if type.scalars == 0:
        raise GlslError("the array needs a size")
    if type.scalars > _LARGEST_TYPE:
        raise GlslError(f"{type} holds over {_LARGEST_TYPE:,} numbers, too many for one pixel")


def hint(*types: Type) -> str:
    mixed = {"int", "float"} <= {type.kind for type in types}
    return ". GLSL ES never turns an int into a float: write 1.0 for 1, or float(n)" * mixed
