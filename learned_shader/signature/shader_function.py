"""WGSL that the library can draw and score, whatever it computes with."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..base.arrays import Floats
from ..codegen.languages import WGSL
from ..gpu.templates import render
from .signature import Signature

PER_CALL = "learned_shader_call.own"  # as in wgsl/kinds/call.wgsl


class PerCall(NamedTuple):
    """Faster code for drawing, which reads some vec4s at `PER_CALL` that the CPU works out."""

    code: Callable[[], str]
    values: Callable[[Sequence[float]], Floats]  # from a call's ts
    vec4s: int


@dataclass(frozen=True)
class ShaderFunction:
    signature: Signature
    code: str  # defines `learned_shader_network`
    bindings: int  # that it has in group 0, from binding 1 on
    takes_fields: bool = False  # and not their coordinates
    # Gives faster code for fragment shaders. That may take derivatives, and read the pixel's place
    # in `learned_shader_pixel`.
    in_fragments: Callable[[], str] | None = None
    per_call: PerCall | None = None
    # Gives code for fragment shaders in which the sampler chooses mip levels.
    filtered: Callable[[], str] | None = None

    @property
    def arguments(self) -> Sequence[str]:
        return self.signature.fields if self.takes_fields else self.signature.coordinates

    @property
    def definitions(self) -> Sequence[tuple[str, str]]:
        """Of those that are not fields."""
        return () if self.takes_fields else self.signature.domain.definitions

    @property
    def drawing_code(self) -> str:
        return self.per_call.code() if self.per_call else self.code

    def call_data(self, ts: Sequence[float]) -> bytes:
        """The uniform buffer of a draw."""
        own = self.per_call.values(ts) if self.per_call else ()
        return struct.pack(f"{len(ts) + len(own)}f", *ts, *own)

    def render(self, template: str, **values: Any) -> str:
        return render(template, function=self, signature=self.signature, **values)


def drawn_function(signature: Signature) -> ShaderFunction:
    """Reads a picture that a function with this signature has already drawn."""
    code = render("signature/drawn.wgsl", outputs=signature.picture.outputs, language=WGSL)
    return ShaderFunction(signature.picture, code, 1)
