"""WGSL for `learned_shader_network(x, y, t)`, with live weights or with baked ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..gpu.encoding import shader_encoding
from ..gpu.templates import render
from ..model import Floats, Model


@dataclass(frozen=True)
class Block:
    """Up to four units of a layer: their biases, plus each input times its weights."""

    name: str
    bias: list[str]
    terms: list[tuple[str, list[str]]]
    relu: bool


def live_network(model: Model, in_textures: bool) -> str:
    """Reads its weights from a table at group 0, binding 1."""
    encoding = shader_encoding(model)
    return render("live_network.wgsl", model=model, encoding=encoding, in_textures=in_textures)


def baked_network(model: Model, weights: Floats) -> str:
    return render(
        "baked_network.wgsl", encoding=shader_encoding(model), blocks=bake(model, weights)
    )


def bake(model: Model, weights: Floats) -> list[Block]:
    inputs = list(shader_encoding(model).features)
    blocks = []
    for depth, layer in enumerate(model.layers, 1):
        outputs: list[str] = []
        for first in range(0, layer.outputs, 4):
            name = f"h{depth}_{first // 4}" if layer.relu else "color"
            columns = layer.weight(weights)[first : first + 4].T
            bias = _literals(layer.bias(weights)[first : first + 4])
            terms = [(a, _literals(column)) for a, column in zip(inputs, columns, strict=True)]
            blocks.append(Block(name, bias, terms, layer.relu))
            outputs += [f"{name}.{component}" for component in "xyzw"]
        inputs = outputs
    return blocks


def _literals(values: Floats) -> list[str]:
    """The shortest decimals that read back as exactly these numbers in float32."""
    return [np.format_float_positional(value, trim="0") for value in values.astype(np.float32)]
