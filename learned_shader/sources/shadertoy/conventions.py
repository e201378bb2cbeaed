"""Which host a shader is for, and what it then gets in its uniforms and varyings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...glsl.outline import outer_names, texts
from ...glsl.tokens import Token
from ...glsl.types import TYPES, Type, array_of
from ...hosts.builtins import IMAGE_SIZE, RESOLUTION, UV, Builtin
from ...hosts.host import GLSL_EXTENSIONS, Host
from ...hosts.registry import HOSTS

T = TypeVar("T")

# GLSL's own, in the terms of `wgsl/sources/shadertoy.wgsl`.
_GLSL = {
    "gl_FragCoord": Builtin("vec4", ["position.x", "position.y", "0.5", "1.0"], (), False),
    "gl_Layer": Builtin("int", ["face"], needs_picture=False),
    "gl_TexCoord": Builtin("vec4[4]", [*(UV.value or ())] * 4),
}
_TYPES = {**TYPES, "vec4[4]": array_of(TYPES["vec4"], 4), "vec3[256]": array_of(TYPES["vec3"], 256)}
# Nothing else may take the place of these.
FIXED = ("gl_FragCoord", "gl_Layer", "iResolution", "iTime", "iFrame")
# The customary names that say nothing but that it is the UV.
_UV_NAME = re.compile(
    r"(v|f|o|in|out|var|vert|frag|pass|v_v)?_?(uvs?|st|tc|(uv|tex|texture)_?co?ord(inate)?s?)_?0?",
    re.IGNORECASE,
)


def host_of(path: Path, tokens: Sequence[Token], included: Collection[str] = ()) -> Host:
    """The one whose marks it has, or whose files it has `included`. Or else, of those that save
    such a file, the one whose names it uses most."""
    outer, names = outer_names(tokens), set(texts(tokens))
    has_usual_names = any(outer.keys() & each.builtins for each in _editors())
    for host in (each for each in HOSTS if each.marks):
        own = {name for name, type in outer.items() if _suits(host, name, type)}
        # A letter is a mark only where nothing speaks against it.
        marks = (each for each in host.marks if len(each) > 1 or not has_usual_names)
        if any(own >= {*each.split()} for each in marks) or host.includes.keys() & included:
            return host
    hosts = [each for each in HOSTS if path.suffix.lower() in each.extensions and not each.marks]
    return max(hosts or _editors(), key=lambda each: len(each.names & names))


def _suits(host: Host, name: str, type: str | None) -> bool:
    builtin = {**host.builtins, **host.varyings}.get(name)
    return type is None or (TYPES.get(type) == type_of(builtin) if builtin else len(name) > 1)


def with_own_names(host: Host) -> Host:
    """For an engine, whose shaders get no other program's."""
    return replace(host, uniforms=host.builtins | _GLSL | {"gl_Size": RESOLUTION})


def with_borrowed_names(host: Host) -> Host:
    """People mix the names of one editor with another's, so a shader gets them all."""
    hosts = [*reversed(_editors()), host]
    return replace(
        host,
        uniforms=_merged(each.builtins for each in hosts) | _GLSL,
        varyings=_merged(each.varyings for each in hosts),
        samplers=_merged(each.samplers for each in hosts),
        buffers=_merged(each.buffers for each in hosts),
    )


def _editors() -> list[Host]:
    """The hosts whose files cannot be told apart."""
    return [each for each in HOSTS if {*each.extensions} & {*GLSL_EXTENSIONS} and not each.marks]


def _merged(tables: Iterable[Mapping[str, T]]) -> dict[str, T]:
    return {name: value for table in tables for name, value in table.items()}


def type_of(builtin: Builtin) -> Type:
    return _TYPES[builtin.type]


def fits(builtin: Builtin, declared: Type) -> bool:
    own = type_of(builtin)
    if own.is_scalar or own.is_vector:
        is_numbers = (declared.is_scalar or declared.is_vector) and declared.kind != "bool"
        return is_numbers and declared.size in (own.size, *builtin.sizes)
    return declared == own


def varying(host: Host, name: str, type: Type) -> Sequence[str] | None:
    """Its value, if that is known."""
    if name in host.varyings and type_of(host.varyings[name]) == type:
        return host.varyings[name].value
    return UV.value if type.kind == "float" and type.is_vector and is_uv(name) else None


def is_uv(name: str) -> bool:
    return bool(_UV_NAME.fullmatch(name))


def sized_by(name: str, slot: str) -> dict[str, tuple[Type, Sequence[str]]]:
    """The uniforms that give the size of the sampler `name`, whose number in WGSL is `slot`."""
    sides = [f"f32(glsl_size({slot}, 0).{axis})" for axis in "xyz"]
    uniforms = _merged(each.sampler_sizes for each in HOSTS)
    if name.startswith("iChannel"):
        uniforms = {name.replace("iChannel", "gl_ChannelSize", 1): IMAGE_SIZE._replace(type="vec3")}
    return {
        pattern.format(name): (type_of(each), [part.format(*sides) for part in each.value or ()])
        for pattern, each in uniforms.items()
    }
