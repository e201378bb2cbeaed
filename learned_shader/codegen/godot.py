"""Godot's shading language, which is GLSL with some gaps."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from .languages import Language
from .program import Function, Result, Return, Statement
from .terms import Applied, Term, Token

_MINUS, _PLUS = Token("symbol", " - "), Token("symbol", " + ")


@dataclass(frozen=True)
class GodotLanguage(Language):
    """Godot 3 has no structs, so a result of over four numbers is written to arguments."""

    hints: str = ""  # of a sampler
    prefixed: Collection[str] = ()  # the arguments of the function that is being written

    def definition(self, function: Function, prefix: str) -> str:
        # Godot refuses an argument with a uniform's name, and the main function's have those.
        own = {name for _, name in function.arguments} if function.name == prefix else ()
        return Language.definition(replace(self, prefixed=own), function, prefix)

    def identifier(self, name: str) -> str:
        return f"given_{name}" if name in self.prefixed else name

    def number(self, text: str) -> str:
        return text.replace("+", "")  # Godot 3 takes no plus in an exponent.

    def weights(self, values: Sequence[str]) -> str:
        return super().weights([self.number(value) for value in values])

    def printed(self, terms: Sequence[Term]) -> str:
        # Godot 3 would hand a - (-1.0) to the driver as a--1.0.
        folded: list[Term] = []
        for term in terms:
            if folded[-1:] == [_MINUS] and (positive := _negated(term)):
                folded[-1:] = _PLUS, positive
            else:
                folded.append(term)
        return super().printed(folded)

    def _lines(self, statement: Statement, prefix: str) -> Iterator[str]:
        if isinstance(statement, Return) and not statement.result.is_vector:
            for part, own in statement.result.split(statement.values).items():
                yield f"{part} = {self.expression(self.vector(own))};"
        else:
            yield from super()._lines(statement, prefix)

    def call(
        self, function: str, arguments: Sequence[str], result: Result, name: str | None
    ) -> list[str]:
        if result.is_vector:
            return super().call(function, arguments, result, name)
        parts = [(size, f"{name}_{part}" if name else part) for size, part in result.parts]
        call = f"{function}({', '.join([*arguments, *(part for _, part in parts)])})"
        return [*(self.variable(*part) for part in parts if name), call]

    def arguments(self, function: Function) -> list[tuple[str, str]]:
        parts = () if function.result.is_vector else function.result.parts
        return super().arguments(function) + [(f"out {self.type(n)}", part) for n, part in parts]

    def result_type(self, result: Result) -> str:
        return super().result_type(result) if result.is_vector else "void"

    def result_declarations(self, result: Result) -> list[str]:
        return []

    def textures(self, prefix: str, dimensions: Sequence[int], group: int) -> list[str]:
        return [
            f"uniform sampler2D {prefix}_grid{at}{self.hints};" for at in range(len(dimensions))
        ]


def _negated(term: Term) -> Token | None:
    """None unless it is a negative number, in parentheses or not."""
    match term:
        case Applied("", [[inner]]):
            return _negated(inner)
        case Token("number", text) if text.startswith("-"):
            return Token("number", text[1:])
    return None
