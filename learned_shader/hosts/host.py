"""One program's conventions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .builtins import MOUSE, RESOLUTION, SECONDS, UV, Builtin

# Many editors save their shaders with these, so none of them says which.
GLSL_EXTENSIONS = (".glsl", ".frag", ".fs", ".fsh")


@dataclass(frozen=True)
class Host:
    name: str  # of its export format
    title: str  # for messages

    # For reading and for writing. A name is empty if the host has no such uniform.
    clock: str = ""
    ticks_per_second: float = 1.0  # of the clock
    resolution: str = ""  # in pixels
    mouse: str = ""  # in pixels
    uv: str = ""
    y_down: bool = False  # pixels, UVs and images all start at the top left
    color_space: Literal["srgb", "linear"] = "srgb"  # of what a shader writes

    # For reading.
    language: Literal["glsl", "wgsl", "hlsl"] = "glsl"
    extensions: tuple[str, ...] = ()  # of the files that open as sources
    uniforms: Mapping[str, Builtin] = field(default_factory=dict)  # that need no declaration
    varyings: Mapping[str, Builtin] = field(default_factory=dict)  # for a quad over the screen
    samplers: Mapping[str, Literal["last frame", "spectrum"]] = field(default_factory=dict)
    # Uniforms that describe a sampler, with {} for its name.
    sampler_sizes: Mapping[str, Builtin] = field(default_factory=dict)
    # Sampler NAME0 reads what the same code draws with MACRO_0 defined. This has NAME by MACRO.
    buffers: Mapping[str, str] = field(default_factory=dict)
    library: str = ""  # a template in `wgsl/` of the functions that every shader may call
    includes: Mapping[str, str] = field(default_factory=dict)  # code, or a template's name
    # Each is some names that only its shaders take from outside. A host with any lends no names.
    marks: tuple[str, ...] = ()
    # What it gives a shader that no learned one can have. Each has a pattern for the names.
    unknowns: Mapping[str, str] = field(default_factory=dict)
    screen: str = ""  # the sampler that reads what is already there
    sampling: tuple[str, str] = ("mipmap", "repeat")  # the filter and the wrap of its images
    blends: bool = False  # so a shader's alpha counts
    is_premultiplied: bool = False

    # For writing.
    reserved: str = ""  # a pattern for the other names that mean something to it
    template: str = ""  # in `wgsl/`, of an export that is one GLSL file, with the first extension
    packs_weights: bool = False  # as FP16 bits, which halves the text but needs unpackHalf2x16

    @property
    def builtins(self) -> dict[str, Builtin]:
        ticks = SECONDS._replace(value=[f"parameter * {float(self.ticks_per_second)}"])
        clock = SECONDS if self.ticks_per_second == 1 else ticks
        named = {self.clock: clock, self.resolution: RESOLUTION, self.mouse: MOUSE, self.uv: UV}
        return {name: each for name, each in named.items() if name} | dict(self.uniforms)

    @property
    def names(self) -> set[str]:
        """Those by which its shaders can be told."""
        return {*self.builtins, *self.varyings, *self.samplers}

    def reserves(self, name: str) -> bool:
        return name in self.names or bool(re.fullmatch(self.reserved, name))

    def refusal(self, name: str) -> str | None:
        """If that is one of its `unknowns`."""
        for what, pattern in self.unknowns.items():
            if re.fullmatch(pattern, name):
                return f"`{name}` is {what}, which a learned shader cannot read. {self.instead}"
        return None

    @property
    def instead(self) -> str:
        if self.language != "glsl":
            return "Move the part that is a function of place and time into a shader of its own"
        return "To learn one function that does without it, add --function NAME"

    @property
    def seconds(self) -> str:
        """Its time, as an expression."""
        ticks = float(self.ticks_per_second)
        return self.clock if ticks == 1 else f"({self.clock} / {ticks})"

    def xy(self, uv: str) -> str:
        """GLSL for a model's `xy`, which goes from -1 at the top left to 1, from a variable."""
        if self.y_down:
            return f"2.0 * {uv} - vec2(1.0)"
        return f"vec2(2.0 * {uv}.x - 1.0, 1.0 - 2.0 * {uv}.y)"
