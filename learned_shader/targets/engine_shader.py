"""What an engine's material is made of: its uniforms, and one function that gives its colour."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..codegen.atlas import flattened
from ..codegen.expressions import literal, vector
from ..codegen.languages import Language
from ..codegen.names import argument_names
from ..codegen.program import Call, Function, Let, Program, Result, Return, Statement, Var, When
from ..codegen.program import components as components_of
from ..hosts.original import Control
from ..signature.roles import ROLES
from ..signature.signature import Signature
from ..signature.uniforms import DIRECTION, LIGHT, PARAMETER
from .controls import arguments as slice_arguments
from .defaults import Values
from .export import Export
from .kept import Kept, kept_uniforms

SPEED = "playback_speed"
_OURS = [PARAMETER, SPEED, "mid_grey", "time_rollover"]
# What the engines' own code around the function uses.
_TAKEN = [SPEED, "uv", "shown", "shown_part", "time", "picture", "position", "normal"]
_TAKEN += ["mid_grey", "time_rollover"]
_TAKEN += "xyzwe"  # Saved materials know uniforms with these names as x_value and so on.
# And what a lit material has beside its sliders.
_LIT_TAKEN = [*ROLES, "uv_scale", "uv_offset", "flipY", "maps", "diffuse", "emissive", "map"]


class HostUniform(NamedTuple):
    """A uniform of the host's: one number with its range, a direction, or a texture to read."""

    name: str
    type: str  # float, int, bool, direction or map
    start: tuple[float, ...] = ()
    low: float = 0.0
    high: float = 0.0
    size: int = 1  # as the picture's function takes it
    # The uniform of the original's that it is all or part of, and which part.
    kept: Kept | None = None
    axis: str = ""


@dataclass(frozen=True)
class EngineShader:
    """The program ends with NAME_picture, which takes a place and then each uniform.

    The place is `xy`, or for a sky a direction. The result is four numbers in the model's colour
    space. The host adds `speed` times its time to the uniform that `plays`.
    """

    program: Program
    uniforms: list[HostUniform]
    plays: str | None
    speed: float
    is_sky: bool
    cycle: float | None  # of the uniform that plays: how far it goes before the picture repeats

    @classmethod
    def of(cls, export: Export, language: Language, stages: Collection[str] = ()) -> EngineShader:
        """`stages` are functions that the engine's shader has, beside what its host reserves."""
        program, signature = flattened(export.program), export.checkpoint.signature
        function, is_sky = program.functions[-1], signature.domain.material == "sky"
        taken = [*stages, *(name for _, name in program.functions[0].arguments)]
        ours = [*(f"{prefix}{each}" for each in _OURS for prefix in ("", "_")), export.name]
        kept = {each.name: each for each in kept_uniforms(export.original, signature, ours)}
        for each in signature.uniforms if is_sky else ():
            if (each.name, each.type) == (LIGHT, DIRECTION):
                # It is the engine's own, or else the export's. No shader's user declared it.
                if export.host.reserves(LIGHT):
                    kept[LIGHT] = Kept(each, Control(scope="built_in"))
                else:
                    kept.pop(LIGHT, None)
        uniforms = _named_uniforms(export, program, taken, kept)
        if signature.outputs > 4:
            uniforms.append(HostUniform("shown_part", "int", (0,), 0, signature.targets - 1))

        taking = [
            (3, "direction") if is_sky else (2, "xy"),
            *((each.size, f"in_{each.name}") for each in uniforms),
        ]
        body = list(_picture(signature, function, uniforms, is_sky, language))
        picture = Function(f"{export.name}_picture", taking, Result("", 4), body)
        plays = None if signature.still else uniforms[len(signature.domain.maps)].name
        axis = signature.parameters[0]
        program = replace(program, functions=[*program.functions, picture])
        span, crossings = axis.high - axis.low, {"wrap": 1, "mirror": 2}.get(export.out_of_range)
        cycle = crossings * span if plays and crossings else None
        # An engine's shader was drawn by its clock.
        speed = 1.0 if export.original else span / axis.seconds
        return cls(program, uniforms, plays, speed, is_sky, cycle)

    @classmethod
    def lit(cls, export: Export, language: Language) -> EngineShader:
        """Of a material. Its place is a UV, and its result has the maps."""
        program, signature = export.program, export.checkpoint.signature
        function, uniforms = program.functions[-1], _named_uniforms(export, program, _LIT_TAKEN, {})
        given = {f"in_{each.name}": each for each in uniforms}
        whole = {name for name, each in given.items() if each.type == DIRECTION}
        call = Call(
            function.name,
            ["uv", *slice_arguments(signature, [*given], language, whole)],
            function.result,
        )
        taking = [(2, "uv"), *((each.size, name) for name, each in given.items())]
        maps = Function(f"{export.name}_maps", taking, function.result, [call])
        return cls(replace(program, functions=[function, maps]), uniforms, None, 0.0, False, None)

    @property
    def light(self) -> HostUniform | None:
        """Of a sky: the one that the scene's light sets."""
        ways = (each for each in self.uniforms if self.is_sky and each.type == DIRECTION)
        return next((each for each in ways if (each.kept or each).name == LIGHT), None)

    @property
    def own(self) -> list[HostUniform]:
        """Those that are not the original's."""
        return [each for each in self.uniforms if not each.kept]

    @property
    def kept(self) -> list[Kept]:
        return list(dict.fromkeys(each.kept for each in self.uniforms if each.kept))

    @property
    def defaults(self) -> Values:
        starts = {each.name: each.start for each in self.own if each.type != "map"}
        # As the shaders declare them.
        starts |= {
            each.name: (*np.round(each.start, 6),) for each in self.own if each.type == DIRECTION
        }
        starts |= {each.name: each.start for each in self.kept}
        starts |= {SPEED: (self.speed,)} if self.plays else {}
        return {name: list(map(float, start)) for name, start in starts.items()}


