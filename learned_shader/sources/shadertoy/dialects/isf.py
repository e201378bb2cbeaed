"""The Interactive Shader Format, versions 1 and 2: GLSL after a comment that holds JSON."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ....base.checks import Size
from ....base.errors import LearnedShaderError
from ....glsl.errors import GlslError
from ....glsl.module import constant_number
from ....glsl.outline import Variable
from ....glsl.tokens import lines_of
from ....glsl.types import CUBE, TYPES
from ....gpu.templates import render
from ....hosts.isf import ISF
from ....sampling.source import Settings
from ...buffers import FLOAT32, PICTURE, Buffer
from ...channels import Sampling
from ..conventions import with_borrowed_names
from ..crediting import isf_credit
from ..effect import MAX_PASSES, Effect, Input, Pass, Slider
from ..library import Library
from ..listing import Listing, Text
from ..vertices import joined

_HEADER = re.compile(r"(?:\s|//.*\n)*+/\*\s*(\{(?s:.*?))\*/")
_KEYS = ("ISFVSN", "INPUTS", "PASSES", "IMPORTED", "CATEGORIES", "DESCRIPTION", "CREDIT")
_TYPES = {
    "event": "bool",
    "bool": "bool",
    "long": "int",
    "float": "float",
    "point2D": "vec2",
    "color": "vec4",
}
_SAMPLING = Sampling("linear", "clamp")
_MACROS = {"__VERSION__": "120", "__FILE__": "0"}
_PLAIN_VERTEX_SHADERS = [
    f"void main ( {taking} ) {{ {prefix}_vertShaderInit ( ) ; }}".split()
    for taking in ("", "void")
    for prefix in ("isf", "vv")
]
_COORDINATES = [Variable(f"{prefix}_FragNormCoord", "vec2") for prefix in ("isf", "vv")]


def header_of(path: Path, text: str) -> dict[str, Any] | None:
    """None unless the file is ISF."""
    match = _HEADER.match(text)
    if not match:
        return None
    is_marked = any(f'"{key}"' in match[1] for key in _KEYS)
    try:
        # The format's first hosts allowed a comma at the end of a list.
        header: dict[str, Any] = json.loads(re.sub(r",(\s*[]}])", r" \1", match[1]), strict=False)
    except (ValueError, RecursionError) as error:
        if not is_marked or not re.search(r"\bmain\b", text):
            return None
        line = text.count("\n", 0, match.start(1)) + getattr(error, "lineno", 1)
        cause = getattr(error, "msg", "it is nested too deeply")
        raise LearnedShaderError(f"{path}:{line}: the ISF header is not JSON: {cause}") from None
    return header if re.search(r"\bmain\b", text) else None


def read_isf(library: Library, header: Mapping[str, Any], settings: Settings) -> Effect:
    try:
        return _effect(library, header, settings)
    except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError) as error:
        problem = f"an entry lacks {error}" if isinstance(error, KeyError) else error
        raise LearnedShaderError(
            f"The ISF header of {library.root} is malformed: {problem}."
        ) from None


def _effect(library: Library, header: Mapping[str, Any], settings: Settings) -> Effect:
    path = library.root
    sliders, inputs = {}, _imported(library, header.get("IMPORTED") or {})
    channel = 0
    for entry in header.get("INPUTS") or ():
        name, kind = _name(entry["NAME"]), entry["TYPE"]
        if kind in ("image", "cube"):
            image = Input("file", channel, sampling=_SAMPLING)
            inputs[name] = image if kind == "image" else _as_cube(image)
            channel += 1
        elif kind in ("audio", "audioFFT"):
            inputs[name] = Input("waveform" if kind == "audio" else "spectrum", sampling=_SAMPLING)
        elif kind in _TYPES:
            sliders[name] = _slider(entry)
        else:
            raise ValueError(f"{name} has the unknown type {kind!r:.40}")

    values = {name: each.default[0] if each.default else 0.0 for name, each in sliders.items()}
    values |= {name: each[0] for name, each in settings["uniforms"].items()}
    targets = _targets(header, values, path)
    sides = [each.get(side) for each in header.get("PASSES") or () for side in ("WIDTH", "HEIGHT")]
    for name in settings["vary"].keys() & re.findall(r"\$(\w+)", str(sides)):
        raise LearnedShaderError(f"{name} sets the size of a buffer of {path}, so it cannot vary.")
    for each in filter(lambda target: target.name, targets):
        inputs[each.name] = Input("buffer", sampling=_SAMPLING, buffer=each)
    listing = Listing(library, [Text(str(path), library.read(path), path)])
    host = with_borrowed_names(ISF)
    whole = Pass(listing, listing.tokens(_MACROS), "main", PICTURE, inputs, sliders, host=host)
    if not settings["function"] and (vertex := _vertex_shader(library)):
        tokens = joined(whole.tokens, listing.tokens(_MACROS, other=[vertex]), _COORDINATES)
        whole = replace(whole, tokens=tokens, prelude=render("hosts/isf_vertex.glsl"))
    passes = [
        replace(whole, target=each, constants={"PASSINDEX": at}) for at, each in enumerate(targets)
    ]
    return Effect(passes, isf_credit(library, header, _without_header(library.read(path))))


def _without_header(text: str) -> str:
    match = _HEADER.match(text)
    return text[: match.start(1)] + text[match.end(1) :] if match else text


def _name(given: Any) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", given, re.ASCII):
        raise ValueError(f"{given!r:.40} cannot be the name of a variable")
    return str(given)


def _slider(entry: Mapping[str, Any]) -> Slider:
    type = TYPES[_TYPES[entry["TYPE"]]]

    def numbers(key: str) -> list[float] | None:
        given = entry.get(key)
        if given is None:
            return None
        words = given if isinstance(given, list) else [given] * type.size
        found = [float(word == "true" if word in ("true", "false") else word) for word in words]
        found += [1.0] if entry["TYPE"] == "color" and len(found) == 3 else []
        if len(found) != type.size or not all(map(math.isfinite, found)):
            raise ValueError(f"the {key} of {entry['NAME']} is not a {entry['TYPE']}")
        return found

    default, low, high = map(numbers, ("DEFAULT", "MIN", "MAX"))
    if choices := [float(each) for each in entry.get("VALUES") or ()]:
        return Slider(type, default or choices[:1], [min(choices)], [max(choices)])
    means: Any = {"color": "color", "point2D": "pixel"}.get(entry["TYPE"], "")
    return Slider(type, [0] if entry["TYPE"] == "event" else default, low, high, means)


def _imported(library: Library, given: Any) -> dict[str, Input]:
    entries = given if isinstance(given, dict) else {entry["NAME"]: entry for entry in given}
    inputs = {}
    for name, entry in entries.items():
        image, names = Input("file", sampling=_SAMPLING), entry["PATH"]
        image, names = (_as_cube(image), names) if isinstance(names, list) else (image, [names])
        try:
            image = replace(image, paths=[library.find(each, library.root) for each in names])
        except GlslError as error:
            image = replace(image, origin=f"The header names one, but {error}.")
        inputs[_name(name)] = image
    return inputs


def _as_cube(image: Input) -> Input:
    return replace(image, type=CUBE, sampling=replace(image.sampling, vflip=False))


def _targets(header: Mapping[str, Any], values: Mapping[str, float], path: Path) -> list[Buffer]:
    passes = header.get("PASSES") or [{}]
    if len(passes) > MAX_PASSES:
        raise LearnedShaderError(f"{path} has over {MAX_PASSES} passes.")
    # Version 1 lists the persistent buffers apart, by name or with their settings.
    old = header.get("PERSISTENT_BUFFERS") or ()
    settings = {
        name: {**(old[name] if isinstance(old, dict) else {}), "PERSISTENT": True} for name in old
    }
    names = [entry.get("TARGET") and _name(entry["TARGET"]) for entry in passes]
    for name, entry in zip(names, passes, strict=True):
        settings[name] = settings.get(name, {}) | {key.upper(): entry[key] for key in entry}

    def buffer(name: str) -> Buffer:
        own = settings[name]
        is_float, persists = (_is_on(own.get(key)) for key in ("FLOAT", "PERSISTENT"))
        sides = [str(own.get(side, f"${side}")) for side in ("WIDTH", "HEIGHT")]
        sizing = partial(_size, f"{path}: the size of {name}", sides, values)
        return Buffer(name, FLOAT32 if is_float else "rgba8unorm", False, persists, sizing)

    return [buffer(name) if name else PICTURE for name in names]


def _is_on(value: Any) -> bool:
    return str(value).lower() not in ("none", "false", "no", "0", "0.0", "")


def _size(subject: str, sides: Sequence[str], values: Mapping[str, float], picture: Size) -> Size:
    known = {**values, "WIDTH": picture[0], "HEIGHT": picture[1]}

    def as_float(word: re.Match[str]) -> str:
        return f"({float(known[word[1]] if word[1] else word[0])!r})"

    def side(formula: str) -> int:
        try:
            code = re.sub(r"\$(\w+)|(?<![\w.])(?:\d+\.?\d*|\.\d+)", as_float, formula)
            return max(int(constant_number(code)), 1)
        except (GlslError, KeyError, OverflowError, ValueError) as error:
            cause = f"there is no input {error}" if isinstance(error, KeyError) else error
            raise LearnedShaderError(f"{subject}, {formula:.80}, has no value: {cause}.") from None

    return side(sides[0]), side(sides[1])


def _vertex_shader(library: Library) -> Text | None:
    """The one beside it, if that does more than every shader gets."""
    for path in filter(library.exists, map(library.root.with_suffix, (".vs", ".vert"))):
        try:
            code = library.read(library.find(path.name, library.root))
            words = [token.text for line in lines_of(code) for token in line]
        except GlslError as error:
            raise LearnedShaderError(f"{path}, its vertex shader: {error}.") from None
        if words and words not in _PLAIN_VERTEX_SHADERS:
            return Text(str(path), code, path)
    return None
