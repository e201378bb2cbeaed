"""The comment at the top of exported code."""

from __future__ import annotations

import re
import textwrap
import unicodedata

from ..core.checkpoint import Stored
from ..core.reading import Checkpoint
from ..encodings.grid_textures import grid_textures
from ..targets.side_files import SIGNATURE, grid_file_name
from .interface import arguments, components
from .languages import Language

_OUTSIDE = {"clamp": "is clamped", "wrap": "wraps around", "mirror": "runs back and forth"}
_COLORS = {
    "linear": "linear RGB, not clamped. Encode it to sRGB for display.",
    "srgb": "sRGB-encoded RGB, not clamped. Decode it for lighting or for an sRGB target.",
}


def header(
    checkpoint: Checkpoint, language: Language, name: str, out_of_range: str, stem: str | None
) -> list[str]:
    """`stem` starts the names of the grids' files, if they have any."""
    model, taken = checkpoint.model, arguments(checkpoint)
    facts = _place(checkpoint, language)
    if taken[-1][1] == "parameter":
        for label, limits in zip(components(taken[-1:]), checkpoint.ranges, strict=True):
            span = (
                f"{limits.low:.9g} to {limits.high:.9g}; outside that it {_OUTSIDE[out_of_range]}."
            )
            facts.append((label, "ignored: this is a still." if limits.still else span))
    colors = _COLORS[checkpoint.color_space] + " Then alpha, as learned." * model.alpha
    facts.append(("result", colors if model.colors == 3 else "the source's channels, in order."))
    if model.domain == "picture":
        aspect = "not recorded."
        if size := checkpoint.size:
            aspect = f"{size[0] / size[1]:.4g} (learned at {size[0]}x{size[1]}); others stretch it."
        facts.append(("aspect", aspect))
    if model.grids and stem is not None:
        facts += _grids(checkpoint, name, stem)

    listed = ", ".join(argument for _, argument in taken)
    title = f"{name}({listed}): a {model.describe()}, {SIGNATURE}."
    return [title, "", *wrapped([*facts, *provenance(checkpoint)])]


def provenance(checkpoint: Stored) -> list[tuple[str, str]]:
    return [
        ("PSNR", comment_text(checkpoint.facts.get("validation") or "not measured")),
        ("source", comment_text(checkpoint.facts.get("fixedState") or "not stated")),
    ]


def wrapped(facts: list[tuple[str, str]]) -> list[str]:
    lines = []
    for label, text in facts:
        indents = f"{label:<10} ", " " * 11
        # A file's name stays whole.
        lines += textwrap.TextWrapper(
            96, *indents, break_long_words=False, break_on_hyphens=False
        ).wrap(text)
    return lines


def comment_text(value: object) -> str:
    """A checkpoint's text, cut down to what is inert in any comment and in a page's script tag.

    That rules out more than line ends: a backslash or a trigraph continues a line, and tools look
    inside comments for `@fragment`, `#version` and `#include`.
    """
    letters = unicodedata.normalize("NFKD", str(value)[:1000])
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.sub(r"[^A-Za-z0-9 .,;:()+=%_-]", "_", " ".join(letters.split()))
    return words if len(words) <= 200 else words[:197] + "..."


def _place(checkpoint: Checkpoint, language: Language) -> list[tuple[str, str]]:
    if checkpoint.model.inputs:
        return [("inputs", "as in the textures that it was trained on, channel for channel.")]
    if checkpoint.model.domain == "direction":
        return [("direction", "of any length. y is up, and the source's centre is along -z.")]
    from_uv = language.vector(["2.0 * uv.x - 1.0", "1.0 - 2.0 * uv.y"])
    return [
        ("xy", "(-1, -1) at the top left to (1, 1) at the bottom right; nothing beyond."),
        ("", f"From UVs with y up: {from_uv}"),
    ]


def _grids(checkpoint: Checkpoint, name: str, stem: str) -> list[tuple[str, str]]:
    how = (
        "Bind each file as a texture with no mipmaps, and sample it linearly, clamped to its "
        "edges. A file is bare little-endian float16: channels, then x, then y, then depth. "
        "Upload it as it is, with no flip and no padding of rows."
    )
    facts = [("grids", how)]
    for number, texture in enumerate(grid_textures(checkpoint)):
        size = " x ".join(map(str, texture.size[: texture.dimensions]))
        file = grid_file_name(stem, number)
        kind = f"{texture.dimensions}D, {size}, {texture.format}"
        facts.append(("", f"{name}_grid{number}: {file}, {kind}"))
    return facts
