"""Writes a network as a function in a shader language."""

from __future__ import annotations

from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from ..base.arrays import Floats
from ..codegen.header import header
from ..codegen.interface import arguments, components, grid_features, place_arguments, result_of
from ..codegen.languages import Language
from ..codegen.names import DEFAULT_NAME
from ..core.reading import Checkpoint
from ..encodings.fourier import grid_point, shader_encoding
from ..encodings.grid_textures import grid_textures
from ..gpu.templates import render
from .model import PARAMETER_NAMES, Model
from .pruning import pruned


@dataclass(frozen=True)
class Block:
    """Up to four units of a layer: their biases, and statements that add the rest."""

    name: str
    bias: list[str]
    sums: list[str]
    activation: str | None


def emit(
    checkpoint: Checkpoint,
    language: Language,
    name: str = DEFAULT_NAME,
    out_of_range: str = "clamp",
    stem: str | None = None,
    group: int = 1,
) -> str:
    """Defines `NAME`, and `NAME_network`, which takes the model's axes, for it to call.

    `stem` starts the names of the grids' files. In WGSL, they are bound in `group`.
    """
    model, taken = checkpoint.model, arguments(checkpoint)
    blocks = _blocks(language, *pruned(model, checkpoint.weights))
    outputs = components([(len(b.bias), b.name) for b in blocks if b.activation is None])
    result = result_of(model, language, name, outputs)
    dimensions = [texture.dimensions for texture in grid_textures(checkpoint)]
    declarations = language.textures(name, dimensions, group) if dimensions else []

    given = components(taken[-1:]) if taken[-1][1] == "parameter" else []
    parameters = []
    for t, parameter, (low, high) in zip(PARAMETER_NAMES, given, checkpoint.ranges, strict=False):
        half_span = max((high - low) / 2, float(np.finfo(np.float32).tiny))
        parameters.append((t, parameter, *map(literal, (low, high, (low + high) / 2, half_span))))
    place = components([(3, "unit")] if model.domain == "direction" else place_arguments(model))
    return render(
        "targets/function.jinja",
        language=language,
        name=name,
        header=header(checkpoint, language, name, out_of_range, stem),
        declarations=list(filter(None, [*declarations, *language.helpers(), result.declaration])),
        axes=[(1, axis) for axis in model.axes],
        definitions=_definitions(checkpoint, language, name),
        blocks=blocks,
        result=result,
        arguments=taken,
        parameters=parameters,
        out_of_range=out_of_range,
        domain=model.domain,
        passed=place + ([f"clamp({t}, -1.0, 1.0)" for t, *_ in parameters] or ["0.0"]),
    )


def literal(value: float) -> str:
    """The shortest decimal that reads back as exactly this number in float32."""
    single = np.float32(value)
    plain = np.format_float_positional(single, trim="0")
    return min(plain, np.format_float_scientific(single, trim="0", exp_digits=1), key=len)


def weight_literal(value: float) -> str:
    """Seven digits are far finer than FP16, and keep the default model's export under 40 KB."""
    return literal(float(f"{value:.7g}"))


def _definitions(
    checkpoint: Checkpoint, language: Language, name: str
) -> list[tuple[int, str, str]]:
    """Sizes, names and values, ending with the first layer's inputs: a0, a1 and so on."""
    model, definitions = checkpoint.model, []
    if model.grids:
        definitions.append((3, "place", language.vector(grid_point(model, language.atan2))))
    for number, texture in enumerate(grid_textures(checkpoint)):
        scales = language.vector(list(map(literal, texture.scales)))
        place = f"place.{'xyz'[: texture.dimensions]} * {scales} + 0.5"
        definitions.append((4, f"grid{number}", language.sample(name, number, place)))
    encoding = shader_encoding(model)
    definitions += [(1, *definition) for definition in encoding.definitions]
    features = [*grid_features(model), *encoding.features, "0.0", "0.0", "0.0"]
    for at in range(0, model.shape[0], 4):
        definitions.append((4, f"a{at // 4}", language.vector(features[at : at + 4])))
    return definitions


def _blocks(language: Language, model: Model, weights: Floats) -> list[Block]:
    """The first layer's units are in b0, b1 and so on, the second's in c0, c1."""
    blocks = []
    for depth, layer in enumerate(model.layers):
        below, own = ascii_lowercase[depth], ascii_lowercase[depth + 1]
        spare = layer.rows - layer.outputs
        matrix = np.pad(layer.weight(weights), ((0, spare), (0, 0)))
        biases = np.pad(layer.bias(weights), (0, spare))
        for first in range(0, layer.rows, 4):
            name = f"{own}{first // 4}"
            columns = [list(map(weight_literal, column)) for column in matrix[first : first + 4].T]
            sums = [
                statement
                for at in range(0, layer.inputs, 4)
                for statement in language.accumulate(
                    name, f"{below}{at // 4}", columns[at : at + 4]
                )
            ]
            bias = list(map(weight_literal, biases[first : first + 4]))
            blocks.append(Block(name, bias, sums, layer.activation))
    return blocks
