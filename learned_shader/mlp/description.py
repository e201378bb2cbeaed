"""Turns what a user writes, a preset's name or a few keys, into a model."""

from __future__ import annotations

import difflib
import json
import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base import checks
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.text import read_text
from ..encodings.grid_layout import MAX_SIDE, Layout
from .model import ACTIVATIONS, DEFAULT_FEATURES, PARAMETER_NAMES, TRANSFORMS, Feature, Grid, Model

PRESETS: dict[str, dict[str, Any]] = {
    "tiny": {"hidden": [32, 32]},
    "wide": {"hidden": [64, 48, 32], "bands": [6, 4]},
    "grid": {"hidden": [32, 16], "bands": 0, "grids": "auto"},
}
DEFAULT_KIB = 256
_KEYS = (
    "preset",
    "hidden",
    "activation",
    "bands",
    "grids",
    "domain",
    "inputs",
    "outputs",
    "transform",
)
_DEFAULT_BANDS = 2  # where the default features do not apply

# Given how many numbers the grids may hold, says how to lay them out.
Survey = Callable[[int], Layout]


def read_description(model: object) -> dict[str, Any]:
    """`model` is a preset's name, a mapping, or the path of a JSON or TOML file."""
    if isinstance(model, str) and model in PRESETS:
        return {"preset": model}
    if isinstance(model, Mapping):
        return dict(model)
    path = Path(model) if isinstance(model, str | os.PathLike) else None
    if path is None or path.suffix.lower() not in (".json", ".toml"):
        raise ArgumentError(
            f"model must be one of {', '.join(PRESETS)}, a .json or .toml file, or in Python a "
            f"dict; not {model!r}."
        )
    try:
        parse = json.loads if path.suffix.lower() == ".json" else tomllib.loads
        description = parse(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ArgumentError(f"{path} is not valid {path.suffix[1:].upper()}: {error}.") from None
    except LearnedShaderError as error:
        raise ArgumentError(str(error)) from None
    if not isinstance(description, dict):
        raise ArgumentError(f'{path} must hold an object, such as {{"hidden": [64, 64]}}.')
    return description


def build_model(
    description: Mapping[str, Any],
    parameters: int = 1,
    still: bool = False,
    learns_alpha: bool = False,
    max_kib: int | None = None,
    survey: Survey | None = None,
) -> Model:
    _check_keys("A model", description, _KEYS)
    preset = checks.choice("preset", description.get("preset", "tiny"), PRESETS)
    keys = PRESETS[preset] | dict(description)
    inputs = keys.get("inputs", {})
    checks.instance("inputs", inputs, Mapping)
    domain = checks.choice("domain", keys.get("domain", "picture"), ("picture", "direction"))
    if inputs and "domain" in keys:
        raise ArgumentError("A model with inputs has no domain: they take the place of x and y.")
    model = checked_model(
        Model(
            features=(Feature("one"),),
            hidden=tuple(_listed("hidden", keys["hidden"])),
            outputs=keys.get("outputs", 4 if learns_alpha else 3),
            activation=keys.get("activation", "relu"),
            domain="inputs" if inputs else domain,
            inputs=tuple(inputs.items()),
            parameters=parameters,
            transform=keys.get("transform", "linear"),
            alpha=learns_alpha,
        ),
        still,
    )
    model = replace(model, features=_features(model, keys.get("bands")))

    limit = None if max_kib is None else checks.integer("max_kib", max_kib, 1, checks.MAX_KIB)
    if keys.get("grids") == "auto":
        limit = limit or DEFAULT_KIB
        model = _with_grids(model, limit, survey or (lambda _: Layout(depth=1 if still else 8)))
    else:
        model = replace(model, grids=tuple(map(_grid, _listed("grids", keys.get("grids", ())))))
    if limit and model.file_size > 1024 * limit:
        raise ArgumentError(
            f"This model needs at least {-(-model.file_size // 1024):,} KiB, and the limit is "
            f"{limit:,}. Raise --max-kib (max_kib in Python), or make the model smaller."
        )
    return checked_model(model, still)


def checked_model(model: Model, still: bool = False) -> Model:
    """The same model in plain Python numbers, if it keeps within every limit."""
    if not 1 <= len(model.hidden) <= checks.MAX_LAYERS:
        raise ArgumentError(f"hidden must list 1 to {checks.MAX_LAYERS} layers, as in [32, 32].")
    for name, _ in model.inputs:
        if not isinstance(name, str) or not re.fullmatch(checks.IDENTIFIER, name):
            raise ArgumentError(
                f"The input {name!r} needs a name that shaders allow: ASCII letters, digits and "
                "single underscores."
            )
    model = replace(
        model,
        hidden=tuple(checks.integer("Each hidden layer", n, *checks.WIDTHS) for n in model.hidden),
        outputs=checks.integer("outputs", model.outputs, 1, checks.MAX_OUTPUTS),
        activation=checks.choice("activation", model.activation, ACTIVATIONS),
        transform=checks.choice("transform", model.transform, TRANSFORMS),
        inputs=tuple((name, checks.integer(f"Input {name}", n, 1, 4)) for name, n in model.inputs),
    )
    count = len(model.fields) - still
    if count > checks.MAX_INPUTS:
        raise ArgumentError(
            f"The inputs and parameters come to {count} numbers; the most is {checks.MAX_INPUTS}."
        )
    if model.alpha and model.outputs != 4:
        raise ArgumentError(
            f'alpha="learn" makes four outputs, so there cannot be {model.outputs}.'
        )
    if model.shape[0] > checks.MAX_FEATURES or len(model.grids) > checks.MAX_GRIDS:
        raise ArgumentError(
            f"The encoding has {model.shape[0]} features and {len(model.grids)} grids; the most is "
            f"{checks.MAX_FEATURES} and {checks.MAX_GRIDS}. Use fewer bands or grids."
        )
    if model.grids and len(model.fields) - model.parameters < 2:
        raise ArgumentError("Grids lie over the first two input channels, and there is only one.")
    if still and any(grid.size[2] > 1 for grid in model.grids):
        raise ArgumentError("A still has no time axis, so the third size of each grid must be 1.")
    if model.file_size > 1024 * checks.MAX_KIB:
        raise ArgumentError(
            f"The model comes to {model.file_size // 1024:,} KiB; the most is {checks.MAX_KIB:,}."
        )
    return model


def checked_grid(size: object, channels: object) -> Grid:
    sides = [checks.integer("Each size of a grid", n, 1, MAX_SIDE) for n in _listed("size", size)]
    if len(sides) not in (2, 3):
        raise ArgumentError(f"A grid's size is [x, y] or [x, y, t], not {size!r}.")
    if checks.integer("A grid's channels", channels, 1, 4) == 3:
        raise ArgumentError("A grid has 1, 2 or 4 channels, as float16 textures do; not 3.")
    return Grid((sides[0], sides[1], sides[2] if sides[2:] else 1), int(str(channels)))


def _grid(entry: Any) -> Grid:
    checks.instance('Each grid, unless grids is "auto",', entry, Mapping)
    _check_keys("A grid", entry, ("size", "channels"))
    return checked_grid(entry.get("size"), entry.get("channels", 4))


def _with_grids(model: Model, kib: int, survey: Survey) -> Model:
    values = (1024 * kib - model.file_size) // 2
    layout = survey(values)
    # The first layer grows with the grids' channels, and every tensor is padded.
    while True:
        result = replace(model, grids=layout.grids(values))
        excess = (result.file_size - 1024 * kib) // 2
        if excess <= 0 or values <= 0:
            return result
        values -= max(excess, 32)


def _features(model: Model, bands: object) -> tuple[Feature, ...]:
    count = len(model.axes)

    def along(axis: int, multiple: int) -> tuple[int, ...]:
        return tuple(multiple * (other == axis) for other in range(count))

    if bands is None and model.domain == "picture":
        more = (0,) * (count - 3)
        usual = (replace(f, multiples=f.multiples + more) for f in DEFAULT_FEATURES)
        return (*usual, *(Feature("linear", along(axis, 1)) for axis in range(3, count)))
    given = _DEFAULT_BANDS if bands is None else bands
    pair = given if isinstance(given, list | tuple) and len(given) == 2 else (given, given)
    of_place, of_time = (checks.integer("bands", n, 0, checks.MAX_BANDS) for n in pair)
    features = [Feature("linear", along(axis, 1)) for axis in range(count)]
    for axis, name in enumerate(model.axes):
        for octave in range(of_time if name in PARAMETER_NAMES else of_place):
            multiples = along(axis, 2**octave)
            features += [Feature("sin", multiples), Feature("cos", multiples)]
    return tuple(features)


def _listed(name: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        cure = ' or "auto"' if name == "grids" else ""
        raise ArgumentError(f"{name} must be a list{cure}, not {value!r}.")
    return value


def _check_keys(subject: str, given: Mapping[Any, Any], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(str(key).lower(), known, 1)
            cure = f"Did you mean {close[0]!r}?" if close else f"Its keys are {', '.join(known)}."
            raise ArgumentError(f"{subject} has no key {key!r}. {cure}")
