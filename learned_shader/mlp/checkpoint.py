"""The keys of `weights.json` that say how to read `weights.f16`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base import checks
from ..base.errors import ArgumentError, LearnedShaderError
from ..conv import checkpoint as filters
from ..conv.model import FilterModel
from ..core.checkpoint import tensor_table
from ..core.directory import METADATA
from .description import checked_grid, checked_model
from .model import DOMAINS, TINY, Feature, Model

NEWEST = 2
_KIND = "coordinate-network"
_FEATURE_KINDS = ("linear", "one", "sin", "cos")
_CAPABILITIES = ("sine", "grids", "direction", "inputs", "parameters", "log", "alpha")


def layout(model: Model | FilterModel) -> dict[str, Any]:
    if isinstance(model, FilterModel):
        return filters.filter_layout(model)
    tensors = model.tensors(np.empty(model.size, np.float16))
    if model == TINY:
        return {"schema": 1, "shape": list(model.shape), "offsets": [t.offset for t in tensors]}
    needs = (
        model.activation == "sine",
        model.grids,
        model.domain == "direction",
        model.inputs,
        model.parameters > 1,
        model.transform == "log",
        model.alpha,
    )
    place = model.inputs or [("direction", 3) if model.domain == "direction" else ("xy", 2)]
    inputs = [*place, ("parameter", model.parameters)]
    outputs = [("color" if model.colors == 3 else "values", model.colors), ("alpha", model.alpha)]
    addressing = ["repeat" if model.domain == "direction" else "clamp", "clamp", "clamp"]
    return {
        "schema": 2,
        "kind": _KIND,
        "requires": [name for name, needed in zip(_CAPABILITIES, needs, strict=True) if needed],
        "inputs": [{"name": name, "channels": count} for name, count in inputs],
        "outputs": [{"name": name, "channels": int(count)} for name, count in outputs if count],
        "model": {
            "domain": model.domain,
            "grids": [
                {
                    "size": list(grid.size),
                    "channels": grid.channels,
                    "texels": "on-edges",
                    "filter": "linear",
                    "addressing": addressing,
                }
                for grid in model.grids
            ],
            "features": [{"kind": f.kind, "multiples": list(f.multiples)} for f in model.features],
            "hidden": list(model.hidden),
            "activation": model.activation,
            "transform": model.transform,
        },
        "tensors": tensor_table(tensors),
    }


def read_model(metadata: Mapping[str, Any]) -> Model | FilterModel:
    schema = metadata.get("schema")
    if isinstance(schema, int) and schema > NEWEST:
        raise LearnedShaderError(
            f"It has schema {schema}, from a newer version; this one reads up to schema {NEWEST}. "
            "Upgrade learned-shader."
        )
    try:
        model = _described(metadata) if schema == 2 else TINY
        # All that can be derived is, and has to agree. So no convention can be silently misread.
        for key, expected in layout(model).items():
            if not _covers(metadata[key], expected):
                raise LearnedShaderError(f'"{key}" must be {expected}, not {metadata[key]!r}.')
    except KeyError as error:
        raise LearnedShaderError(f'{METADATA} lacks the key "{error.args[0]}".') from None
    except ArgumentError:
        raise
    except (OverflowError, TypeError, ValueError) as error:
        raise LearnedShaderError(f"{METADATA} describes its model wrongly: {error}.") from None
    return model


def _described(metadata: Mapping[str, Any]) -> Model | FilterModel:
    is_filter = metadata["kind"] == filters.KIND
    known = filters.CAPABILITIES if is_filter else _CAPABILITIES
    unknown = [entry for entry in metadata["requires"] if entry not in known]
    if unknown or not (is_filter or metadata["kind"] == _KIND):
        raise LearnedShaderError(
            f"It needs {(unknown or [metadata['kind']])[0]!r}, which this version does not know. "
            "Upgrade learned-shader."
        )
    return filters.described_filter(metadata) if is_filter else _described_network(metadata)


def _described_network(metadata: Mapping[str, Any]) -> Model:
    described = metadata["model"]
    *inputs, (_, parameters) = ((entry["name"], entry["channels"]) for entry in metadata["inputs"])
    outputs = {entry["name"]: entry["channels"] for entry in metadata["outputs"]}
    domain = checks.choice("domain", described["domain"], DOMAINS)
    model = Model(
        features=tuple(
            Feature(
                checks.choice("A feature's kind", entry["kind"], _FEATURE_KINDS),  # type: ignore[arg-type]
                tuple(checks.integer("A multiple", n, -(2**16), 2**16) for n in entry["multiples"]),
            )
            for entry in described["features"]
        ),
        hidden=tuple(described["hidden"]),
        outputs=sum(outputs.values()),
        activation=described["activation"],
        grids=tuple(checked_grid(grid["size"], grid["channels"]) for grid in described["grids"]),
        domain=domain,
        inputs=tuple(inputs) if domain == "inputs" else (),
        parameters=checks.integer("The parameters' count", parameters, 1, checks.MAX_PARAMETERS),
        transform=described["transform"],
        alpha="alpha" in outputs,
    )
    model = checked_model(model, still=metadata.get("still") is True)
    if not model.features:
        raise ValueError("it has no features")
    for feature in model.features:
        if len(feature.multiples) != len(model.axes) or any(feature.multiples) == (
            feature.kind == "one"
        ):
            raise ValueError(
                f"a {feature.kind} feature cannot have the multiples {feature.multiples}"
            )
    return model


def _covers(given: Any, expected: Any) -> bool:
    """Equal, but for keys that this version does not know."""
    if isinstance(expected, dict):
        return isinstance(given, dict) and all(_covers(given[k], v) for k, v in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(given, list) and len(given) == len(expected)
        return same_length and all(map(_covers, given, expected))
    return bool(given == expected) and not isinstance(given, bool)
