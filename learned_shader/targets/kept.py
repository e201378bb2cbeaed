"""The uniforms that an export declares as the shader that it replaces did."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..hosts.original import Control, Original
from ..signature.signature import Signature
from ..signature.uniforms import DIRECTION, Uniform


class Kept(NamedTuple):
    uniform: Uniform
    control: Control

    @property
    def name(self) -> str:
        return self.uniform.name

    @property
    def size(self) -> int:
        return self.uniform.size

    @property
    def kind(self) -> str:
        """Of each component: float, int, uint or bool."""
        return "float" if self.uniform.type == DIRECTION else self.uniform.type

    @property
    def start(self) -> tuple[float, ...]:
        default = self.uniform.default
        return default if isinstance(default, tuple) else (default,)

    @property
    def is_color(self) -> bool:
        return self.control.is_color and self.kind == "float" and self.uniform.type != DIRECTION

    @property
    def glsl_type(self) -> str:
        prefix = "" if self.kind == "float" else self.kind[0]
        return self.kind if self.size == 1 else f"{prefix}vec{self.size}"


def kept_uniforms(
    original: Original | None, signature: Signature, taken: Collection[str]
) -> Iterator[Kept]:
    """Those with a name that the export needs for itself are renamed, as any other's are."""
    for each in signature.uniforms if original else ():
        assert original
        if each.name in original.controls and each.name not in taken:
            yield Kept(each, original.controls[each.name])
