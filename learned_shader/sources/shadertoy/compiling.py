"""Turns a shader's files into the programs that draw it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...base.errors import ArgumentError, LearnedShaderError
from ...glsl.types import CUBE, VOLUME
from ...gpu.adapters import DXC_VARIABLE
from ...gpu.templates import render
from ...sampling.source import Settings, Source
from ...signature.signature import Signature
from ...signature.uniforms import Uniform
from ...signature.varying import choose, choose_arguments, left_at_zero
from ..buffers import PICTURE, Buffer, BufferChannel
from ..channels import Channel, Sampling
from ..fragment import Program, point_codes, varied_codes
from ..function import function_signature
from ..materials.procedural import PART
from ..side_grids import IN_GLSL
from .conventions import FIXED
from .dialects import read_effect
from .effect import Effect, Input, Pass
from .inputs import Loader
from .isolating import UV, isolated
from .library import Library
from .listing import Listing, Text
from .translating import Translated, translated
from .uniforms import Uniforms, check_given, declared, listed, settable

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
    effect: Effect
    function: Signature | None = None  # if one function was asked for
    maps: Mapping[str, int] = field(default_factory=dict)  # or if that gives these of a material


def compile_shader(library: Library, settings: Settings, abilities: Abilities) -> Compiled:
    path, given = library.root, settings["uniforms"]
    effect, function = read_effect(library, settings), None
    effect = replace(effect, passes=[_with_grids(library, each) for each in effect.passes])
    is_isolated = settings["function"] and not effect.shows
    own_function = isolated(effect.passes, settings, str(path)) if is_isolated else None
    passes = [own_function.own] if own_function else _needed(library, effect.passes, settings)
    types = settable(passes, () if own_function else FIXED)
    warnings = [*effect.notes, *check_given(passes, types, given)]
    known = declared(passes, types, settings.size or Source.default_size)
    adjustable: Sequence[Uniform] = ()
    maps = own_function.maps if own_function else {}
    if maps:
        sliders = {name: each for name, each in known.items() if name not in (UV, PART.name)}
        adjustable = (*choose(sliders, settings["vary"], str(path)), PART)
        varied = {**varied_codes(adjustable), UV: ["uv.x", "uv.y"]}
    elif own_function:
        name, (_, taken, outputs, _) = settings["function"], own_function
        arguments = choose_arguments(taken, known, settings["vary"], name)
        function = function_signature(name, arguments, outputs)
        varied = {own_function.uniform_of(k): v for k, v in point_codes(arguments).items()}
    else:
        adjustable = choose(known, settings["vary"], str(path))
        varied = varied_codes(adjustable)
    loader = Loader(library, passes, settings["channels"])
    programs: list[Program] = []
    at_zero: dict[str, None] = {}
    for own in passes:
        channels = dict(_channels(own, passes[: len(programs)], loader, abilities))
        with own.source.listing.placing():
            slots = {name: at for at, name in enumerate(channels, 1)}
            uniforms = Uniforms(own, slots, given, varied)
        at_zero |= dict.fromkeys(uniforms.at_zero)
        code = render(
            "sources/shadertoy.wgsl",
            translation=own.translation,
            channels=list(channels.values()),
            uniforms=uniforms.codes,
            colors={k: v for k, v in own.translation.uniforms.items() if k in own.source.colors},
            is_cube=own.source.target.is_cube,
            for_fxc=abilities.for_fxc,
        )
        program = Program(code, (*channels.values(),), own.translation.tables, own.source.target)
        programs.append(
            replace(program, uniforms=adjustable, points=len(varied) if function else 0)
        )

    warnings += loader.warnings + ([left_at_zero(path, at_zero)] if at_zero else [])
    if not programs[-1].channels and any(each.is_optional for each in passes[-1].inputs.values()):
        warnings.append(f"{path} reads the size of an image, which is zero with no --channel.")
    if abilities.for_fxc and any(own.translation.has_uneven_derivatives for own in passes):
        warnings.append(
            f"{path} takes derivatives or picks mip levels in a loop of varying length. With "
            f"Direct3D's FXC they are zero there, as in a browser. {DXC_VARIABLE} selects DXC."
        )
    digest = _digest(passes, programs, settings, effect.state)
    has_feedback = _has_feedback(passes, programs)
    if has_feedback and adjustable:
        raise ArgumentError(
            f"{path} builds each frame on the last, so its picture depends on where a uniform has "
            "been, and not only on where it is. Hold it still with --uniform, in place of --vary."
        )
    warnings = [*dict.fromkeys(warnings)]
    return Compiled(passes, programs, has_feedback, digest, warnings, effect, function, maps)


def _with_grids(library: Library, own: Pass) -> Pass:
    inputs, sampling = dict(own.inputs), Sampling("linear", "clamp", vflip=False)
    for text in own.listing.texts:
        for name, file in IN_GLSL.findall(text.code):
            with own.listing.placing():
                inputs[name] = Input(
                    "file", sampling=sampling, paths=[library.find(file, text.path)]
                )
    return replace(own, inputs=inputs)


def _needed(library: Library, passes: Sequence[Pass], settings: Settings) -> list[Translated]:
    """Those that the picture depends on. The last draws the picture, which none of them reads."""
    found: dict[int, Translated] = {}
    waiting, read = [len(passes) - 1], set[Buffer]()
    while waiting:
        at = waiting.pop()
        given = [*settings["uniforms"], *settings["vary"]]
        found[at] = translated(passes[at], settings["channels"], given)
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


def _digest(
    passes: Sequence[Translated], programs: Sequence[Program], settings: Settings, state: str
) -> str:
    """Bare code with nothing set has the SHA-256 of its text."""
    codes = [code for own in passes for code in own.source.listing.codes]
    digest = hashlib.sha256("\0".join([*codes, state] if state else codes).encode(errors="replace"))
    for program in programs:
        if len(programs) > 1:
            digest.update(f"\0{program.target.name}".encode())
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
