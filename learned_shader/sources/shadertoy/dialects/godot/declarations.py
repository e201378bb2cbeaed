"""Rewrites what Godot's language adds to GLSL, which is all outside its functions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from .....glsl.errors import GlslError
from .....glsl.module import constant_number
from .....glsl.outline import (
    Variable,
    function_name,
    split,
    texts,
    tokens_in,
    top_level,
    variables_in,
)
from .....glsl.tokens import Token, spelt
from .....glsl.types import SAMPLERS, TYPES
from .....hosts.godot import GODOT_KINDS
from .....hosts.original import Control
from ...effect import Input, Slider
from .material import Material
from .samplers import COLOR_HINTS, input_of

_STAGES = ("vertex", "fragment", "light", "sky")


class Declarations:
    def __init__(self, tokens: Sequence[Token], material: Material) -> None:
        self._material = material
        self.kind, self.line = "", 0  # of its `shader_type`
        self.modes: list[str] = []
        self.items: list[list[Token]] = []  # as GLSL, with each varying as an input
        self.stages: dict[str, list[Token]] = {}  # those functions, if they are not empty
        self.varyings: list[Variable] = []
        self.sliders: dict[str, Slider] = {}
        self.samplers: dict[str, Input] = {}
        self.controls: dict[str, Control] = {}  # of the other uniforms
        for item in top_level(tokens):
            self._add(item)
        if not self.kind:
            raise GlslError("there is no `shader_type`. Open the shader that includes this file")

    def _add(self, item: list[Token]) -> None:
        first, *rest = words = texts(item)
        if first == "shader_type":
            self.kind, self.line = "".join(rest[:1]), item[0].line
            if self.kind not in GODOT_KINDS:
                raise GlslError(
                    f"a shader of the type `{self.kind}` draws no picture. Those that do are "
                    f"{', '.join(GODOT_KINDS)}",
                    self.line,
                )
        elif first == "render_mode":
            self.modes += [word for word in rest if word.isidentifier()]
        elif first == "uniform" or words[:2] in (["instance", "uniform"], ["global", "uniform"]):
            self._uniform(item[words.index("uniform") :], first if first != "uniform" else "")
        elif (name := function_name(item)) in _STAGES and words[:4] == ["void", name, "(", ")"]:
            self.stages |= {str(name): item} if words[5:] != ["}"] else {}
        elif first not in ("group_uniforms", "stencil_mode"):
            self.varyings += variables_in(item) if first == "varying" else []
            self.items.append(item)

    def _uniform(self, item: list[Token], scope: str) -> None:
        head, *value = split(item[:-1], "=")
        head, *hinted = split(head, ":")
        variables = variables_in([*head, item[-1]])
        if len(variables) != 1 or value[1:]:
            self.items.append(item)  # The parser will say what is wrong.
            return
        (variable,), line = variables, item[0].line
        hints = {each[0].text: each[2:-1] for part in hinted for each in split(part, ",") if each}
        name, type, is_color = variable.name, TYPES.get(variable.type), bool(COLOR_HINTS & {*hints})
        if type is None or (type in SAMPLERS and variable.dimension):
            what = f"{variable.type}{variable.dimension}"
            raise GlslError(f"`{name}` is a {what}, which is not supported", line)
        if type in SAMPLERS:
            is_flat = self.kind == "canvas_item"
            self.samplers[name] = input_of(self._material, variable, scope, hints, is_flat)
        else:
            low, high, step = _range(hints)
            self.controls[name] = Control(is_color, step, scope)
            if (type.is_scalar or type.is_vector) and not variable.dimension:
                self.sliders[name] = Slider(type, None, low, high, "color" if is_color else "")
            if given := self._material.initializer(variable, scope):
                value = [tokens_in(given, line)]
            elif is_color and not (value or variable.dimension):
                value = [tokens_in(f"{type}(vec4(0, 0, 0, 1))", line)]
        self.items.append([*head, *(tokens_in("=", line) + value[0] if value else []), item[-1]])


def _range(hints: dict[str, list[Token]]) -> tuple[list[float] | None, list[float] | None, float]:
    if "hint_enum" in hints:
        numbers = [-1.0]
        for name in (each.text.strip('"') for each in hints["hint_enum"] if each.kind == "string"):
            own = name.partition(":")[2]
            numbers.append(float(own) if own.removeprefix("-").isdigit() else numbers[-1] + 1)
        return [min(numbers[1:], default=0)], [max(numbers)], 0.0
    with suppress(GlslError, ValueError):  # There may be none, or it may name a constant.
        parts = split(hints.get("hint_range", []), ",")
        # As they were most likely written.
        low, high, *step = (float(f"{constant_number(spelt(part)):.7g}") for part in parts if part)
        return [low], [high], sum(step)
    return None, None, 0.0
