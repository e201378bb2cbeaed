"""Writes a filter as fragment shaders, one for each layer."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..codegen.header import provenance, wrapped
from ..codegen.languages import GLSL, Language
from ..gpu.templates import render
from ..mlp.program import literal, weight_literal
from ..targets.side_files import SIGNATURE
from .chain import IDENTITY, Placed
from .checkpoint import FilterCheckpoint
from .model import COLORS, MAX_CHANNELS, FilterModel

FEATURES = MAX_CHANNELS // 4
_SPACES = {"linear": "linear RGB", "srgb": "sRGB-encoded RGB"}


@dataclass(frozen=True)
class Pass:
    """One layer. It writes four channels to a target, and reads the targets of the pass before."""

    model: FilterModel
    number: int
    language: Language
    name: str
    weights: Floats | None  # unless they are live

    @property
    def layer(self) -> Placed:
        return self.model.layers[self.number]

    @property
    def is_last(self) -> bool:
        return self.number == len(self.model.layers) - 1

    @property
    def sources(self) -> int:
        return math.ceil(self.layer.operation.inputs / 4)

    @property
    def targets(self) -> int:
        return math.ceil(self.layer.operation.outputs / 4)

    @property
    def margin(self) -> int:
        """By how many pixels its targets overhang the input on every side."""
        return self.model.margins[self.number + 1]

    def fetch(self, source: int, column: int, row: int | str) -> str:
        """One of the pixels that the kernel covers, counted from its top left."""
        corner = "(at + 1) / 2" if self.layer.operation.transposed else "at"
        at = f"{corner} + {self.language.pixel(column, row)}"
        if self.number == 0:
            return f"{self.name}_read({at} - {self.model.reach})"
        return self.language.fetch(f"{self.name}_features{source}", at)

    @property
    def statements(self) -> list[str]:
        """They leave the pre-activations in sum0, sum1 and so on."""
        assert self.weights is not None
        weights, bias = self.layer.weight(self.weights), self.layer.bias(self.weights)
        write = self._enlarging if self.layer.operation.transposed else self._convolving
        return write(weights, bias)

    @property
    def results(self) -> list[str]:
        language, activation = self.language, self.layer.operation.activation
        if self.is_last:
            return [f"{self.name}_base(at) + {language.type(4)}(sum0, 0.0)"]
        sums, slope = [f"sum{at}" for at in range(self.targets)], literal(activation.negative_slope)
        return sums if activation == IDENTITY else [f"max({s}, {slope} * {s})" for s in sums]

    def _convolving(self, weights: Floats, bias: Floats) -> list[str]:
        language, blocks = self.language, range(self.targets)
        statements = [self._start(f"sum{at}", bias[4 * at : 4 * at + 4]) for at in blocks]
        for row, column, source in np.ndindex(*weights.shape[2:], self.sources):
            pixel = f"pixel{row}_{column}_{source}"
            statements.append(f"{language.constant(4, pixel)} = {self.fetch(source, column, row)}")
            for at in blocks:
                block = weights[4 * at : 4 * at + 4, 4 * source : 4 * source + 4, row, column]
                statements += language.accumulate(f"sum{at}", pixel, list(map(_literals, block.T)))
        return statements

    def _enlarging(self, weights: Floats, bias: Floats) -> list[str]:
        """Sums each colour for all four phases that a pixel might have, and then picks its own."""
        language, group = self.language, weights.shape[1]
        kernels = weights.reshape(-1, 4, 4)[:, ::-1, ::-1]
        statements = [self._start(f"phases{at}", bias[[at] * 4]) for at in range(COLORS)]
        for row, column, source in np.ndindex(2, 2, self.sources):
            pixel = f"pixel{row}_{column}_{source}"
            statements.append(f"{language.constant(4, pixel)} = {self.fetch(source, column, row)}")
            for channel in range(4 * source, 4 * source + 4):
                taps = kernels[channel, 2 * row : 2 * row + 2, 2 * column : 2 * column + 2].ravel()
                value = f"{pixel}.{'xyzw'[channel % 4]}"
                statements.append(f"phases{channel // group} += {value} * {self._vector(taps)}")
        shares = ["even.x * even.y", "odd.x * even.y", "even.x * odd.y", "odd.x * odd.y"]
        picked = [f"dot(phases{at}, own)" for at in range(COLORS)]
        return [
            *statements,
            f"{language.constant(2, 'odd')} = {language.type(2)}(at % 2)",
            f"{language.constant(2, 'even')} = 1.0 - odd",
            f"{language.constant(4, 'own')} = {language.vector(shares)}",
            f"{language.constant(COLORS, 'sum0')} = {language.vector(picked)}",
        ]

    def _start(self, name: str, values: Floats) -> str:
        return f"{self.language.variable(len(values), name)} = {self._vector(values)}"

    def _vector(self, values: Floats) -> str:
        return self.language.vector(_literals(values))


def passes(model: FilterModel, language: Language, name: str, weights: Floats | None) -> list[Pass]:
    return [Pass(model, number, language, name, weights) for number in range(len(model.layers))]


def shader_code(chosen: list[Pass], **options: Any) -> str:
    """The options are those of `wgsl/targets/filter.wgsl`."""
    first = chosen[0]
    values: dict[str, Any] = {
        "header": [],
        "live": None,
        "encodes": False,
        "decodes": False,
    } | options
    return render(
        f"targets/filter.{first.language.name}",
        model=first.model,
        language=first.language,
        name=first.name,
        passes=chosen,
        **{"features": FEATURES} | values,
    )


def filter_file(checkpoint: FilterCheckpoint, language: Language | None, name: str) -> bytes:
    """Without a language, safetensors."""
    if language is None:
        return _safetensors(checkpoint)
    every = passes(checkpoint.model, language, name, checkpoint.weights)
    features = max((each.targets for each in every[:-1]), default=0)
    return shader_code(every, header=_header(checkpoint, every), features=features).encode()


def _header(checkpoint: FilterCheckpoint, every: list[Pass]) -> list[str]:
    name, model = every[0].name, checkpoint.model
    if every[0].language == GLSL:
        how = (
            f"Each is this file as a fragment shader, after a version line (330, or 300 es) and a "
            f"line that defines {name}_PASS as its number. If the bottom row of your input and "
            f"output comes first, as in what OpenGL draws, also define {name}_BOTTOM_UP."
        )
    else:
        how = f"Each draws 3 vertices with {name}_vertex and {name}_pass0, {name}_pass1 and so on."
    given = f"{_SPACES[checkpoint.input_color_space]}, of any size W x H. No sampler is needed."
    facts = [("passes", f"Draw them in order, each over all of its targets. {how}")]
    facts.append(("input", f"{name}_input: {given}"))
    for each in every:
        reads = [f"{name}_input"] * (each.number == 0 or each.is_last)
        if each.number:
            reads.append(f"pass {each.number - 1}'s targets as {name}_features0 and on")
        side = 2 * each.margin
        writes = f"{each.targets} rgba16float targets of (W + {side}) x (H + {side})"
        if each.is_last:
            writes = "the result, of " + ("W x H" if model.scale == 1 else "2W x 2H")
        facts.append((f"pass {each.number}", f"Reads {', and '.join(reads)}. Writes {writes}."))
    facts.append(("result", f"{_SPACES[checkpoint.color_space]}, not clamped; the input's alpha."))
    title = f"{name}: a {model.describe()}, {SIGNATURE}."
    return [title, "", *wrapped([*facts, *provenance(checkpoint)])]


def _safetensors(checkpoint: FilterCheckpoint) -> bytes:
    from safetensors.numpy import save

    tensors = checkpoint.model.tensors(checkpoint.weights.astype(np.float32))
    metadata = checkpoint.metadata()
    described = {key: metadata[key] for key in ("model", "colorSpace", "inputColorSpace")}
    named = {name: np.ascontiguousarray(values) for name, values, _ in tensors}
    return save(named, {"learned_shader": json.dumps(described)})


def _literals(values: Floats) -> list[str]:
    return list(map(weight_literal, values))
