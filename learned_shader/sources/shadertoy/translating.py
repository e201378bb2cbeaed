"""Translates one pass, with what its host would declare for it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...glsl.errors import NotFlatError
from ...glsl.module import Translation, translate
from ...glsl.names import Environment
from ...glsl.outline import texts
from ...glsl.tokens import Token
from ...glsl.types import CUBE, FLOAT, INT, SAMPLER, SAMPLERS, TYPES, VOLUME, Type, array_of
from ...gpu.templates import render
from ...hosts.shadertoy import SHADERTOY
from .conventions import sized_by, type_of
from .effect import Input, Pass


@dataclass(frozen=True)
class Translated:
    source: Pass
    translation: Translation
    inputs: Mapping[str, Input]  # those that it reads, or whose size it reads
    aliases: Mapping[str, str]  # samplers that read the same as one of those

    def line_of(self, sampler: str) -> int | None:
        """Where it is first read."""
        names = [sampler, *(name for name, to in self.aliases.items() if to == sampler)]
        names += [*sized_by(sampler, ""), "iChannelResolution"]
        return next(filter(None, map(self.translation.reads.get, names)), None)


def translated(source: Pass, channels: Mapping[int, Path], uniforms: Collection[str]) -> Translated:
    """`channels` and `uniforms` are those that the user has set or varies."""
    types = {name: each.type for name, each in source.inputs.items()}
    # Bare code does not say which channels are cube maps. Its use of them, and their files, do.
    unstated = {name: each for name, each in source.inputs.items() if each.is_unstated}
    for name, each in unstated.items():
        if any(n == each.channel and path.suffix.lower() == ".bin" for n, path in channels.items()):
            types[name] = VOLUME
    with source.listing.placing():
        while True:
            try:
                translation = translate(source.tokens, _environment(source, types, uniforms))
            except NotFlatError as error:
                name = error.code.removeprefix("uniform_")
                if name not in unstated or types[name] != SAMPLER:
                    raise
                types[name] = CUBE
            else:
                return _with_inputs(source, translation, types)


def _environment(source: Pass, samplers: Mapping[str, Type], given: Collection[str]) -> Environment:
    names = {token.text for token in source.tokens}
    channels = 10 if any(f"iChannel{number}" in names for number in range(4, 10)) else 4
    uniforms = {
        **{name: type_of(each) for name, each in source.host.uniforms.items()},
        **{size: type for name in samplers for size, (type, _) in sized_by(name, "").items()},
        **{f"gl_ChannelTime{number}": FLOAT for number in range(4)},
        "iChannelResolution": array_of(TYPES["vec3"], channels),
        "iChannelTime": array_of(FLOAT, channels),
        **samplers,
        **{name: slider.type for name, slider in source.sliders.items()},
        **dict.fromkeys(source.constants, INT),
    }
    code = render(
        "sources/shadertoy.glsl",
        names=names,
        indices=partial(_indices, source.tokens),
        prelude=source.prelude,
        types=samplers,
        entry="gl_Function" if source.function else source.entry,
        libraries=filter(None, dict.fromkeys([SHADERTOY.library, source.host.library])),
    )
    timed = [name for name, each in source.host.uniforms.items() if each.value]
    set_here = {*given, *source.sliders, *timed}
    return Environment(code, "gl_Main", uniforms, set_here, source.host.refusal)


def _indices(tokens: Sequence[Token], *arrays: str) -> list[int]:
    """The digits with which those are indexed."""
    words = texts(tokens)
    after = (words[at + 1 : at + 4] for at, word in enumerate(words) if word in arrays)
    return sorted({int(each[1]) for each in after if re.fullmatch(r"\[\d]", "".join(each))})


def _with_inputs(source: Pass, translation: Translation, types: Mapping[str, Type]) -> Translated:
    reads, declared = translation.reads, translation.uniforms
    inputs, aliases = dict(source.inputs), {}
    own = [name for name, type in declared.items() if type in SAMPLERS and name not in inputs]
    used = [name for name in own if name in reads or sized_by(name, "").keys() & reads]
    if source.entry == "main" or (source.function and "iChannel0" not in reads):
        numbers = _channel_numbers(used, inputs, reads)
        inputs |= {name: source.sampler(name, numbers[name]) for name in used}
    else:
        # As in OpenGL, where a sampler that nothing sets reads the first channel.
        aliases = dict.fromkeys(used, "iChannel0")
    sampled = {aliases.get(name, name) for name in reads}
    types = {**types, **{aliases.get(name, name): declared[name] for name in used}, **declared}
    read = {}
    for name, each in inputs.items():
        is_measured = name.startswith("iChannel") and "iChannelResolution" in reads
        if name in sampled:
            read[name] = replace(each, type=types[name])
        elif is_measured or sized_by(name, "").keys() & reads:
            read[name] = replace(each, type=types[name], is_optional=each.is_unstated)
    return Translated(source, translation, read, aliases)


def _channel_numbers(
    names: Sequence[str], inputs: Mapping[str, Input], reads: Mapping[str, int]
) -> dict[str, int]:
    """`u_tex1` takes channel 1. The others take those that are free, in their order."""
    taken = {each.channel for name, each in inputs.items() if name in reads}
    numbers = {}
    for name in names:
        if name[-1].isdigit() and int(name[-1]) not in taken:
            numbers[name] = int(name[-1])
            taken.add(numbers[name])
    free = (number for number in range(len(names) + len(taken)) if number not in taken)
    return {name: numbers[name] if name in numbers else next(free) for name in names}
