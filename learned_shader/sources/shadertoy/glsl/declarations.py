"""Declarations of variables and structs, local and global."""

from __future__ import annotations

from collections.abc import Iterator

from .body import check_same, check_storable
from .errors import GlslError, at_line
from .expressions import Expressions
from .names import Function, Names
from .syntax import Node, line_of, parts
from .types import Type
from .values import Place, Value


class Declarations:
    """What initialises a variable goes into `function`."""

    def __init__(self, names: Names, function: Function) -> None:
        self._names = names
        self._function = function
        self._body = function.body
        self._expressions = Expressions(names, function)

    def type(self, node: Node, dimension: Node | None = None) -> Type:
        type = self._struct(node) if node.data == "struct" else self._expressions.named_type(node)
        if type is None:
            subject = f"`{parts(node)[0]}`" if node.data == "name" else "this"
            raise GlslError(
                f"{subject} is not a type. Look for a missing semicolon or operator", line_of(node)
            )
        return self._dimensioned(type, dimension)

    def declare(self, node: Node, is_global: bool) -> None:
        qualifiers = qualifiers_of(parts(node)[0])
        allowed = {"const", "uniform"} if is_global else {"const"}
        if unexpected := qualifiers - allowed:
            raise GlslError(f"a variable here cannot be `{min(unexpected)}`")
        for key, name, type, initial in self._declarators(node):
            if "uniform" in qualifiers:
                variable = self._uniform(name, type, initial)
            elif "const" not in qualifiers and key not in self._names.constants:
                variable = self._variable(name, type, initial, is_global)
                if initial and initial.table:
                    owner = None if is_global else self._function
                    self._names.table_variables[key] = owner, variable.code
            elif initial is None:
                raise GlslError(f"the constant `{name}` needs a value")
            elif initial.known is None and not initial.table:
                code = self._variable(name, type, initial, is_global).code
                variable = Value(type, code, members=initial.members, bits=initial.bits)
            else:
                variable = initial
            self._names.declare(name, variable)

    def _declarators(self, node: Node) -> Iterator[tuple[int, str, Type, Value | None]]:
        _, type_node, *declarators = parts(node)
        common = self.type(type_node)
        for declarator in declarators:
            name, dimension, initializer = parts(declarator)
            with at_line(line_of(declarator)):
                type = self._dimensioned(common, dimension)
                initial = initializer and self._expressions.value(initializer)
                if initial and type.kind == initial.type.kind == "array" and not type.size:
                    type = type.resized(initial.type.size)
                check_storable(type)
                if initial:
                    check_same(type, initial.type)
            yield id(declarator), str(name), type, initial

    def _dimensioned(self, type: Type, dimension: Node | None) -> Type:
        return type if dimension is None else self._expressions.array(type, parts(dimension)[0])

    def _variable(self, name: str, type: Type, initial: Value | None, is_global: bool) -> Value:
        if not is_global:
            return self._body.variable(type, initial, name)
        return self._global(f"g{self._names.serial()}_{name}", type, initial)

    def _global(self, code: str, type: Type, initial: Value | None) -> Value:
        self._names.declarations.append((f"var<private> {code}: {type.wgsl};", self._body.line))
        if initial:
            self._body.write(f"{code} = {initial.code};")
        return Value(type, code, Place(code))

    def _uniform(self, name: str, type: Type, initial: Value | None) -> Value:
        """Shaders written to run elsewhere too often declare the site's own uniforms again."""
        uniforms = self._names.uniforms
        if name not in uniforms:
            uniforms[name] = Value(type, self._global(f"uniform_{name}", type, initial).code)
        if uniforms[name].type != type:
            raise GlslError(f"`{name}` is already a uniform, of the type {uniforms[name].type}")
        return uniforms[name]

    def _struct(self, node: Node) -> Type:
        name, *fields = parts(node)
        members: dict[str, Type] = {}
        for field in fields:
            for _, label, type, initial in self._declarators(field):
                if initial or label in members:
                    problem = "cannot have a value" if initial else "is already declared"
                    raise GlslError(f"the field `{label}` {problem}", line_of(field))
                members[label] = type
        if not members:
            raise GlslError("a struct needs a field")
        struct = Type(
            "struct",
            members=tuple(members.items()),
            name=str(name or "struct"),
            serial=self._names.serial(),
        )
        check_storable(struct)
        listed = ", ".join(f"m_{label}: {type.wgsl}" for label, type in members.items())
        self._names.declarations.append((f"struct {struct.wgsl} {{ {listed} }}", line_of(node)))
        if name:
            self._names.declare(name, struct)
        return struct


def qualifiers_of(node: Node | None) -> set[str]:
    """Without precisions: everything is computed in 32 bits."""
    return set(map(str, parts(node) if node else ())) - {"highp", "mediump", "lowp"}
