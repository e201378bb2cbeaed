"""How each shader language spells the few things that a baked network needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """The C-like spelling. A size of 1 is a scalar."""

    name: str  # also Pygments' name for its lexer
    types: tuple[str, str, str, str]

    def type(self, size: int) -> str:
        return self.types[size - 1]

    def vector(self, values: Sequence[str]) -> str:
        return f"{self.type(len(values))}({', '.join(values)})"

    def variable(self, size: int, name: str) -> str:
        return f"{self.type(size)} {name}"

    def constant(self, size: int, name: str) -> str:
        return self.variable(size, name)

    def function(self, name: str, arguments: Sequence[tuple[int, str]]) -> str:
        listed = ", ".join(self.variable(size, argument) for size, argument in arguments)
        return f"{self.type(3)} {name}({listed})"

    def accumulate(self, total: str, component: str, weights: Sequence[str]) -> str:
        return f"{total} += {component} * {self.vector(weights)}"


class _Wgsl(Language):
    def variable(self, size: int, name: str) -> str:
        return f"var {name}"

    def constant(self, size: int, name: str) -> str:
        return f"let {name}"

    def function(self, name: str, arguments: Sequence[tuple[int, str]]) -> str:
        listed = ", ".join(f"{argument}: {self.type(size)}" for size, argument in arguments)
        return f"fn {name}({listed}) -> {self.type(3)}"

    def accumulate(self, total: str, component: str, weights: Sequence[str]) -> str:
        # Mesa's software driver runs an explicit fma faster than a multiply and an add.
        spread = component + component[-1] * (len(weights) - 1)
        return f"{total} = fma({spread}, {self.vector(weights)}, {total})"


WGSL = _Wgsl("wgsl", ("f32", "vec2f", "vec3f", "vec4f"))
GLSL = Language("glsl", ("float", "vec2", "vec3", "vec4"))
HLSL = Language("hlsl", ("float", "float2", "float3", "float4"))
