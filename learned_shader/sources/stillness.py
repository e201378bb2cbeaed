"""Tells from a source's code whether its picture can depend on the parameter.

Comparing frames could not: a flash may fall between any two of them. The answer errs only towards
"it can". The order of statements is ignored, so a variable stands for all that it is ever given.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from .wgsl_statements import Group, Parts, grouped, is_group, names, split, statements

_ENTRY = "learned_shader_source"
# A variable is its function and its name. Globals have no function.
_Variable = tuple[str, str]
_RESULT = "return"  # stands for a function's
_BRANCHES = "", "if"  # stands for every condition, since any may change the picture
_POINTED_AT = "", "*"  # and this for all that is written through pointers
_OPAQUE: Parts = ["?"]  # a value that nothing is known of

_ASSIGNING = {"=", "++", "--", "<<=", ">>=", *(f"{operator}=" for operator in "+-*/%&|^")}
# Where an expression is split, from the outside in. What is left are products.
_LISTING = {",", "||"}
_COMPARING = {"<", ">", "<=", ">=", "==", "!=", "<<", ">>", "|", "^", "&"}
_ADDING = {"+", "-"}
_BRANCHING = ("if", "else", "while", "switch", "break")
_ZERO = re.compile(r"false|glsl_zero|(0+\.?0*|\.0+)([eE][-+]?\d+)?[fhiu]?")
_CONVERSION = re.compile(r"[fiu]32|bool|vec[234][fiu]?")


def ignores_parameter(code: str) -> bool:
    """`code` is that of a `Program`, and compiles."""
    try:
        return not _Flow(grouped(code)).reaches_picture()
    except RecursionError:
        return False


class _Flow:
    def __init__(self, module: Parts) -> None:
        self._parameters: dict[str, list[str]] = {}
        self._bodies: dict[str, Parts] = {}
        self._globals: set[str] = set()
        # What each variable is given, with the function where that happens.
        self._values: dict[_Variable, list[tuple[str, Parts]]] = defaultdict(list)
        # Parameters and `let`s. One that is assigned to must be a pointer.
        self._fixed: set[_Variable] = set()
        self._zeros: dict[_Variable, bool] = {}
        self._sources: dict[_Variable, set[_Variable]] = defaultdict(set)
        self._called = [_ENTRY]
        for head, block in statements(module):
            match head:
                case ["fn", str(name), Group(_, listed), *_]:
                    labels = (listed[at - 1] for at, part in enumerate(listed) if part == ":")
                    self._parameters[name], self._bodies[name] = [*map(str, labels)], block or []
                case ["const" | "override" | "var", str(name), *_]:
                    self._globals.add(name)
        for function, parameters in self._parameters.items():
            for name in parameters:
                self._fixed.add((function, name))
                self._values[self._variable(function, name)].append((function, _OPAQUE))
            self._note_values(function, self._bodies[function])
        for head, block in statements(module):
            if block is None:
                self._note_values("", [*head, ";"])
                self._follow_statement("", head)

    def reaches_picture(self) -> bool:
        for function in self._called:
            self._follow(function, self._bodies[function])
        found, waiting = set[_Variable](), [(_ENTRY, _RESULT), _BRANCHES]
        while waiting:
            found.add(variable := waiting.pop())
            waiting += self._sources[variable] - found
        return self._variable(_ENTRY, self._parameters[_ENTRY][2]) in found

    def _variable(self, function: str, name: str) -> _Variable:
        """A local one that hides a global is taken to be the same."""
        return ("" if name in self._globals else function), name

    def _note_values(self, function: str, block: Parts) -> None:
        for head, inner in statements(block):
            for simple in _clauses(head):
                target, operator, value = _assignment(simple)
                if target:
                    own = value if operator == "=" else _OPAQUE
                    self._values[self._variable(function, target)].append((function, own))
                for name in _addressed(simple):
                    self._values[self._variable(function, name)].append((function, _OPAQUE))
                    self._sources[self._variable(function, name)].add(_POINTED_AT)
                if simple and simple[0] == "let":
                    self._fixed.add((function, target))
            self._note_values(function, inner or [])

    def _follow(self, function: str, block: Parts) -> None:
        """Leaves out what a constant condition switches off."""
        is_settled = False  # an earlier branch of this `if` is always taken
        for head, inner in statements(block):
            is_settled &= head[:1] == ["else"]
            condition = head[head.index("if") + 1 :] if "if" in head else None
            if is_settled:
                continue
            is_settled = condition == ["true"]
            for simple in _clauses(head):
                self._follow_statement(function, simple)
            if not (condition and self._is_zero(function, condition)):
                self._follow(function, inner or [])

    def _follow_statement(self, function: str, head: Parts) -> None:
        target, _, _ = _assignment(head)
        reads = set(self._reads(function, head))
        if head and head[0] == "return":
            self._sources[function, _RESULT] |= reads
        elif head and head[0] in _BRANCHING:
            self._sources[_BRANCHES] |= reads
        elif target:
            self._sources[self._variable(function, target)] |= reads
            if head[0] not in ("let", "var", "const") and (function, target) in self._fixed:
                self._sources[_POINTED_AT] |= reads

    def _reads(self, function: str, expression: Parts) -> Iterator[_Variable]:
        for piece in split(expression, {*_LISTING, *_ASSIGNING, *_BRANCHING, "return"}):
            is_zero = self._is_zero(function, piece)
            for term in split(piece, {"&&", *_COMPARING, *_ADDING}):
                # A call in a term that comes to nothing may still have effects.
                reads = list(self._term_reads(function, term))
                yield from () if is_zero or self._is_zero(function, term) else reads

    def _term_reads(self, function: str, term: Parts) -> Iterator[_Variable]:
        for before, part in zip(["", *term], term, strict=False):
            if isinstance(part, str):
                yield from [self._variable(function, part)] if part.isidentifier() else ()
            elif isinstance(before, str) and before in self._bodies and is_group(part, "("):
                self._call(function, before, part.parts)
                yield before, _RESULT
            else:
                yield from self._reads(function, part.parts)

    def _call(self, caller: str, callee: str, arguments: Parts) -> None:
        if callee not in self._called:
            self._called.append(callee)
        parameters, given = self._parameters[callee], split(arguments, [","])
        given = given if len(given) == len(parameters) else [arguments] * len(parameters)
        for name, argument in zip(parameters, given, strict=True):
            self._sources[self._variable(callee, name)] |= set(self._reads(caller, argument))

    def _is_zero(self, function: str, expression: Parts) -> bool:
        """Or false. Whatever is multiplied by it is taken to be finite."""
        operators = {part for part in expression if isinstance(part, str)}
        for separators, combined in ((_LISTING, all), ({"&&"}, any)):
            if operators & separators:
                return combined(self._is_zero(function, e) for e in split(expression, separators))
        return not operators & _COMPARING and all(
            any(self._is_zero_factor(function, factor) for factor in split(term, ["*"]))
            for term in split(expression, _ADDING)
        )

    def _is_zero_factor(self, function: str, factor: Parts) -> bool:
        match next(iter(split(factor, ["/", "%"])), None):
            case [Group("(", inner)]:
                return self._is_zero(function, inner)
            case [str(name), Group("(", inner)]:
                is_conversion = _CONVERSION.fullmatch(name) and name not in self._bodies
                return bool(is_conversion) and self._is_zero(function, inner)
            case [str(word)]:
                return bool(_ZERO.fullmatch(word)) or self._is_always_zero(function, word)
        return False

    def _is_always_zero(self, function: str, name: str) -> bool:
        variable = self._variable(function, name)
        if variable not in self._zeros:
            self._zeros[variable] = False  # in case it is made from itself
            values = self._values.get(variable)
            self._zeros[variable] = bool(values) and all(self._is_zero(*v) for v in values or ())
        return self._zeros[variable]


def _clauses(head: Parts) -> list[Parts]:
    """A `for` has up to three, of which one that assigns nothing is a condition."""
    match head:
        case ["for", Group(_, inner), *_]:
            return [each if _assignment(each)[0] else ["if", *each] for each in split(inner, [";"])]
    return [head]


def _assignment(head: Parts) -> tuple[str, str, Parts]:
    """The name that is declared or assigned to, the operator and the value."""
    for at, part in enumerate(head):
        if isinstance(part, str) and part in _ASSIGNING:
            place = head[1:at] if head[0] in ("let", "var", "const", "override") else head[:at]
            return next(names(place), ""), part, head[at + 1 :]
    return "", "", ()


def _addressed(parts: Parts) -> Iterator[str]:
    """The names that follow an `&`, whether or not it takes their address."""
    for before, part in zip(["", *parts], parts, strict=False):
        if before == "&":
            yield next(names([part]), "")
        if isinstance(part, Group):
            yield from _addressed(part.parts)
