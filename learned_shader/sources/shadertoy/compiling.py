"""Turns a shader's files into the programs that draw it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...base.errors import LearnedShaderError
from ...core.source import Settings
from ...gpu.adapters import DXC_VARIABLE
from ...gpu.templates import render
from ..buffers import PICTURE, Buffer, BufferChannel
from ..channels import Channel, Sampling
from ..fragment import Program
from .dialects import read_effect
from .effect import Input, Pass
from .glsl.types import CUBE, VOLUME
from .inputs import Loader
from .library import Library
from .listing import Listing, Text
from .translating import Translated, translated
from .uniforms import Uniforms, check_given, listed

_MOST_CHANNELS = 15  # WebGPU promises 16 textures, and the tables may take one
_SHOWING = "void main() { gl_FragColor = textureLod(last, gl_TexCoord[0].xy, 0.0); }"
_COPYING = "void main() { gl_FragColor = texelFetch(last, ivec2(gl_FragCoord), 0); }"


class Abilities(NamedTuple):
    """Of the device."""

    for_fxc: bool = False
    can_filter_float32: bool = False


@dataclass(frozen=True)
class Compiled:
    passes: Sequence[Translated]
    programs: Sequence[Program]
    has_feedback: bool
    digest: str
    warnings: list[str]


def compile_shader(library: Library, settings: Settings, abilities: Abilities) -> Compiled:
    path, given = library.root, settings["uniforms"]
    effect = read_effect(library, given)
    passes = _needed(library, effect.passes, settings)
    warnings = [*effect.notes, *check_given(passes, given)]
    loader = Loader(library, passes, settings["channels"])
    programs: list[Program] = []
    at_zero: dict[str, None] = {}
    guessed: dict[str, None] = {}
    for own in passes:
        channels = dict(_channels(own, passes[: len(programs)], loader, abilities))
        with own.source.listing.placing():
            uniforms = Uniforms(own, {name: at for at, name in enumerate(channels, 1)}, given)
        at_zero |= dict.fromkeys(uniforms.at_zero)
        guessed |= dict.fromkeys(uniforms.guessed)
        code = render(
            "sources/shadertoy.wgsl",
            translation=own.translation,
            channels=list(channels.values()),
            uniforms=uniforms.codes,
            is_cube=own.source.target.is_cube,
            for_fxc=abilities.for_fxc,
        )
        target = own.source.target
        programs.append(Program(code, tuple(channels.values()), own.translation.tables, target))

    warnings += loader.warnings
    if at_zero:
        they = "they are" if len(at_zero) > 1 else "it is"
        warnings.append(
            f"{path} reads {', '.join(at_zero)}, and {they} left at zero. "
            "--uniform NAME VALUE sets a uniform."
        )
    warnings += [
        f"The varying {name} of {path} is taken for the UV, from 0 to 1." for name in guessed
    ]
    if not programs[-1].channels and any(each.is_optional for each in passes[-1].inputs.values()):
        warnings.append(f"{path} reads the size of an image, which is zero with no --channel.")
    if abilities.for_fxc and any(own.translation.has_uneven_derivatives for own in passes):
        warnings.append(
            f"{path} takes derivatives or picks mip levels in a loop of varying length. With "
            f"Direct3D's FXC they are zero there, as in a browser. {DXC_VARIABLE} selects DXC."
        )
    digest, has_feedback = _digest(passes, programs, settings), _has_feedback(passes, programs)
    return Compiled(passes, programs, has_feedback, digest, list(dict.fromkeys(warnings)))


def _needed(library: Library, passes: Sequence[Pass], settings: Settings) -> list[Translated]:
    """Those that the picture depends on. The last draws the picture, which none of them reads."""
    found: dict[int, Translated] = {}
    waiting, read = [len(passes) - 1], set[Buffer]()
    while waiting:
        at = waiting.pop()
        found[at] = translated(passes[at], settings["channels"], settings["uniforms"])
        read |= {each.buffer for each in found[at].inputs.values() if each.kind == "buffer"}
        waiting = [at for at, each in enumerate(passes) if each.target in read and at not in found]
    *earlier, last = (found[at] for at in sorted(found))
    target = last.source.target
    if target not in read and not target.sizing:
        return [*earlier, replace(last, source=replace(last.source, target=PICTURE))]
    listing = Listing(
        library, [Text(str(library.root), _SHOWING if target.sizing else _COPYING, library.root)]
    )
    sampling = Sampling("linear" if target.sizing else "nearest", "clamp")
    inputs = {"last": Input("buffer", sampling=sampling, buffer=target)}
    showing = Pass(listing, listing.tokens({}), "main", inputs=inputs)
    return [*earlier, last, translated(showing, {}, {})]


def _channels(
    own: Translated, earlier: Sequence[Translated], loader: Loader, abilities: Abilities
) -> Iterator[tuple[str, Channel | BufferChannel]]:
    listing, drawn = own.source.listing, {each.source.target for each in earlier}
    count = 0
    for name, input in own.inputs.items():
        channel: Channel | BufferChannel | None = None
        if input.kind != "buffer":
            channel = loader.load(own, name, input)
        elif input.buffer.persists or input.buffer in drawn:
            channel = BufferChannel(
                name, input.buffer, input.sampling, abilities.can_filter_float32
            )
        if channel is None:
            continue
        if channel.dimension != {CUBE: "cube", VOLUME: "3d"}.get(input.type, "2d"):
            problem = f"{name} is declared as a {input.type}, and what it reads is not one"
            raise LearnedShaderError(listing.message(own.line_of(name), problem))
        if (count := count + 1) > _MOST_CHANNELS:
            problem = f"this pass reads over {_MOST_CHANNELS} images and buffers"
            raise LearnedShaderError(listing.message(own.line_of(name), problem))
        yield name, channel


def _has_feedback(passes: Sequence[Translated], programs: Sequence[Program]) -> bool:
    """Whether a pass reads a buffer before this frame draws it, or may not draw all of one."""
    drawn: set[Buffer] = set()
    for own, program in zip(passes, programs, strict=True):
        if any(channel.buffer not in drawn for channel in program.buffers):
            return True
        if program.target.persists and own.translation.discards:
            return True
        drawn.add(program.target)
    return False


def _digest(passes: Sequence[Translated], programs: Sequence[Program], settings: Settings) -> str:
    """Bare code with nothing set has the SHA-256 of its text."""
    codes = [code for own in passes for code in own.source.listing.codes]
    digest = hashlib.sha256("\0".join(codes).encode(errors="replace"))
    for program in programs:
        digest.update(f"\0{program.target.name}".encode() * (len(programs) > 1))
        for channel in program.channels:
            sampling = f"{channel.sampling}{channel.sampling.magnified or ''}"
            if isinstance(channel, Channel):
                number = channel.name.partition(" ")[0].removeprefix("iChannel")
                digest.update(f"\0{number} {channel.extent[:2]} {sampling}".encode())
                digest.update(channel.pixels.tobytes())
            else:
                digest.update(f"\0{channel.name} {channel.buffer.name} {channel.wanted}".encode())
    for name, numbers in sorted(settings["uniforms"].items()):
        digest.update(f"\0{name} {listed(numbers)}".encode())
    return digest.hexdigest()
