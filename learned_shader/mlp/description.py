"""Turns what a user writes, a preset's name or a few keys, into a model."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..base import checks
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.text import read_text
from ..checkpoint.codecs.registry import CODEC_KEYS
from ..encodings.encoding import Encoding, Preview
from ..encodings.registry import ENCODINGS
from ..encodings.room import Room
from ..options.table import OPTIONS
from ..signature.domains.choosing import domain_for
from ..signature.signature import PICTURE, Signature
from .model import ACTIVATIONS, Network

PRESETS: dict[str, dict[str, Any]] = {
    "tiny": {"hidden": [32, 32]},
    "deep": {"hidden": [24, 24, 20, 16]},
    "wide": {"hidden": [64, 48, 32], "bands": [6, 4]},
    "grid": {"hidden": [32, 16], "bands": 0, "grids": "auto"},
    "motion": {"hidden": [32, 16], "bands": 0, "keyframes": 9},
}
AUTO = "auto"  # not a preset: `search.py` chooses among them
DEFAULT_KIB = 256
_KEYS = (
    "preset",
    "hidden",
    "activation",
    *dict.fromkeys(key for encoding in ENCODINGS for key in encoding.keys),
    "domain",
    "inputs",
    "outputs",
    "transform",
    "max_kib",
)


def read_description(model: object) -> dict[str, Any]:
    """`model` is a preset's name, a mapping, or the path of a JSON or TOML file."""
    if isinstance(model, str) and model in (AUTO, *PRESETS):
        return {"preset": model}
    if isinstance(model, Mapping):
        return dict(model)
    path = Path(model) if isinstance(model, str | os.PathLike) else None
    if path is None or path.suffix.lower() not in (".json", ".toml"):
        raise ArgumentError(
            f"model must be one of {', '.join(PRESETS)}, {AUTO}, a .json or .toml file, or in "
            f"Python a dict; not {model!r}."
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
    signature: Signature = PICTURE,
    max_kib: int | None = None,
    preview: Preview | None = None,
    max_gpu_kib: int | None = None,
) -> Network:
    """The description gives the signature its domain and its count of outputs."""
    keys = expanded(description)
    outputs = 3 + signature.alpha if signature.domain.gives_colors else signature.outputs
    if not signature.domain.gives_colors and keys.get("outputs", outputs) != outputs:
        raise ArgumentError(f"A {signature.domain.noun} has its own outputs. Leave that key out.")
    domain = domain_for(keys, signature.domain)
    signature = replace(signature, domain=domain, outputs=keys.get("outputs", outputs))
    model = assembled(signature, keys, lambda encoding, own: encoding.from_keys(keys, own))
    limits = [OPTIONS["max_kib"].check(n) for n in (max_kib, keys.get("max_kib")) if n is not None]
    limit = min(limits, default=None)
    kib = limit or DEFAULT_KIB
    budget = Room(1024 * kib, 1024 * (max_gpu_kib or checks.GPU_PER_FILE * kib))
    # A backdrop takes a little of the room, and keyframes all that is left.
    for encoding in reversed(ENCODINGS) if keys.get("grids") == "backdrop" else ENCODINGS:
        room = budget.less(Room(model.file_size, model.gpu_size))
        if largest := encoding.for_budget(keys, model.signature, room, preview):
            model, limit = _filled(model, largest, room, budget), kib
    if model.is_compressed:
        model, limit = replace(model, max_bytes=1024 * kib), kib
    if limit and model.file_size > 1024 * limit:
        raise ArgumentError(
            f"This model needs at least {-(-model.file_size // 1024):,} KiB, and the limit is "
            f"{limit:,}. Raise --max-kib (max_kib in Python), or make the model smaller."
        )
    if (limit or max_gpu_kib) and model.gpu_size > budget.gpu:
        raise ArgumentError(
            f"This model's textures need at least {-(-model.gpu_size // 1024):,} KiB, and the "
            f"limit is {budget.gpu // 1024:,}. Raise --max-gpu-kib (max_gpu_kib in Python), or "
            "make the grids smaller."
        )
    return within_limits(model)


def within_cost(model: Network, max_cost: int | None) -> Network:
    if max_cost is not None and model.cost > OPTIONS["max_cost"].check(max_cost):
        raise ArgumentError(
            f"This model needs at least {model.cost:,} multiply-adds a pixel, and the limit is "
            f"{max_cost:,}. Raise --max-cost (max_cost in Python), or make the layers narrower."
        )
    return model


