"""Draws a Godot shader as the engine would on a rectangle that fills the view, or as its sky."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from .....glsl.errors import GlslError
from .....glsl.outline import Variable, renamed, texts, tokens_in
from .....glsl.tokens import Token
from .....glsl.types import TYPES
from .....gpu.templates import render
from .....hosts.godot import GODOT, GODOT_KINDS, GODOT_MODES
from .....hosts.original import Control, Original
from .....sampling.source import Settings
from ...conventions import with_own_names
from ...crediting import plain_credit
from ...effect import Effect, Input, Pass, Slider
from ...library import Library
from ...listing import Listing
from ...vertices import Varying, interpolating
from .declarations import Declarations
from .material import Material
from .samplers import input_of

_MACROS = {
    "RENDERER_COMPATIBILITY": "0",
    "RENDERER_MOBILE": "1",
    "RENDERER_FORWARD_PLUS": "2",
}
# With the hints that would make a sampler of the shader's own the same.
_SAMPLERS = {
    "TEXTURE": [],
    "SCREEN_TEXTURE": ["hint_screen_texture"],
    "DEPTH_TEXTURE": ["hint_depth_texture"],
}
_ON_SCREEN = {"SCREEN_UV", "FRAGCOORD"}
_PLACED = {*_ON_SCREEN, "MODEL_MATRIX", "CANVAS_MATRIX", "SCREEN_MATRIX", "WORLD_MATRIX"}
_MOVING = re.compile(r"\bVERTEX (\. \w+ )?[-+*/]?= ")


def read_godot(library: Library, settings: Settings) -> Effect:
    material = Material(library)
    listing = Listing(library, [material.text])
    renderer = {"CURRENT_RENDERER": "0" if material.is_compatibility else "2"}
    tokens = renamed(listing.tokens(_MACROS | renderer), {"main": "gl_OwnMain"})
    with listing.placing():
        shader = Declarations(tokens, material)
        if not settings["function"]:
            _check_unlit(shader)
    kind, names = shader.kind, set(texts(tokens))
    # A light shines once it has a direction.
    given = {*settings["vary"], *settings["uniforms"]}
    lights = [number for number in range(4) if f"LIGHT{number}_DIRECTION" in given]
    lit = sorted(name for name in names | given if re.fullmatch(r"LIGHT[0-3]_[A-Z]+", name))
    towards = Slider(TYPES["vec3"], means="direction")
    directions = {name: towards for name in lit if name.endswith("DIRECTION") and kind == "sky"}
    values = {"kind": kind, "version": material.version, "names": names, "shader": shader}
    items = [token for item in shader.items for token in item]
    is_flat = kind == "canvas_item"
    is_srgb = is_flat or material.is_compatibility
    own = Pass(
        listing,
        items if settings["function"] else _with_main(shader, values),
        "main",
        sliders=directions | shader.sliders,
        host=with_own_names(
            replace(GODOT_KINDS[kind], color_space="srgb" if is_srgb else "linear")
        ),
        prelude=render("hosts/godot.glsl", lights=lights, **values),
        samplers=_built_in_samplers(material, names, is_flat) | shader.samplers,
        colors=[name for name, each in shader.controls.items() if each.is_color and not is_srgb],
    )
    is_on_screen = bool(names & _ON_SCREEN) and not names & {"UV", "VERTEX"}
    original = Original(
        GODOT.name,
        kind,
        material.version,
        tuple(mode for mode in shader.modes if re.fullmatch(GODOT_MODES, mode)),
        is_on_screen,
        kind == "spatial" and ("ALPHA_SCISSOR_THRESHOLD" in names or "ALPHA" not in names),
        controls=dict.fromkeys(lit, Control(scope="built_in")) | shader.controls,
    )
    notes = _notes(library.root.name, shader, () if is_on_screen else names)
    if lit and not lights and kind == "sky":
        notes.append(
            "This sky has no light. --uniform LIGHT0_DIRECTION X,Y,Z gives it one, and with "
            "--vary LIGHT0_DIRECTION the export follows the scene's."
        )
    state = "".join(f"{name} = {code};" for name, code in material.used.items())
    notes = material.notes + ([] if settings["function"] else notes)
    return Effect([own], plain_credit(library), notes, original, kind == "sky", state)


def _built_in_samplers(material: Material, names: set[str], is_flat: bool) -> dict[str, Input]:
    found = {
        name: input_of(material, Variable(name, "sampler2D"), "", hints, is_flat)
        for name, hints in _SAMPLERS.items()
    }
    return {k: v if k in names else replace(v, warning="") for k, v in found.items()}


def _check_unlit(shader: Declarations) -> None:
    if "unshaded" in shader.modes:
        return
    if shader.kind == "spatial":
        raise GlslError(
            "this `spatial` shader is not `unshaded`, so its picture depends on the scene's "
            "lights. --function NAME learns one of its functions, or as a material one that gives "
            "its maps",
            shader.line,
        )
    if light := shader.stages.get("light"):
        raise GlslError(f"`light()` reads the scene's lights. {GODOT.instead}", light[0].line)


def _with_main(shader: Declarations, values: Mapping[str, object]) -> list[Token]:
    """Its varyings become plain variables, which `main` sets."""
    tokens = [
        token
        for item in shader.items
        for token in item
        if item[0].text != "varying" or token.text not in ("varying", "flat", "smooth")
    ]
    tokens += [token for name, item in shader.stages.items() if name != "light" for token in item]
    code, vertex = "", set(texts(shader.stages.get("vertex", [])))
    if vertex:
        # Those that the vertex function leaves alone keep their exact values.
        shared = {"UV": "vec2", "COLOR": "vec4"}
        own = [Variable(name, type) for name, type in shared.items() if vertex & {name, "VERTEX"}]
        varyings = [Varying(each, each.name) for each in (*shader.varyings, *own)]
        code = interpolating(varyings, "gl_StartVertex(); vertex();", "gl_Placed()")
    return tokens + tokens_in(code + render("hosts/godot_main.glsl", vertex=vertex, **values))


def _notes(name: str, shader: Declarations, names: Collection[str]) -> list[str]:
    notes = []
    if placed := ", ".join(sorted(_PLACED.intersection(names))):
        notes.append(f"{name} reads {placed}, so it is learned as if it filled the screen.")
    if _MOVING.search(" ".join(texts(shader.stages.get("vertex", [])))):
        notes.append(f"{name} moves its vertices. Only what falls in its rectangle is learned.")
    return notes
