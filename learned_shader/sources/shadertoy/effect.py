"""A shader as any dialect's reader describes it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ...base.arrays import Floats
from ...glsl.tokens import Token
from ...glsl.types import SAMPLER, Type
from ...hosts.host import Host
from ...hosts.original import Original
from ...hosts.shadertoy import SHADERTOY
from ..buffers import PICTURE, Buffer
from ..channels import Sampling
from .conventions import with_borrowed_names
from .listing import Listing

MAX_PASSES = 32
SCREEN = (
    "It is what lies behind the shader on the screen, which a learned one cannot read. A still "
    "picture can stand in for that. --function NAME learns one function that does without it, and "
    "`filter train` learns what the shader does to any picture."
)
_SHADERTOY = with_borrowed_names(SHADERTOY)
# What a browser defines for a Shadertoy shader. A `#version` line changes the first two.
WEBGL_2 = {
    "GL_ES": "1",
    "__VERSION__": "300",
    "GL_FRAGMENT_PRECISION_HIGH": "1",
    "__FILE__": "0",
    "HW_PERFORMANCE": "1",
}


@dataclass(frozen=True)
class Input:
    """What a sampler reads. A sound has a row for its spectrum and then one for its waveform."""

    kind: Literal["file", "buffer", "keyboard", "sound", "spectrum", "waveform", "nothing"]
    channel: int | None = None  # the --channel that gives it another file
    type: Type = SAMPLER
    sampling: Sampling = field(default_factory=Sampling)
    buffer: Buffer = PICTURE
    paths: Sequence[Path] = ()  # of the file, if it was found, or of a cube map's faces
    origin: str = ""  # a sentence on which file it should be
    # Gives the pixels of one that has no file, and a warning for when that is used.
    made: Callable[[], Floats] | None = None
    warning: str = ""
    is_red: bool = False  # it has only that component
    is_optional: bool = False  # only its size is read, and that may be zero

    @property
    def is_unstated(self) -> bool:
        """The shader says nothing of which file it is."""
        return self.kind == "file" and not (self.paths or self.origin or self.made)


@dataclass(frozen=True)
class Slider:
    """A uniform that a dialect declares outside GLSL."""

    type: Type
    default: Sequence[float] | None = None
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    means: Literal["color", "pixel", "direction", ""] = (
        ""  # which gives it a range, where it declares none
    )


@dataclass(frozen=True, eq=False)
class Pass:
    listing: Listing
    tokens: Sequence[Token]  # preprocessed
    entry: Literal["main", "mainImage", "mainCubemap"]
    target: Buffer = PICTURE
    inputs: Mapping[str, Input] = field(default_factory=dict)  # by the sampler's name
    sliders: Mapping[str, Slider] = field(default_factory=dict)
    constants: Mapping[str, int] = field(default_factory=dict)
    host: Host = _SHADERTOY  # with the names that it borrows
    function: str | None = None  # one that is taken by itself. The tokens end with a call of it
    prelude: str = ""  # GLSL of its host's, which comes first
    samplers: Mapping[str, Input] = field(default_factory=dict)  # those that it declares, if known
    colors: Collection[str] = ()  # the uniforms that are set in sRGB, and read as linear light

    def sampler(self, name: str, channel: int) -> Input:
        """What one of its own reads."""
        return replace(self.samplers.get(name) or usual_input(self.host, name), channel=channel)


def usual_input(host: Host, name: str) -> Input:
    origin = SCREEN if name == host.screen else ""
    return Input("file", sampling=Sampling(*host.sampling), origin=origin)


@dataclass(frozen=True)
class Effect:
    passes: Sequence[Pass]  # in the order of drawing. What the last one draws is shown
    credit: str
    notes: Sequence[str] = ()
    original: Original | None = None
    is_sky: bool = False  # its picture is equirectangular
    state: str = ""  # what the picture depends on, beside its code and its images
    shows: str = ""  # the function that its picture is made of, if the file draws none itself