def as_model_file(description: Mapping[str, Any], model: Network) -> str:
    """TOML that gives exactly this model, with the shapes that its budget chose."""
    keys = {
        key: value
        for key, value in expanded(description).items()
        if key not in ("preset", *CODEC_KEYS)
    }
    for encoding in model.trainable.values():
        keys |= encoding.as_keys()
    if model.is_compressed:
        keys["max_kib"] = model.max_bytes // 1024

    def spelt(value: Any) -> str:
        if isinstance(value, Mapping):
            return "{ " + ", ".join(f"{key} = {spelt(each)}" for key, each in value.items()) + " }"
        if isinstance(value, list | tuple) and any(np.iterable(each) for each in value):
            return "[\n" + "".join(f"  {spelt(each)},\n" for each in value) + "]"
        return json.dumps(value)

    return "".join(f"{key} = {spelt(value)}\n" for key, value in keys.items())


def expanded(description: Mapping[str, Any]) -> dict[str, Any]:
    """With its preset's keys."""
    checks.keys("A model", description, _KEYS)
    preset = checks.choice("preset", description.get("preset", "tiny"), PRESETS)
    keys = PRESETS[preset] | dict(description)
    is_bare = keys["hidden"] in ([], ()) and not keys.keys() & {"grids", "keyframes"}
    return keys | {"grids": "auto"} if is_bare else keys


def assembled(
    signature: Signature,
    keys: Mapping[str, Any],
    make: Callable[[type[Encoding], Signature], Encoding | None],
) -> Network:
    """From a model file or a checkpoint. `make` is asked for each encoding in turn."""
    hidden = checks.listed("hidden", keys["hidden"])
    if len(hidden) > checks.MAX_LAYERS:
        raise ArgumentError(f"hidden must list at most {checks.MAX_LAYERS} layers, as in [32, 32].")
    model = Network(
        _checked_signature(signature),
        (),
        tuple(checks.integer("Each hidden layer", n, *checks.WIDTHS) for n in hidden),
        checks.choice("activation", keys.get("activation", "relu"), ACTIVATIONS),
        OPTIONS["transform"].check(keys.get("transform", "linear")),
    )
    for kind in ENCODINGS:
        if encoding := make(kind, model.signature):
            model = replace(model, encodings=(*model.encodings, encoding))
    return model


def within_limits(model: Network) -> Network:
    if not (model.hidden or model.trainable):
        raise ArgumentError("A model with no hidden layers is a plain table, so it needs grids.")
    if model.shape[0] > checks.MAX_FEATURES:
        raise ArgumentError(
            f"The encoding has {model.shape[0]} features; the most is {checks.MAX_FEATURES}. "
            "Use fewer bands or grids."
        )
    if (grids := sum(len(encoding.shapes) for encoding in model.encodings)) > checks.MAX_GRIDS:
        raise ArgumentError(f"The model has {grids} grids; the most is {checks.MAX_GRIDS}.")
    for encoding in model.encodings:
        encoding.check(model.signature)
    if model.encoding_size > checks.MAX_GRID_VALUES:
        raise ArgumentError(
            f"The grids have {model.encoding_size:,} values; the most is "
            f"{checks.MAX_GRID_VALUES:,}."
        )
    if model.file_size > 1024 * checks.MAX_KIB:
        raise ArgumentError(
            f"The model comes to {model.file_size // 1024:,} KiB; the most is {checks.MAX_KIB:,}."
        )
    return model


def _checked_signature(signature: Signature) -> Signature:
    """The same in plain Python numbers."""
    outputs = checks.integer("outputs", signature.outputs, 1, checks.MAX_OUTPUTS)
    signature = replace(signature, outputs=outputs)
    signature.domain.check_outputs(outputs)
    count = len(signature.varying_fields)
    if count > checks.MAX_INPUTS:
        raise ArgumentError(
            f"The inputs and parameters come to {count} numbers; the most is {checks.MAX_INPUTS}."
        )
    if signature.alpha and signature.outputs != 4:
        raise ArgumentError(
            f'alpha="learn" makes four outputs, so there cannot be {signature.outputs}.'
        )
    return signature


def _filled(
    model: Network, largest: Callable[[Room], Encoding], room: Room, budget: Room
) -> Network:
    # The first layer grows with the encoding's features, and tensors and textures are padded.
    while True:
        encodings = sorted(
            (*model.encodings, largest(room)), key=lambda e: ENCODINGS.index(type(e))
        )
        result = replace(model, encodings=tuple(encodings))
        excess = Room(result.file_size, result.gpu_size).less(budget)
        if max(excess) <= 0 or min(room) <= 0:
            return result
        cuts = zip(excess, (64, budget.gpu / 100), strict=True)
        room = room.less(Room(*(max(over, least) if over > 0 else 0 for over, least in cuts)))
