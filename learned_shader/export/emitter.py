"""Writes a network as a function in a shader language."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from ..checkpoint.format import Checkpoint
from ..gpu.encoding import shader_encoding
from ..gpu.templates import render
from ..model import Floats, Model
from .languages import Language
from .names import DEFAULT_NAME
from .pruning import pruned

SIGNATURE = "exported by learned-shader"
_OUTSIDE = {"clamp": "is clamped", "wrap": "wraps around", "mirror": "runs back and forth"}
_COLORS = {
    "linear": "linear RGB, not clamped. Encode it to sRGB for display.",
    "srgb": "sRGB-encoded RGB, not clamped. Decode it for lighting or for an sRGB target.",
}


@dataclass(frozen=True)
class Block:
    """Up to four units of a layer: their biases, plus each input times its weights."""

    name: str
    bias: list[str]
    terms: list[tuple[str, list[str]]]
    relu: bool


def emit(
    checkpoint: Checkpoint,
    language: Language,
    name: str = DEFAULT_NAME,
    out_of_range: str = "clamp",
) -> str:
    """Defines `NAME(xy, parameter)`, and `NAME_network(x, y, t)` for it to call."""
    encoding = shader_encoding(checkpoint.model)
    features = encoding.features
    low, high = checkpoint.parameter_range
    return render(
        "export/function.jinja",
        language=language,
        name=name,
        header=_header(checkpoint, language, name, out_of_range),
        definitions=encoding.definitions,
        inputs=[(f"a{at // 4}", features[at : at + 4]) for at in range(0, len(features), 4)],
        blocks=_blocks(*pruned(checkpoint.model, checkpoint.weights)),
        out_of_range=out_of_range,
        low=literal(low),
        high=literal(high),
        middle=literal((low + high) / 2),
        half_span=literal(max((high - low) / 2, float(np.finfo(np.float32).tiny))),
    )


def literal(value: float) -> str:
    """The shortest decimal that reads back as exactly this number in float32."""
    single = np.float32(value)
    plain = np.format_float_positional(single, trim="0")
    return min(plain, np.format_float_scientific(single, trim="0", exp_digits=1), key=len)


def comment_text(value: object) -> str:
    """A checkpoint's text, cut down to what is inert in any comment and in a page's script tag.

    That rules out more than line ends: a backslash or a trigraph continues a line, and tools look
    inside comments for `@fragment`, `#version` and `#include`.
    """
    letters = unicodedata.normalize("NFKD", str(value)[:1000])
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.sub(r"[^A-Za-z0-9 .,;:()+=%_-]", "_", " ".join(letters.split()))
    return words if len(words) <= 200 else words[:197] + "..."


def _weight(value: float) -> str:
    """Seven digits are far finer than FP16, and keep the longest possible export under 40 KB."""
    return literal(float(f"{value:.7g}"))


def _blocks(model: Model, weights: Floats) -> list[Block]:
    """The features are a0, a1 and so on, the first layer b0, b1, and the second c0, c1."""
    blocks = []
    for depth, layer in enumerate(model.layers):
        below, own = ascii_lowercase[depth], ascii_lowercase[depth + 1]
        inputs = [f"{below}{unit // 4}.{'xyzw'[unit % 4]}" for unit in range(layer.inputs)]
        for first in range(0, layer.outputs, 4):
            columns = layer.weight(weights)[first : first + 4].T
            blocks.append(
                Block(
                    name=f"{own}{first // 4}" if layer.relu else "rgb",
                    bias=list(map(_weight, layer.bias(weights)[first : first + 4])),
                    terms=list(zip(inputs, (list(map(_weight, c)) for c in columns), strict=True)),
                    relu=layer.relu,
                )
            )
    return blocks


def _header(checkpoint: Checkpoint, language: Language, name: str, out_of_range: str) -> list[str]:
    low, high = checkpoint.parameter_range
    from_uv = language.vector(["2.0 * uv.x - 1.0", "1.0 - 2.0 * uv.y"])
    aspect = "not recorded."
    if size := checkpoint.size:
        aspect = f"{size[0] / size[1]:.4g} (learned at {size[0]}x{size[1]}); others stretch it."
    facts = {
        "xy": "(-1, -1) at the top left to (1, 1) at the bottom right; nothing beyond.",
        "": f"From UVs with y up: {from_uv}",
        "parameter": f"{low:.9g} to {high:.9g}; outside that it {_OUTSIDE[out_of_range]}.",
        "result": _COLORS[checkpoint.color_space],
        "aspect": aspect,
        "PSNR": comment_text(checkpoint.facts.get("validation") or "not measured"),
        "source": comment_text(checkpoint.facts.get("fixedState") or "not stated"),
    }
    shape = "-".join(map(str, checkpoint.model.shape))
    lines = [f"{name}(xy, parameter): a {shape} network, {SIGNATURE}.", ""]
    for label, text in facts.items():
        lines += textwrap.wrap(text, 96, initial_indent=f"{label:<11}", subsequent_indent=" " * 11)
    return lines
