"""How each shader language spells a program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .expressions import TYPES, literal
from .program import (
    Accumulate,
    Call,
    Function,
    Let,
    Rectify,
    Result,
    Return,
    Sample,
    Statement,
    Units,
    Var,
    When,
)
from .terms import Applied, Term, Token, terms_of


@dataclass(frozen=True)
class Language:
    """GLSL's spelling, which the others depart from. A size of 1 is a scalar."""

    name: str  # also Pygments' name for its lexer
    types: tuple[str, str, str, str]
    atan2: str = "atan2"
    integers: str = "ivec2"
    texel_fetch: str = "texelFetch"
    is_half: bool = False  # layers compute in FP16
    # What every function takes after its own arguments, and passes on: a type and a name.
    passed: tuple[tuple[str, str], ...] = ()
    sampling: str = "linear_clamp"  # in a sampler's name, where a host goes by that

    def at(self, precision: str) -> Self:
        return replace(self, is_half=precision == "fp16")

    def definition(self, function: Function, prefix: str) -> str:
        """`prefix` is the program's name."""
        lines = self.lines(function.body, prefix)
        return "\n".join([f"{self.function(function)} {{", *lines, "}"])

    def lines(self, body: Sequence[Statement], prefix: str) -> list[str]:
        """The statements, indented."""
        return [line and f"  {line}" for each in body for line in self._lines(each, prefix)]

    def _lines(self, statement: Statement, prefix: str) -> Iterator[str]:
        spelt = self.expression
        match statement:
            case Let(size, name, value):
                yield f"{self.constant(size, name)} = {spelt(value)};"
            case Var(size, name, value):
                yield f"{self.variable(size, name)} = {spelt(value)};"
            case Units(size, name, value):
                yield f"{self.units(size, name, spelt(value))};"
            case Rectify(size, name):
                yield f"{name} = max({name}, {self.weights(['0.0'] * size)});"
            case Sample(name, texture, place, level, bias):
                amount = spelt(level or literal(bias))
                read = self.sample(prefix, texture, spelt(place), amount, level is None)
                yield f"{self.constant(4, name)} = {read};"
            case Accumulate():
                yield from (f"{line};" for line in self.accumulate(*statement))
            case When(condition, then):
                yield from (f"if ({spelt(condition)}) {{", f"  {spelt(then)};", "}")
            case Return(result, values) if result.is_vector:
                yield f"return {spelt(self.vector(values))};"
            case Return(result, values):
                yield f"{self.instance(result.struct, 'result')};"
                for part, own in result.split(values).items():
                    yield f"result.{part} = {spelt(self.vector(own))};"
                yield "return result;"
            case Call(function, arguments, result, name):
                listed = [*map(spelt, arguments), *(each for _, each in self.passed)]
                yield from (f"{line};" for line in self.call(function, listed, result, name))
            case str():
                yield statement and f"{spelt(statement)};"

    def call(
        self, function: str, arguments: Sequence[str], result: Result, name: str | None
    ) -> list[str]:
        call = f"{function}({', '.join(arguments)})"
        if name is None or result.is_vector:
            return [
                f"{self.constant(result.size, f'{name}_color')} = {call}"
                if name
                else f"return {call}"
            ]
        parts = (
            f"{self.constant(size, f'{name}_{part}')} = {name}.{part}"
            for size, part in result.parts
        )
        return [f"{self.instance(result.struct, name)} = {call}", *parts]

    def passing_textures(self, prefix: str, count: int) -> Self:
        """For hosts that bind 2D textures to a function's arguments, and not to globals."""
        return replace(
            self, passed=tuple(("sampler2D", f"{prefix}_grid{at}") for at in range(count))
        )

    def expression(self, text: str) -> str:
        return self.printed(terms_of(text))

    def printed(self, terms: Sequence[Term]) -> str:
        return "".join(map(self._term, terms))

    def _term(self, term: Term) -> str:
        match term:
            case Applied(function, arguments):
                return self.applied(function, list(map(self.printed, arguments)))
            case Token("name", name):
                return self.identifier(name)
            case Token("number", text):
                return self.number(text)
            case _:
                return term.text

    def applied(self, function: str, arguments: Sequence[str]) -> str:
        if function in TYPES:
            function = self.types[TYPES.index(function)]
        elif function == "parity":
            return self.parity(*arguments)
        elif function == "texelFetch":
            return self.fetch(*arguments[:2])
        own = {"ivec2": self.integers, "atan2": self.atan2}.get(function, function)
        return f"{own}({', '.join(arguments)})"

    def identifier(self, name: str) -> str:
        return name

    def number(self, text: str) -> str:
        return text

    def result_type(self, result: Result) -> str:
        return self.type(result.size) if result.is_vector else result.struct

    def result_declarations(self, result: Result) -> list[str]:
        return [] if result.is_vector else [self.struct(result.struct, result.parts)]

    def type(self, size: int) -> str:
        return self.types[size - 1]

    def vector(self, values: Sequence[str]) -> str:
        return f"{self.type(len(values))}({', '.join(values)})"

    def variable(self, size: int, name: str) -> str:
        return f"{self.type(size)} {name}"

    def constant(self, size: int, name: str) -> str:
        return self.variable(size, name)

    def units(self, size: int, name: str, value: str) -> str:
        return f"{'mediump ' if self.is_half else ''}{self.variable(size, name)} = {value}"

    def unit_type(self, size: int) -> str:
        return self.type(size)

    def weights(self, values: Sequence[str]) -> str:
        """Literals, as a vector that goes with `Units`."""
        return f"{self.unit_type(len(values))}({', '.join(values)})"

    def directives(self) -> list[str]:
        """Lines that must come before any declaration."""
        return []

    def typed(self, size: int, scalar: str) -> str:
        """`scalar` is "float", "int", "uint" or "bool"."""
        if scalar == "float":
            return self.type(size)
        return scalar if size == 1 else f"{scalar[0]}vec{size}"

    def function(self, function: Function) -> str:
        listed = ", ".join(f"{type} {name}" for type, name in self.arguments(function))
        return f"{self.result_type(function.result)} {function.name}({listed})"

    def arguments(self, function: Function) -> list[tuple[str, str]]:
        """The type and the name of each."""
        own = (
            (self.typed(size, function.types.get(name, "float")), self.identifier(name))
            for size, name in function.arguments
        )
        return [*own, *self.passed]

    def struct(self, name: str, members: Sequence[tuple[int, str]]) -> str:
        return f"struct {name} {{ {' '.join(self.variable(*each) + ';' for each in members)} }};"

    def instance(self, struct: str, name: str) -> str:
        return f"{struct} {name}"

    def accumulate(self, total: str, vector: str, columns: Sequence[Sequence[str]]) -> list[str]:
        pairs = zip("xyzw", columns, strict=False)
        return [f"{total} += {vector}.{axis} * {self.weights(column)}" for axis, column in pairs]

    def textures(self, prefix: str, dimensions: Sequence[int], group: int) -> list[str]:
        """Declares a program's textures, each of two or three dimensions."""
        return [f"uniform highp sampler{n}D {prefix}_grid{at};" for at, n in enumerate(dimensions)]

    def helpers(self) -> list[str]:
        """Functions that the other spellings call."""
        return []

    def sample(self, prefix: str, number: int, place: str, level: str, is_bias: bool) -> str:
        return f"{'texture' if is_bias else 'textureLod'}({prefix}_grid{number}, {place}, {level})"

    # The rest is for passes.

    def pixel(self, x: object, y: object) -> str:
        return f"{self.integers}({x}, {y})"

    def parity(self, pixel: str) -> str:
        return f"{pixel} % 2"

    def pixel_constant(self, name: str) -> str:
        return f"{self.integers} {name}"

    def pixel_function(self, name: str) -> str:
        """From the pixel `at` to a colour."""
        return f"vec4 {name}(ivec2 at)"

    def texture_size(self, texture: str) -> str:
        return f"textureSize({texture}, 0)"

    def fetch(self, texture: str, pixel: str) -> str:
        return f"{self.texel_fetch}({texture}, {pixel}, 0)"

    def zero_unless_finite(self, color: str) -> str:
        exponent = f"floatBitsToUint({color}) & 0x7f800000u"
        return f"mix({color}, vec4(0.0), equal({exponent}, uvec4(0x7f800000u)))"


