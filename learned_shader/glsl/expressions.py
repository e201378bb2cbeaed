"""Expressions. WGSL has no side effects in them, so those become statements that run first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import product

from . import access, operators
from .body import check_same
from .builtins import built_in_overloads, call_built_in
from .constructors import construct, implicitly
from .conversions import beside, closest
from .errors import GlslError, NotFlatError, UnusableError, at_line
from .names import Function, Names
from .syntax import Node, line_of, parts
from .types import BOOL, CUBE, INT, NUMBERS, SAMPLER, VOID, VOLUME, Type, array_of
from .values import Value, constant, number

_OTHER_SAMPLERS = re.compile(r"[iu]?sampler(Cube|[123]D|Buffer)\w*")
_NOTHING = Value(VOID, "")


class Expressions:
    def __init__(self, names: Names, function: Function) -> None:
        self._names = names
        self._function = function
        self._body = function.body

    def value(self, node: Node) -> Value:
        self._body.line = line_of(node)
        with at_line(line_of(node)):
            result: Value = getattr(self, f"_{node.data}")(*parts(node))
        return result

    def typed(self, node: Node, type: Type) -> Value:
        value = self.value(node)
        with at_line(line_of(node)):
            return implicitly(self._body, type, value)

    def initial(self, node: Node, type: Type) -> Value:
        """A variable's first value, which may be a list in braces."""
        if node.data != "braces":
            return self.value(node)
        items = parts(node)
        members = [member for _, member in type.members] if type.kind == "struct" else None
        wanted = members or [type.element] * (type.length or len(items))
        if len(wanted) != len(items) or type.is_scalar:
            raise GlslError(f"{type} cannot be made from {len(items)} values in braces")
        with at_line(line_of(node)):
            values = map(self.initial, items, wanted)
            pieces = list(map(partial(implicitly, self._body), wanted, values))
            return construct(self._body, type, pieces)

    def whole_number(self, node: Node, role: str) -> int:
        integer = self.value(node).integer
        if integer is None:
            raise GlslError(f"{role} must be a constant whole number")
        return integer

    def named_type(self, node: Node) -> Type | None:
        """None unless `node` is a type."""
        match node.data, parts(node):
            case "name", [name]:
                meaning = self._names.find(name)
                if meaning is None and _OTHER_SAMPLERS.fullmatch(name):
                    raise UnusableError(f"{name} is not supported")
                return meaning if isinstance(meaning, Type) else None
            case "index", [inner, length] if element := self.named_type(inner):
                return self.array(element, length)
        return None

    def array(self, element: Type, length: Node | None) -> Type:
        if element.kind in ("array", "void"):
            raise GlslError(f"there are no arrays of {element}")
        size = 0 if length is None else self.whole_number(length, "an array's size")
        if length is not None and size < 1:
            raise GlslError("an array's size must be above 0")
        return array_of(element, size)

    def _number(self, text: str) -> Value:
        return number(text)

    def _name(self, name: str) -> Value:
        meaning = self._names.resolve(name, self._body.line)
        if meaning is None and (refusal := self._names.environment.refusal(name)):
            raise UnusableError(refusal)
        if not isinstance(meaning, Value):
            raise GlslError(f"`{name}` is {'a type, not a value' if meaning else 'not declared'}")
        if meaning.type.kind == "interface":
            raise GlslError(f"`{name}` is a block, so only its fields can be read")
        if meaning is self._names.uniforms.get(name):
            self._function.reads.setdefault(str(name), self._body.line)
        return meaning

    def _field(self, whole: Node, name: str) -> Value:
        block = self._names.find(parts(whole)[0]) if whole.data == "name" else None
        if isinstance(block, Value) and block.type.kind == "interface":
            if name not in dict(block.type.members):
                raise GlslError(f"{block.type} has no `.{name}`")
            self._function.reads.setdefault(str(name), self._body.line)
            return self._names.uniforms[name]
        return access.field(self.value(whole), name)

    def _index(self, whole: Node, position: Node | None) -> Value:
        if position is None:
            raise GlslError("the index is missing")
        return access.index(self._body, self.value(whole), self.value(position))

    def _unary(self, symbol: str, operand: Node) -> Value:
        value = self.value(operand)
        if symbol in ("++", "--"):
            return self._body.assign(value, self._stepped(value, symbol))
        return operators.unary(self._body, symbol, value)

    def _step(self, operand: Node, symbol: str) -> Value:
        target = self.value(operand)
        before = self._body.snapshot(target)
        self._body.assign(target, self._stepped(before, symbol))
        return before

    def _stepped(self, value: Value, symbol: str) -> Value:
        if value.type.kind not in NUMBERS:
            raise GlslError(f"`{symbol}` does not apply to {value.type}")
        return operators.binary(self._body, symbol[0], value, constant(Type(value.type.kind), 1))

    def _assignment(self, left: Node, symbol: str, right: Node) -> Value:
        target, value = self.value(left), self.value(right)
        if symbol != "=":
            value = operators.binary(self._body, symbol[:-1], target, value)
        return self._body.assign(target, implicitly(self._body, target.type, value))

    def _binary(self, left: Node, symbol: str, right: Node) -> Value:
        # Not by recursion: a sum of thousands of terms leans to the left.
        chain = [(symbol, right)]
        while left.data == "binary":
            left, symbol, right = parts(left)
            chain.append((symbol, right))
        value = self.value(left)
        for symbol, right in reversed(chain):
            with at_line(line_of(right)):
                if symbol == ",":
                    value = self.value(right)
                elif symbol in ("&&", "||"):
                    value = self._short_circuit(value, symbol, right)
                else:
                    value = operators.binary(self._body, symbol, value, self.value(right))
        return value

    def _short_circuit(self, left: Value, symbol: str, right: Node) -> Value:
        body = self._body
        check_same(BOOL, left.type)
        with body.set_aside() as effects:
            value = self.value(right)
        if not effects:
            return operators.binary(body, symbol, left, value)
        result = body.variable(BOOL, left)
        with body.block(f"if !{result.code}" if symbol == "||" else f"if {result.code}"):
            body.statements += effects
            body.assign(result, value)
        return Value(BOOL, result.code)

    def _conditional(self, test: Node, first: Node, second: Node) -> Value:
        body = self._body
        condition = self.typed(test, BOOL)
        with body.set_aside() as effects_if_so:
            if_so = self.value(first)
        with body.set_aside() as effects_if_not:
            if_not = self.value(second)
            if_not = implicitly(body, type := beside(if_so.type, if_not.type), if_not)
        with body.set_aside() as converting:
            if_so = implicitly(body, type, if_so)
        effects_if_so += converting
        if not (effects_if_so or effects_if_not) and (type.is_scalar or type.is_vector):
            if condition.known is not None:
                chosen = if_so if condition.known[0] else if_not
                return Value(type, chosen.code, literal=chosen.literal, known=chosen.known)
            condition = body.at_run_time(condition)
            return body.computed(type, f"select({if_not.code}, {if_so.code}, {condition.code})")

        result = _NOTHING if type == VOID else body.variable(type)
        for opening, effects, value in (
            (f"if {condition.code}", effects_if_so, if_so),
            ("else", effects_if_not, if_not),
        ):
            with body.block(opening):
                body.statements += effects
                if type != VOID:
                    body.assign(result, value)
        return Value(type, result.code)

    def _call(self, callee: Node, *nodes: Node) -> Value:
        if callee.data == "field" and parts(callee)[1] == "length" and not nodes:
            type = self.value(parts(callee)[0]).type
            if type.kind != "array" and not (type.is_vector or type.is_matrix):
                raise GlslError(f"{type} has no `.length()`")
            return constant(INT, type.length)
        arguments = [self.value(node) for node in nodes]
        if made := self.named_type(callee):
            return construct(self._body, made, arguments)
        if callee.data != "name":
            raise GlslError("this is not a function. Look for a missing operator")

        name, types = parts(callee)[0], tuple(argument.type for argument in arguments)
        own, built_in = self._names.functions.get(name, {}), built_in_overloads(name)
        chosen = types if types in own or types in built_in else closest(types, [*own, *built_in])
        if chosen is None:
            raise self._no_overload(name, arguments, [*own, *built_in])
        arguments = list(map(partial(implicitly, self._body), chosen, arguments))
        if chosen not in own:
            return call_built_in(self._body, name, arguments)
        self._function.calls.setdefault(own[chosen], line_of(callee))
        return self._call_function(own[chosen], arguments)

    def _no_overload(
        self, name: str, arguments: Sequence[Value], overloads: Sequence[tuple[Type, ...]]
    ) -> GlslError:
        if name in self._names.unusable:
            return self._names.unusable[name]
        if not overloads and (refusal := self._names.environment.refusal(name)):
            return UnusableError(refusal)
        if not overloads:
            return GlslError(f"there is no function `{name}`")
        types = [argument.type for argument in arguments]
        message = f"no function `{name}` takes ({', '.join(map(str, types))})"
        for (at, argument), other in product(enumerate(arguments), (CUBE, VOLUME)):
            if types[at] == SAMPLER and closest([*types[:at], other, *types[at + 1 :]], overloads):
                problem = f"{message}: it wants a cube map or a volume, and this is a flat image"
                return NotFlatError(problem, argument.code)
        return GlslError(message)

    def _call_function(self, function: Function, arguments: Sequence[Value]) -> Value:
        """Results are copied out of whole variables, the only pointers that every driver takes."""
        body, codes, outputs = self._body, [], []
        for argument, direction in zip(arguments, function.directions, strict=True):
            if direction == "in":
                codes.append(argument.code)
            else:
                # Also for `out`: some browsers pass its value in, and shaders have come to read it.
                copy = body.variable(argument.type, argument)
                codes.append("&" + copy.code)
                outputs.append((argument, copy))
        if body.is_uneven:
            self._function.uneven_calls.add(function)
        call = f"{function.wgsl}({', '.join([*codes, body.uneven])})"
        if function.result == VOID:
            body.write(call + ";")
            result = _NOTHING
        else:
            result = body.snapshot(Value(function.result, call))
        for argument, copy in outputs:
            body.assign(argument, copy)
        return result
