"""The arguments that a function really gets in its shader. It is judged by the picture there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...base import checks
from ...base.arrays import Floats
from ...codegen.expressions import literal
from ...codegen.program import Notes
from ..uniforms import DIRECTION, Uniform, check_names, text, within_limit
from .arguments import Arguments
from .domain import Keys

_SLACK, _UNIT_SLACK = 1e-5, 0.01


class Place(NamedTuple):
    """Of the function, in the user's files."""

    file: str  # only its name
    digest: str  # of the text that it is in, which may be one tab of that file
    line: int  # of its opening brace
    language: str  # glsl, wgsl, godot3 or godot4
    arguments: tuple[str, ...]  # its own. Any others are uniforms and globals that it reads
    # The function that draws a pixel, if one that leaves the region is to be drawn again. Otherwise
    # each call decides for itself.
    redraws: str = ""


@dataclass(frozen=True)
class Traced(Arguments):
    name = "traced"
    capabilities = (*Arguments.capabilities, name)

    held: tuple[tuple[str, tuple[float, ...]], ...]  # what never changed
    site: Place
    span: tuple[float, float]  # of the picture's time
    sliders: tuple[Uniform, ...]  # the picture's
    # The least and the largest result, where the function is known to go no further.
    floor: float | None = None
    ceiling: float | None = None

    @classmethod
    def read(cls, document: Keys) -> Self | None:
        if cls.name not in document["requires"]:
            return None
        entry, plain = document[cls.name], Arguments.read(document)
        assert plain
        held = tuple(
            (name, tuple(checks.number(name, each) for each in checks.listed(name, numbers)))
            for name, numbers in dict(entry["held"]).items()
        )
        if not all(1 <= len(numbers) <= 4 for _, numbers in held):
            raise ValueError("what is held must have one to four numbers")
        check_names([*dict(held), *(each.name for each in plain.ranges)])
        check_names(["_", *entry["arguments"]])
        site = Place(
            str(entry["file"]),
            str(entry["digest"]),
            checks.integer("line", entry["line"], 1, checks.MAX_SHADER_BYTES),
            checks.choice("language", entry["language"], ("glsl", "wgsl", "godot3", "godot4")),
            tuple(entry["arguments"]),
            checks.choice("redraws", entry["redraws"], ("", "mainImage", "scene")),
        )
        sliders = within_limit([*map(Uniform.from_json, entry["sliders"])])
        span = checks.pair("range", entry["range"])
        ends = (
            None if entry[key] is None else checks.number(key, entry[key])
            for key in ("floor", "ceiling")
        )
        return cls(plain.function, plain.ranges, held, site, span, sliders, *ends)

    def entry(self) -> dict[str, Any]:
        own = self.site._asdict() | {
            "arguments": list(self.site.arguments),
            "held": {name: list(numbers) for name, numbers in self.held},
            "range": list(self.span),
            "sliders": [each.as_json() for each in self.sliders],
            "floor": self.floor,
            "ceiling": self.ceiling,
        }
        return {**super().entry(), self.name: own}

    def summary(self) -> dict[str, Any]:
        where = "{} line {}, from time {:g} to {:g}".format(
            self.site.file, self.site.line, *self.span
        )
        return {**super().entry(), "traced in": where, "held": self._held_text or None}

    @property
    def source_options(self) -> dict[str, Any]:
        return super().entry()

    def source_ends(self, ends: list[float]) -> list[float]:
        return list(self.span)

    def varied(self, adjustable: Sequence[Uniform]) -> Sequence[Uniform]:
        return self.sliders

    @property
    def saturates(self) -> tuple[bool, bool]:
        return self.floor is not None, self.ceiling is not None

    def finished(self, outputs: Floats) -> Floats:
        for limit, end in ((np.maximum, self.floor), (np.minimum, self.ceiling)):
            outputs = outputs if end is None else limit(outputs, end)
        return outputs

    def finishing(self, outputs: Sequence[str]) -> list[str]:
        for limit, end in (("max", self.floor), ("min", self.ceiling)):
            if end is not None:
                outputs = [f"{limit}({each}, {literal(end)})" for each in outputs]
        return list(outputs)

    def notes(self) -> Notes:
        return [("held", f"{self._held_text}.")] if self.held else []

    @property
    def _held_text(self) -> str:
        return ", ".join(f"{name} = {text(numbers)}" for name, numbers in self.held)

    def conditions(self) -> Iterator[tuple[str, str]]:
        """That a call is in the traced region: each a name, and an expression with {0} for it."""
        boxes = [(each.name, each.low, each.high) for each in self.ranges if each.type != DIRECTION]
        for name, lows, highs in [*boxes, *((name, own, own) for name, own in self.held)]:
            for axis, low, high in zip("xyzw", lows, highs, strict=False):
                number = f"float({{0}}.{axis})" if lows[1:] else "float({0})"
                reach = (high - low) / 2 + _SLACK * max(abs(low), abs(high))
                yield name, f"abs({number} - ({literal(low / 2 + high / 2)})) <= {literal(reach)}"
        for each in self.ranges:
            if each.type == DIRECTION:
                yield each.name, f"abs(dot({{0}}, {{0}}) - 1.0) <= {_UNIT_SLACK}"