def _named_uniforms(
    export: Export, program: Program, taken: Collection[str], kept: Mapping[str, Kept]
) -> list[HostUniform]:
    # Some engines refuse a local variable with the name of a uniform.
    used = {*_TAKEN, *taken}.union(*(each.variables for each in program.functions))
    uniforms, reserves = list(_uniforms(export.checkpoint.signature, kept)), export.host.reserves
    wanted = (f"{name}_value" if reserves(name) else name for name, *_ in uniforms)
    return [
        uniform if uniform.name == PARAMETER else uniform._replace(name=name)
        for uniform, name in zip(uniforms, argument_names(wanted, export.name, used), strict=True)
    ]


def _uniforms(signature: Signature, kept: Mapping[str, Kept]) -> Iterator[HostUniform]:
    for name, channels, _ in signature.domain.maps:
        yield HostUniform(f"{name}_map", "map", size=channels)
    for at, axis in enumerate(signature.parameters):
        if not axis.still and signature.domain.plays:
            start = axis.from_t(0) if at else axis.low
            yield HostUniform(
                axis.name if at else signature.parameter_name, "float", (start,), *axis
            )
    across = signature.domain.across
    for each in signature.adjustable:
        controls, across = each.controls[across:], max(across - len(each.controls), 0)
        if each.type == DIRECTION and len(controls) == 2:
            way = (*np.ravel(each.default).tolist(),)
            yield HostUniform(each.name, DIRECTION, way, size=3, kept=kept.get(each.name))
            continue
        type = {"uint": "int", DIRECTION: "float"}.get(each.type, each.type)
        for label, low, high, first, _ in controls:
            own = HostUniform(re.sub("[. ]", "_", label), type, (first,), low, high)
            yield own._replace(kept=kept.get(each.name), axis=label.removeprefix(each.name))


def _picture(
    signature: Signature,
    function: Function,
    uniforms: list[HostUniform],
    is_sky: bool,
    language: Language,
) -> Iterator[Statement]:
    given = [f"in_{uniform.name}" for uniform in uniforms]
    domain = signature.domain
    if domain.across:
        yield Let(2, "uv", "vec2(0.5 + 0.5 * xy.x, 0.5 - 0.5 * xy.y)")
    maps, given = given[: len(domain.maps)], given[len(domain.maps) :]
    parameters = ["0.0" if axis.still else given.pop(0) for axis in signature.parameters]
    arguments = maps or ["direction" if is_sky else "xy" for _ in domain.exported]
    if len(arguments) + len(signature.adjustable) < len(function.arguments):
        arguments.append(vector(parameters))
    whole = {f"in_{uniform.name}" for uniform in uniforms if uniform.type == DIRECTION}
    arguments += slice_arguments(signature, given, language, whole)
    yield Call(function.name, arguments, function.result, "found")

    outputs = components_of([(size, f"found_{part}") for size, part in function.result.parts])
    outputs = list(map(signature.normalized, outputs))
    fours = [outputs[at : at + 4] for at in range(0, len(outputs), 4)]
    fours = [outputs * 3] if len(outputs) == 1 else fours
    colors = [[*[*four, "0.0", "0.0"][:3], four[3] if signature.alpha else "1.0"] for four in fours]
    yield Var(4, "shown", vector(colors[0]))
    for at, color in enumerate(colors[1:], 1):
        yield When(f"in_shown_part > {literal(at - 0.5)}", f"shown = {vector(color)}")
    yield Return(Result("", 4), components_of([(4, "shown")]))