@dataclass(frozen=True)
class PackedGlsl(Language):
    """Half as long, for pasting: the weights are FP16 bits, which the compiler unpacks."""

    unpacker: str = "unpack"

    def helpers(self) -> list[str]:
        parameters = ", ".join(f"uint {letter}" for letter in "abcdefgh")
        pairs = ", ".join(f"unpackHalf2x16({letter})" for letter in "abcdefgh")
        result = "mediump mat4" if self.is_half else "mat4"
        return [f"{result} {self.unpacker}({parameters}) {{ return mat4({pairs}); }}"]

    def accumulate(self, total: str, vector: str, columns: Sequence[Sequence[str]]) -> list[str]:
        if len(columns) < 4 or len(columns[0]) < 4:
            return super().accumulate(total, vector, columns)
        words = np.array(columns).astype(float).astype("<f2").view("<u4").ravel()
        return [f"{total} += {self.unpacker}({','.join(f'{word}u' for word in words)}) * {vector}"]


class _Hlsl(Language):
    def typed(self, size: int, scalar: str) -> str:
        return f"{scalar}{size}" if size > 1 else scalar

    def units(self, size: int, name: str, value: str) -> str:
        cast = f"({self.unit_type(size)})" if self.is_half else ""
        return f"{self.unit_type(size)} {name} = {cast}{value}"

    def unit_type(self, size: int) -> str:
        return f"min16{self.type(size)}" if self.is_half else self.type(size)

    def textures(self, prefix: str, dimensions: Sequence[int], group: int) -> list[str]:
        # Unity sets up a sampler by the words in its name.
        grids = [f"Texture{n}D<float4> {prefix}_grid{at};" for at, n in enumerate(dimensions)]
        return [*grids, f"SamplerState {prefix}_{self.sampling};"]

    def sample(self, prefix: str, number: int, place: str, level: str, is_bias: bool) -> str:
        method = "SampleBias" if is_bias else "SampleLevel"
        return f"{prefix}_grid{number}.{method}({prefix}_{self.sampling}, {place}, {level})"

    def passing_textures(self, prefix: str, count: int) -> Self:
        grids = [("Texture2D", f"{prefix}_grid{at}") for at in range(count)]
        return replace(
            self, passed=(*grids, ("SamplerState", f"{prefix}_{self.sampling}")) if grids else ()
        )

    def pixel_function(self, name: str) -> str:
        return f"float4 {name}(int2 at)"

    def texture_size(self, texture: str) -> str:
        return f"{texture}_size()"

    def parity(self, pixel: str) -> str:
        # A pixel's place is never negative, and wgpu cannot read the SPIR-V for a vector's modulus.
        return f"({pixel} & 1)"

    def fetch(self, texture: str, pixel: str) -> str:
        return f"{texture}.Load(int3({pixel}, 0))"

    def zero_unless_finite(self, color: str) -> str:
        is_finite = f"uint4((asuint({color}) & 0x7f800000u) != 0x7f800000u)"
        return f"asfloat(asuint({color}) * {is_finite})"


