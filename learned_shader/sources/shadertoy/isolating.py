"""Takes one function out of a GLSL shader, as a pass that calls it and shows its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...base.errors import ArgumentError
from ...glsl.names import Function
from ...glsl.tokens import lines_of
from ...glsl.types import TYPES
from ...sampling.source import Settings
from ...signature.varying import Declared
from ..buffers import PICTURE
from ..function import PURE, padded
from ..materials.procedural import PART, members_of, parts_of
from ..wgsl.module import Module
from .effect import Pass
from .translating import Translated, translated

UV = "gl_Place"  # the uniform through which a material's function gets it
_MOST_LISTED = 40
_DERIVATIVES = "takes derivatives, as dFdx and fwidth do. To read a texture, use textureLod"


class Isolated(NamedTuple):
    own: Translated
    arguments: dict[str, Declared]
    outputs: int
    maps: Mapping[str, int] = {}  # if it gives a material's: the floats in each of its results

    def uniform_of(self, name: str) -> str:
        """The one through which the pass takes an argument. Other names are uniforms already."""
        return f"gl_Argument{[*self.arguments].index(name)}" if name in self.arguments else name


def isolated(passes: Sequence[Pass], settings: Settings, file: str) -> Isolated:
    """From the last pass that has it."""
    name, known = settings["function"], dict[str, None]()
    for each in reversed(passes):
        source = replace(each, function=name, target=PICTURE)
        defined = _calling(source, settings, "", "0.0").translation.defined
        if overloads := [function for function in defined if function.name == name]:
            break
        known |= dict.fromkeys(f.name for f in defined if not f.name.startswith(("gl_", "main")))
    else:
        listed = ", ".join([*known][:_MOST_LISTED]) + (
            ", and more" if [*known][_MOST_LISTED:] else ""
        )
        raise ArgumentError(f"{file} has no function {name!r}. It has {listed or 'none'}.")

    function = _chosen(source, overloads, settings)
    if material := _material(source, function, settings):
        return material
    for label, direction, type in zip(
        function.labels, function.directions, function.parameters, strict=True
    ):
        if direction != "in" or not (type.is_scalar or type.is_vector):
            what = f"a {type}" if direction == "in" else f"`{direction}`"
            raise _refusal(source, function, f"its argument `{label}` is {what}. {PURE}")
    result = function.result
    if result.kind != "float" or not (result.is_scalar or result.is_vector):
        raise _refusal(source, function, f"it returns {result}. {PURE}")

    taken = {f"gl_Argument{at}": type for at, type in enumerate(function.parameters)}
    uniforms = "".join(f"uniform {type} {label};" for label, type in taken.items())
    own = _calling(source, settings, uniforms, padded(f"{name}({', '.join(taken)})", result.size))
    _check_pure(own)
    types = (Declared(type.kind, type.size) for type in function.parameters)
    return Isolated(own, dict(zip(function.labels, types, strict=True)), result.size)


def _material(source: Pass, function: Function, settings: Settings) -> Isolated | None:
    """If it returns a struct of maps, or has them as `out` arguments."""
    arguments = list(zip(function.labels, function.directions, function.parameters, strict=True))
    results = {label: type for label, direction, type in arguments if direction != "in"}
    is_struct = function.result.kind == "struct"
    sizes = {
        label: type.size if type.kind == "float" and not type.is_matrix else 0
        for label, type in (function.result.members if is_struct else results.items())
    }
    if not (members := members_of(sizes, function.name)):
        return None
    if [type for _, direction, type in arguments if direction == "in"] != [TYPES["vec2"]]:
        reason = "it gives a material's maps, so it must take one vec2, the UV. "
        raise _refusal(source, function, reason + "Make any other argument a uniform.")
    passed = (f"gl_Map_{label}" if label in results else UV for label in function.labels)
    call = f"{function.name}({', '.join(passed)});"
    call = f"{function.result} gl_Maps = {call}" if is_struct else call
    variables = "".join(f"{type} gl_Map_{label};" for label, type in results.items())
    *fours, color = parts_of(members, "gl_Maps." if is_struct else "gl_Map_")
    for at, four in reversed(list(enumerate(fours))):
        color = f"{PART.name} < {at}.5 ? vec4({four}) : vec4({color})"
    uniforms = f"uniform vec2 {UV}; uniform float {PART.name};"
    own = _calling(source, settings, uniforms, color, variables + call)
    _check_pure(own, may_derive=True)
    return Isolated(own, {}, 4, sizes)


def _calling(
    source: Pass, settings: Settings, declarations: str, color: str, statements: str = ""
) -> Translated:
    code = f"{declarations} void gl_Function() {{ {statements} gl_FragColor = vec4({color}); }}"
    tokens = [
        *source.tokens,
        *(token._replace(line=0) for line in lines_of(code) for token in line),
    ]
    given = [*settings["uniforms"], *settings["vary"]]
    return translated(replace(source, tokens=tokens), settings["channels"], given)


def _chosen(source: Pass, overloads: Sequence[Function], settings: Settings) -> Function:
    """The ranges tell overloads apart: by their names, and then by their counts of numbers."""
    vary = settings["vary"]
    sizes = {k: 3 if v == "direction" else v and max(map(len, v)) for k, v in vary.items()}

    def fit(each: Function) -> tuple[int, ...]:
        same = [
            sizes.get(label) == type.size
            for label, type in zip(each.labels, each.parameters, strict=True)
        ]
        return vary.keys() >= {*each.labels}, len(vary.keys() & each.labels), sum(same)

    best = [each for each in overloads if fit(each) == max(map(fit, overloads))]
    if best[1:]:
        spelt = (", ".join(map("{} {}".format, each.parameters, each.labels)) for each in best)
        raise ArgumentError(
            f"There are {len(best)} of {source.function}, which take ({') or ('.join(spelt)}). "
            "To pick one, give each of its arguments a --vary with that many numbers at each end."
        )
    return best[0]


def _check_pure(own: Translated, may_derive: bool = False) -> None:
    source, reached = own.source, own.translation.reached
    written = set[str]().union(*(each.body.assigned for each in reached))
    setters = {
        code: each.name for each in own.translation.defined for code in each.body.assigned - written
    }
    declarations = Module(own.translation.code).declarations
    for each in reached:
        inputs = [own.inputs.get(own.aliases.get(name, name)) for name in each.reads]
        reasons = {
            _DERIVATIVES: each.body.derivatives and not may_derive,
            "discards its pixel": each.body.discards,
            "reads gl_FragCoord. Make that an argument": "gl_FragCoord" in each.reads,
            "reads a buffer": any(input and input.kind == "buffer" for input in inputs),
        }
        for code in sorted(setters.keys() & declarations[each.wgsl].words):
            variable = code.partition("_")[2]
            reasons[f"reads `{variable}`, which `{setters[code]}` sets. Make that an argument"] = (
                True
            )
        for reason in filter(reasons.get, reasons):
            raise _refusal(source, each, f"`{each.name}` {reason}.")


def _refusal(source: Pass, where: Function, reason: str) -> ArgumentError:
    problem = f"{source.function} cannot be learned: {reason}"
    return ArgumentError(source.listing.message(where.body.line, problem))
