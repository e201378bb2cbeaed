"""Reads a Shadertoy shader: its bare code, or the site's JSON export."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from ...base.errors import LearnedShaderError
from ...base.text import plain_text, read_text
from ..channels import FILTERS, WRAPS, Sampling
from .glsl.tokens import Token, lines_of

CHANNELS = range(4)
_REFUSED_PASSES = {"buffer": "a buffer pass", "sound": "a sound pass", "cubemap": "a cube map pass"}
_REFUSED_INPUTS = {
    "buffer": "a buffer pass",
    "cubemap": "a cube map",
    "volume": "a volume texture",
    "music": "sound (music)",
    "musicstream": "sound (a music stream)",
    "mic": "sound (the microphone)",
}


@dataclass(frozen=True)
class Tab:
    label: str  # for messages, before the line's number
    text: str


@dataclass(frozen=True)
class Input:
    kind: str = "texture"  # or keyboard, video or webcam
    file_name: str = ""  # on the site
    sampling: Sampling = field(default_factory=Sampling)


@dataclass(frozen=True)
class ShadertoyFile:
    tabs: tuple[Tab, ...]  # Common, if there is one, and then Image
    inputs: Mapping[int, Input] | None = None  # bare code does not say

    def lines(self) -> Iterator[list[Token]]:
        """Numbered through all the tabs."""
        first = 1
        for tab in self.tabs:
            yield from lines_of(tab.text, first)
            first += tab.text.count("\n") + 1

    def message(self, line: int | None, problem: str) -> str:
        """`problem`, at the user's own line."""
        for tab in self.tabs:
            lines = tab.text.split("\n")
            if line and line <= len(lines):
                return f"{tab.label}:{line}: {problem}\n    {lines[line - 1].strip()[:200]}"
            line = line and line - len(lines)
        return f"{self.tabs[-1].label}: {problem}"


def read_shadertoy_file(path: Path) -> ShadertoyFile:
    text = read_text(path)
    # No GLSL starts with a bracket.
    if path.suffix.lower() != ".json" and text.lstrip()[0] not in "[{":
        return ShadertoyFile((Tab(str(path), text),))
    try:
        export = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cure = " If it is bare GLSL, name it .glsl." if text.lstrip()[0] not in "[{" else ""
        raise LearnedShaderError(f"{path} is cut short, or is not JSON: {error}.{cure}") from None
    try:
        return _from_export(path, export)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else "a value is malformed"
        raise LearnedShaderError(f"{path} is not a Shadertoy export: {problem}.") from None


def _from_export(path: Path, export: Any) -> ShadertoyFile:
    # The site's API, its page and its export of a whole account each wrap the shader differently.
    if isinstance(export, dict):
        export = export.get("shaders", export)
    if isinstance(export, list):
        if len(export) != 1:
            raise LearnedShaderError(f"{path} holds {len(export)} shaders. Export one at a time.")
        export = export[0]
    passes = export.get("Shader", export)["renderpass"]
    for entry in passes:
        if entry["type"] in _REFUSED_PASSES:
            name = f" ({str(entry['name'])[:40]})" if entry.get("name") else ""
            raise LearnedShaderError(
                f"{path} has {_REFUSED_PASSES[entry['type']]}{name}. "
                "Only the Image and Common tabs are supported."
            )
    by_type = {entry["type"]: entry for entry in passes}
    if "image" not in by_type:
        raise LearnedShaderError(f"{path} has no Image tab.")
    tabs = tuple(
        Tab(f"{path} ({kind.title()})", plain_text(by_type[kind]["code"]))
        for kind in ("common", "image")
        if kind in by_type
    )
    inputs = {
        CHANNELS.index(int(entry["channel"])): _input(path, entry)
        for entry in by_type["image"].get("inputs") or ()
    }
    return ShadertoyFile(tabs, inputs)


def _input(path: Path, entry: Any) -> Input:
    kind = entry.get("type") or entry["ctype"]
    if kind in _REFUSED_INPUTS:
        raise LearnedShaderError(
            f"{path} takes {_REFUSED_INPUTS[kind]} as iChannel{entry['channel']}. "
            "Only 2D images are supported."
        )
    sampler, default = entry.get("sampler") or {}, Sampling()
    sampling = Sampling(
        filter=sampler.get("filter", default.filter),
        wrap=sampler.get("wrap", default.wrap),
        vflip=sampler.get("vflip", True) in (True, "true"),
        srgb=sampler.get("srgb") in (True, "true"),
    )
    if sampling.filter not in FILTERS or sampling.wrap not in WRAPS:
        raise LearnedShaderError(
            f"{path} gives iChannel{entry['channel']} an unknown filter or wrap: "
            f"{sampling.filter!r}, {sampling.wrap!r}."
        )
    file_name = PurePosixPath(entry.get("filepath") or entry.get("src") or "").name
    return Input(str(kind), file_name, sampling)
