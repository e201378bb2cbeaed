"""Draws a Unity shader on a Quad that fills the view, or a pixel shader on the whole screen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .....base.errors import ArgumentError
from .....glsl.errors import GlslError
from .....glsl.outline import Variable, renamed, texts, tokens_in, top_level
from .....glsl.tokens import Token, lines_of
from .....glsl.types import SAMPLERS, TYPES
from .....gpu.templates import render
from .....hosts.hlsl import HLSL
from .....hosts.original import Control, Original
from .....hosts.unity import UNITY
from .....sampling.source import Settings
from .....signature.uniforms import LIGHT
from ....channels import Sampling
from ....sky import USUAL_LIGHT, VIEW
from ...conventions import with_borrowed_names, with_own_names
from ...crediting import plain_credit
from ...effect import SCREEN, Effect, Input, Pass, Slider
from ...library import Library
from ...listing import Listing, Text
from ...vertices import joined, variables_of
from .meshes import check_flat
from .shaderlab import Property, ShaderLab
from .slang import REMAINDERS, Stage, compiled

_MACROS = {"UNITY_VERSION": "202230", "SHADER_TARGET": "45", "SHADER_API_GLCORE": "1"}
# Of Unity's Quad.
_ATTRIBUTES = {
    "POSITION0": "vec4(gl_Corner - 0.5, 0, 1)",
    "NORMAL0": "vec4(0, 0, -1, 0)",
    "TANGENT0": "vec4(1, 0, 0, -1)",
    "TEXCOORD0": "vec4(gl_Corner, 0, 1)",
    "COLOR0": "vec4(1)",
}
# A skybox's mesh lies round the camera. Unity's z is the other way from ours.
_WAY = f"vec4({VIEW.replace('xy.', '(2.0 * gl_Corner - 1.0).')} * vec3(1, 1, -1), 1)"
_SKY_ATTRIBUTES = {"POSITION0": _WAY, "TEXCOORD0": _WAY, "NORMAL0": f"-{_WAY}"}
_LIGHT_DECLARATION = re.compile(
    r"(uniform[ \t]+)?\b(float|half|fixed)[34][ \t]+(_LightColor0|_WorldSpaceLightPos0)[ \t]*;"
)
_BLANKS = {"white": 1, "black": (0, 0, 0, 0), "red": (1, 0, 0, 0), "bump": (0.5, 0.5, 1, 1)}
_ON_SCREEN = re.compile(r"ScreenParams|ComputeScreenPos|ScreenSpaceUV|positionNDC|\bVPOS\b")
_ENTRY = re.compile(r"(\w+) \( [^(){};]*\) : (?:SV_TARGET|COLOR)0? \{", re.IGNORECASE)


def read_hlsl(library: Library, settings: Settings) -> Effect:
    path = library.root
    if settings["function"]:
        raise ArgumentError(
            f"--function is for GLSL, Godot's language and WGSL, and {path} is HLSL."
        )
    whole = Text(str(path), library.read(path), path)
    if path.suffix.lower() in UNITY.extensions:
        return _read_unity(library, whole, settings)
    listing = Listing(library, [whole])
    tokens = list(_with_constants(listing.tokens({})))
    entries = _ENTRY.findall(" ".join(texts(tokens)))
    with listing.placing():
        if not entries and "main" not in texts(tokens):
            raise GlslError("there is no pixel shader: a function that returns `: SV_Target`")
        entry = "main" if "main" in entries or not entries else entries[-1]
        stage = compiled(tokens, {"fragment": entry}, HLSL)["fragment"]
    names = {f"gl_In_{k}": "uv" if k == "TEXCOORD0" else v for k, v in stage.inputs.items()}
    # The code has no plain names of its own.
    own = Pass(listing, renamed(stage.tokens, names), "main", host=with_borrowed_names(HLSL))
    return Effect([replace(own, prelude=REMAINDERS)], plain_credit(library))


def _with_constants(tokens: Sequence[Token]) -> Iterator[Token]:
    """Slang would drop the value that a global is declared with."""
    for item in top_level(tokens):
        words = texts(item)
        if words[-1] == ";" and "=" in words[:6] and not {"static", "sampler_state"} & {*words}:
            yield item[0]._replace(text="static")
            item = item[words[0] == "uniform" :]
        yield from item


def _read_unity(library: Library, whole: Text, settings: Settings) -> Effect:
    outline = Listing.of(library, [whole])
    with outline.placing():
        lab = ShaderLab([token for line in lines_of(whole.code) for token in line])
    lines = re.sub(r"\b(END(CG|HLSL)|(CG|HLSL)(PROGRAM|INCLUDE))\b", "\0", whole.code).split("\n")
    codes = ["\n" * (a - 1) + "\n".join(lines[a - 1 : b]).split("\0")[1] for a, b in lab.spans]
    is_linear = (settings["color_space"] or settings.learned_space) != "srgb"
    pragmas = [line.split() for code in codes for line in _pragmas(code)]
    entries = {words[0]: words[1] for words in pragmas if words[1:]}
    with outline.placing():
        _check_unlit(lab, entries, whole.code)
    macros = dict.fromkeys([*_keywords(pragmas, set(lab.keywords()))], "1") | _MACROS
    macros |= {} if is_linear else {"UNITY_COLORSPACE_GAMMA": "1"}
    common = Text(
        "Unity's own code", render("hosts/unity_common.hlsl", is_sky=lab.is_sky), whole.path
    )
    codes = [_LIGHT_DECLARATION.sub("", code) for code in codes] if lab.is_sky else codes
    listing = Listing(library, [common, *(whole._replace(code=code) for code in codes)], [UNITY])
    tokens = listing.tokens(macros)
    with listing.placing():
        stages = compiled(tokens, {k: entries[k] for k in ("vertex", "fragment")}, UNITY)
        vertex = stages["vertex"]
        shape = [name for key, name in vertex.inputs.items() if key not in ("TEXCOORD0", "COLOR0")]
        if not lab.is_sky:
            check_flat(tokens, entries["vertex"], entries["fragment"], shape)
    modes = tuple(lab.modes())
    has_alpha = not lab.is_sky and any(
        mode.startswith("Blend ") and "SrcAlpha" in mode for mode in modes
    )
    code = _both(vertex, stages["fragment"], has_alpha, lab.is_sky)
    uniforms = {each.name: each for each in variables_of(code) if "uniform" in each.qualifiers}
    own = {name: each for name, each in lab.properties.items() if name in uniforms}
    controls = {name: Control(_is_color(each)) for name, each in own.items()}
    drawn = Pass(
        listing,
        code,
        "main",
        sliders=dict(_sliders(uniforms, lab.properties)),
        host=with_own_names(UNITY),
        prelude=f"vec4 gl_Position; vec2 gl_Corner; {REMAINDERS}",
        samplers={
            name: _input(name, own.get(name), each.type, is_linear)
            for name, each in uniforms.items()
            if TYPES.get(each.type) in SAMPLERS
        },
        colors=[name for name, each in controls.items() if each.is_color and is_linear],
    )
    original = Original(
        UNITY.name, "sky" * lab.is_sky, modes=modes, is_cut_out=not has_alpha, controls=controls
    )
    notes = []
    if _ON_SCREEN.search(whole.code):
        notes.append(
            f"{whole.path.name} goes by the screen, so it is learned as if it filled that."
        )
    return Effect([drawn], plain_credit(library), notes, original, lab.is_sky, state=whole.code)


def _pragmas(code: str) -> list[str]:
    return re.findall(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+([^/\n]*)", code)


def _keywords(pragmas: Sequence[Sequence[str]], switched: set[str]) -> Iterator[str]:
    """Of each set, the one that a property switches on, or else the one that Unity starts with."""
    for kind, *words in filter(None, pragmas):
        if kind.startswith(("multi_compile", "shader_feature")):
            first = words[:1] if words[1:] or kind.startswith("multi") else []
            yield from ([each for each in words if each in switched] or first)[:1]


def _check_unlit(lab: ShaderLab, entries: Mapping[str, str], code: str) -> None:
    def line_of(pragma: str) -> int:
        return 1 + re.split(rf"pragma\s+{pragma}\b", code)[0].count("\n")

    if "surface" in entries:
        raise GlslError(
            f"`#pragma surface` reads the scene's lights. {UNITY.instead}", line_of("surface")
        )
    for stage in ("geometry", "hull"):
        if stage in entries:
            raise GlslError(f"a {stage} shader is not supported", line_of(stage))
    for stage in ("vertex", "fragment"):
        if not entries.get(stage, "").isidentifier():
            raise GlslError(f"there is no `#pragma {stage}` that names a function")


def _both(vertex: Stage, fragment: Stage, has_alpha: bool, is_sky: bool) -> list[Token]:
    read = {each.name: each.type for each in variables_of(vertex.tokens) if "in" in each.qualifiers}
    given = _ATTRIBUTES | (_SKY_ATTRIBUTES if is_sky else {})
    attributes = {
        name: f"{type}({given.get(name.removeprefix('gl_In_'), 'vec4(0)')})"
        for name, type in read.items()
    }
    # The two stages meet where their semantics are the same.
    fed = {
        f"gl_In_{key}": f"gl_Out_{key}" if key in vertex.outputs else name
        for key, name in fragment.inputs.items()
    }
    color = next((f"gl_Out_{key}" for key in fragment.outputs), "gl_FragColor")
    tokens = joined(
        renamed(fragment.tokens, fed), vertex.tokens, attributes=attributes, per_pixel=is_sky
    )
    alpha = f"clamp({color}.a, 0.0, 1.0)" if has_alpha else "1.0"
    is_whole = any(each.name == color and each.type == "vec4" for each in variables_of(tokens))
    return [*tokens[:-1], *tokens_in(f"{color}.a = {alpha}; }}" if is_whole else "}")]


def _is_color(own: Property) -> bool:
    """Such that a project in linear light converts it."""
    return (own.type == "color" and not own.has("HDR")) or own.has("Gamma")


def _sliders(
    uniforms: Mapping[str, Variable], properties: Mapping[str, Property]
) -> Iterator[tuple[str, Slider]]:
    for name, each in uniforms.items():
        type, own = TYPES.get(each.type), properties.get(name)
        if not type or not (type.is_scalar or type.is_vector) or each.dimension:
            continue
        if own:
            numbers = [*own.numbers, *[0, 0, 0, 1][len(own.numbers) :]]
            low, high = ([end] for end in own.ends[:2]) if own.ends[1:] else (None, None)
            slider = Slider(type, numbers[: type.size], low, high)
            yield name, replace(slider, means="color") if own.type == "color" else slider
        elif name == LIGHT:
            yield name, Slider(type, USUAL_LIGHT)
        elif name.endswith("_ST"):
            yield name, Slider(type, [1, 1, 0, 0][: type.size])


def _input(name: str, own: Property | None, type: str, is_linear: bool) -> Input:
    is_data = bool(own and (own.has("Normal") or own.image == "bump"))
    sampling = Sampling("linearmipmapnearest", srgb=is_linear and not is_data)
    if UNITY.refusal(name):
        what = "the depth of what lies" if "Depth" in name else "what lies"
        return Input("file", sampling=sampling, origin=SCREEN.replace("what lies", what))
    if not own or type != "sampler2D":
        return Input("file", sampling=sampling)
    look = own.image if own.image in _BLANKS else "grey"
    blank = partial(np.full, (4, 4, 4), _BLANKS.get(look, 0.5), np.float32)
    warning = f"{name} has no texture, so it is plain {look}, as in Unity."
    return Input("file", sampling=sampling, made=blank, warning=warning)
