"""The program that an export holds. A material's takes a UV, and its samplers choose levels."""

from __future__ import annotations

from dataclasses import replace

from ..checkpoint.checkpoint import Checkpoint
from ..codegen.names import DEFAULT_NAME, argument_names
from ..codegen.program import Function, Let, Named, Notes, Program, Result, Return
from ..signature.domains.surface import Surface
from ..signature.roles import ROLES
from .model import Network
from .program import arguments, program

# What the engines' own code around the function uses.
_TAKEN = (*ROLES, "uv", "maps", "place", "x", "y", "uv_scale", "uv_offset", "mid_grey", "position")
_NOTES = (
    ("uv", "(0, 0) at the top left of the maps to (1, 1) at their bottom right; it repeats."),
    ("", "Call it in a fragment shader, and not under a branch that differs between pixels."),
)
_RESULT = (
    "what a sampler would read from each map. Colour and emission are sRGB. The normal is as in "
    "an OpenGL normal map: 2 * normal - 1 is the vector, and its y points to the top of the map."
)


def exported_arguments(model: Network, name: str = DEFAULT_NAME) -> Named:
    signature = model.signature
    if not isinstance(signature.domain, Surface):
        return arguments(model, name)
    # The function's own variables are latent0_tap0, b3, out_c1 and the like.
    wanted = (u.name + "_value" * u.name[-1].isdigit() for u in signature.uniforms)
    names = argument_names(wanted, name, _TAKEN)
    return [(2, "uv"), *zip((each.size for each in signature.uniforms), names, strict=True)]


def exported(checkpoint: Checkpoint[Network], name: str, out_of_range: str) -> Program:
    plain, signature = program(checkpoint, name, out_of_range), checkpoint.signature
    if not isinstance(surface := signature.domain, Surface):
        return plain
    taken = exported_arguments(checkpoint.model, name)
    sliders = dict(zip((each for _, each in taken[1:]), signature.uniforms, strict=True))
    ts = [t for argument, each in sliders.items() for t in each.code(argument)]
    fields = {"x": "2.0 * uv.x - 1.0", "y": "2.0 * uv.y - 1.0"}
    fields |= dict(zip(signature.named_fields, ts, strict=True))

    *layers, ending = plain.filtered().functions[0].body
    assert isinstance(ending, Return)
    members = [(ROLES[role].channels, role) for role in surface.roles]
    result = Result(f"{name}_result", signature.outputs, members)
    body = [*(Let(1, *each) for each in fields.items()), *layers, Return(result, ending.values)]
    types = {argument: each.type for argument, each in sliders.items() if each.is_whole}

    ranges = ((argument, f"{each.range_text}.") for argument, each in sliders.items())
    size = "as maps of {}x{}, with all their mip levels.".format(*surface.size)
    notes: Notes = [*_NOTES, *ranges, ("result", _RESULT), ("size", size)]
    title = f"{name}({', '.join(each for _, each in taken)}): a {checkpoint.model.describe()}"
    function = Function(name, taken, result, body, types)
    return replace(plain, title=title, notes=notes, functions=[function])