class _Wgsl(Language):
    def variable(self, size: int, name: str) -> str:
        return f"var {name}"

    def constant(self, size: int, name: str) -> str:
        return f"let {name}"

    def units(self, size: int, name: str, value: str) -> str:
        return f"var {name} = " + (f"{self.unit_type(size)}({value})" if self.is_half else value)

    def unit_type(self, size: int) -> str:
        return ("f16", "vec2h", "vec3h", "vec4h")[size - 1] if self.is_half else self.type(size)

    def directives(self) -> list[str]:
        return ["enable f16;"] if self.is_half else []

    def typed(self, size: int, scalar: str) -> str:
        if scalar == "float":
            return self.type(size)
        own = {"int": "i32", "uint": "u32", "bool": "bool"}[scalar]
        return own if size == 1 else f"vec{size}<{own}>"

    def function(self, function: Function) -> str:
        listed = ", ".join(f"{name}: {type}" for type, name in self.arguments(function))
        return f"fn {function.name}({listed}) -> {self.result_type(function.result)}"

    def struct(self, name: str, members: Sequence[tuple[int, str]]) -> str:
        return f"struct {name} {{ {self._listed(members)} }}"

    def instance(self, struct: str, name: str) -> str:
        return f"var {name}: {struct}"

    def accumulate(self, total: str, vector: str, columns: Sequence[Sequence[str]]) -> list[str]:
        # Mesa's software driver runs an explicit fma faster than a multiply and an add.
        return [
            f"{total} = fma({vector}.{axis * len(column)}, {self.weights(column)}, {total})"
            for axis, column in zip("xyzw", columns, strict=False)
        ]

    def textures(self, prefix: str, dimensions: Sequence[int], group: int) -> list[str]:
        # In group 0, the library's own draws have their uniform at binding 0.
        kinds = [f"grid{at}: texture_{n}d<f32>" for at, n in enumerate(dimensions)]
        return [
            f"@group({group}) @binding({binding}) var {prefix}_{kind};"
            for binding, kind in enumerate([*kinds, "sampler: sampler"], int(group == 0))
        ]

    def sample(self, prefix: str, number: int, place: str, level: str, is_bias: bool) -> str:
        function = "textureSampleBias" if is_bias else "textureSampleLevel"
        return f"{function}({prefix}_grid{number}, {prefix}_sampler, {place}, {level})"

    def passing_textures(self, prefix: str, count: int) -> Self:
        grids = [("texture_2d<f32>", f"{prefix}_grid{at}") for at in range(count)]
        return replace(self, passed=(*grids, ("sampler", f"{prefix}_sampler")) if grids else ())

    def pixel_constant(self, name: str) -> str:
        return f"let {name}"

    def pixel_function(self, name: str) -> str:
        return f"fn {name}(at: vec2i) -> vec4f"

    def texture_size(self, texture: str) -> str:
        return f"vec2i(textureDimensions({texture}))"

    def zero_unless_finite(self, color: str) -> str:
        exponent = f"bitcast<vec4u>({color}) & vec4u(0x7f800000u)"
        return f"select({color}, vec4f(), ({exponent}) == vec4u(0x7f800000u))"

    def _listed(self, named: Sequence[tuple[int, str]]) -> str:
        return ", ".join(f"{name}: {self.type(size)}" for size, name in named)


WGSL = _Wgsl(
    "wgsl", ("f32", "vec2f", "vec3f", "vec4f"), integers="vec2i", texel_fetch="textureLoad"
)
GLSL = Language("glsl", TYPES, atan2="atan")
HLSL = _Hlsl("hlsl", ("float", "float2", "float3", "float4"), integers="int2")
LANGUAGES = {language.name: language for language in (WGSL, GLSL, HLSL)}
