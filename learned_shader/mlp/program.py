"""Writes a network as a program. Its weights are literals, so it loads nothing but textures."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from string import ascii_lowercase

import numpy as np

from ..base.arrays import Floats
from ..checkpoint.checkpoint import Checkpoint
from ..codegen.expressions import TYPES, literal, sine, vector, weight_literal
from ..codegen.mipmaps import Mipmaps
from ..codegen.names import DEFAULT_NAME, argument_names
from ..codegen.program import (
    Accumulate,
    Call,
    Function,
    Let,
    Named,
    Notes,
    Program,
    Rectify,
    Result,
    Return,
    Statement,
    Units,
    Var,
    When,
    components,
)
from ..codegen.textures import Texture
from ..encodings.encoding import Code
from ..signature.axis import PARAMETER_FIELDS, Axis
from ..signature.uniforms import DIRECTION, PARAMETER, Uniform
from .model import Network
from .pruning import pruned

_OUTSIDE = {"clamp": "is clamped", "wrap": "wraps around", "mirror": "runs back and forth"}
_COLORS = {
    "linear": "linear RGB, not clamped. Encode it to sRGB for display.",
    "srgb": "sRGB-encoded RGB, not clamped. Decode it for lighting or for an sRGB target.",
}


def program(checkpoint: Checkpoint[Network], name: str, out_of_range: str) -> Program:
    """Defines `NAME`, and `NAME_network`, which takes the coordinates, for it to call."""
    return program_with(
        checkpoint, name, out_of_range, *pruned(checkpoint.model, checkpoint.weights)
    )


def program_with(
    checkpoint: Checkpoint[Network],
    name: str,
    out_of_range: str,
    layers: Network,
    weights: Floats,
    first_biases: str | None = None,
) -> Program:
    """With other layers in place of the checkpoint's. `first_biases` names an array of vec4s."""
    model, result = checkpoint.model, Result(f"{name}_result", checkpoint.model.outputs)
    encoding = _encoding(model, checkpoint.weights)
    body = [*encoding.statements, *_layers(layers, weights, result, first_biases)]
    network = Function(
        f"{name}_network", [(1, axis) for axis in model.signature.coordinates], result, body
    )
    taken = arguments(model, name)
    types = {argument: each.type for argument, each in _named(model, name) if each.is_whole}
    outer = Function(name, taken, result, list(_call(model, name, out_of_range)), types)
    title = f"{name}({', '.join(argument for _, argument in taken)}): a {model.describe()}"
    notes = _notes(checkpoint, name, out_of_range)
    return Program(
        name, title, notes, [network, outer], encoding.textures, mipmaps=encoding.mipmaps
    )


def arguments(model: Network, name: str = DEFAULT_NAME) -> Named:
    count, first = len(_parameters(model, name)), _names(model, name)[0]
    named = [(each.size, argument) for argument, each in _named(model, name)]
    return [*model.signature.domain.exported, *([(count, first)] if count else []), *named]


def _names(model: Network, name: str) -> list[str]:
    """In code: the parameter's, and then those of the uniforms or of a function's arguments."""
    signature = model.signature
    rest = [each.name for each in signature.adjustable]
    if signature.parameter_name == PARAMETER:
        return [PARAMETER, *argument_names(rest, name)]
    return argument_names([signature.parameter_name, *rest], name)


def _named(model: Network, name: str) -> list[tuple[str, Uniform]]:
    signature = model.signature
    return list(zip(_names(model, name)[1:], signature.adjustable, strict=True))


def _parameters(model: Network, name: str) -> list[tuple[str, Axis]]:
    """A picture's function always has a parameter, so that one can stand in for another."""
    signature = model.signature
    if signature.inputs and signature.still:
        return []
    names = components([(len(signature.parameters), _names(model, name)[0])])
    return list(zip(names, signature.parameters, strict=True))


def _encoding(model: Network, weights: Floats) -> Code:
    """It leaves the first layer's inputs in a0, a1 and so on."""
    statements: list[Statement] = []
    features: list[str] = []
    textures: list[Texture] = []
    mipmaps: list[Mipmaps] = []
    for slot in model.slots:
        code = slot.encoding.code(model.signature, model.tensors_of(slot, weights), len(textures))
        statements += code.statements
        features += code.features
        textures += code.textures
        mipmaps += code.mipmaps
    features += ["0.0"] * 3
    for at in range(0, model.shape[0], 4):
        statements.append(Units(4, f"a{at // 4}", vector(features[at : at + 4])))
    return Code(statements, features, textures, mipmaps)


def _layers(
    model: Network, weights: Floats, result: Result, first_biases: str | None
) -> Iterator[Statement]:
    """The first layer's units are in b0, b1 and so on, four to each; the second's in c0, c1."""
    for depth, layer in enumerate(model.layers):
        below, own = ascii_lowercase[depth], ascii_lowercase[depth + 1]
        spare = layer.rows - layer.outputs
        matrix = np.pad(layer.weight(weights), ((0, spare), (0, 0)))
        biases = np.pad(layer.bias(weights), (0, spare))
        blocks = [(min(4, layer.rows - at), f"{own}{at // 4}") for at in range(0, layer.rows, 4)]
        for number, (size, name) in enumerate(blocks):
            units = slice(4 * number, 4 * number + 4)
            columns = [list(map(weight_literal, column)) for column in matrix[units].T]
            yield ""
            start = vector(list(map(weight_literal, biases[units])))
            yield Units(
                size, name, f"{first_biases}[{number}]" if first_biases and not depth else start
            )
            for at in range(0, layer.inputs, 4):
                yield Accumulate(name, f"{below}{at // 4}", columns[at : at + 4])
            if layer.activation == "relu":
                yield Rectify(size, name)
            elif layer.activation:
                yield f"{name} = {sine(name)}"
    yield from (Let(size, f"out_{name}", f"{TYPES[size - 1]}({name})") for size, name in blocks)
    outputs = components([(size, f"out_{name}") for size, name in blocks])
    yield Return(result, model.transformed(outputs))


def _call(model: Network, name: str, out_of_range: str) -> Iterator[Statement]:
    """From the arguments in the source's units to the network's coordinates."""
    domain = model.signature.domain
    ts, parameters = [], _parameters(model, name)
    for t, (parameter, (low, high)) in zip(PARAMETER_FIELDS, parameters, strict=False):
        half_span = max((high - low) / 2, float(np.finfo(np.float32).tiny))
        yield Var(1, t, f"({parameter} - ({literal((low + high) / 2)})) / {literal(half_span)}")
        is_outside = f"{parameter} < {literal(low)} || {parameter} > {literal(high)}"
        if out_of_range == "wrap":
            yield When(is_outside, f"{t} -= 2.0 * floor(0.5 * {t} + 0.5)")
        elif out_of_range == "mirror":
            yield When(is_outside, f"{t} = 1.0 - abs({t} - 1.0 - 4.0 * floor(0.25 * {t} + 0.25))")
        ts.append(f"clamp({t}, -1.0, 1.0)")
    statements, place = domain.unpacked()
    yield from statements
    named = [each.code(argument) for argument, each in _named(model, name)]
    own, sliders = named[: len(domain.arguments)], named[len(domain.arguments) :]
    axes = list(chain(place, *own, ts or ["0.0"], *sliders))
    yield Call(f"{name}_network", axes, Result(f"{name}_result", model.outputs))


def _notes(checkpoint: Checkpoint[Network], name: str, out_of_range: str) -> Notes:
    model, signature = checkpoint.model, checkpoint.signature
    notes = list(signature.domain.notes())
    for label, axis in _parameters(model, name):
        span = f"{axis.low:.9g} to {axis.high:.9g}; outside that it {_OUTSIDE[out_of_range]}."
        notes.append((label, "ignored: this is a still." if axis.still else span))
    for label, each in _named(model, name):
        beyond = "it is normalized" if each.type == DIRECTION else "outside that it is clamped"
        notes.append((label, f"{each.range_text}; {beyond}."))
    if not signature.domain.gives_colors:
        return [*notes, ("result", f"as the source's {signature.domain.noun} gives it.")]
    colors = _COLORS[signature.color_space] + (
        " Then alpha, as learned." if signature.alpha else ""
    )
    notes.append(
        ("result", colors if signature.colors == 3 else "the source's channels, in order.")
    )
    return [*notes, *signature.domain.size_notes(checkpoint.size)]
