"""A coordinate network's keys in `weights.json`."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..base import checks
from ..base.errors import LearnedShaderError
from ..checkpoint.checkpoint import color_space_in, tensor_table
from ..checkpoint.formats import Json
from ..encodings.registry import ENCODINGS
from ..signature.axis import DEFAULT_RANGE, STILL, Axis, checked_ranges, listed_ranges
from ..signature.domains.choosing import TYPES, saved_domain
from ..signature.signature import PICTURE, Signature
from ..signature.uniforms import PARAMETER, Uniform, check_names, within_limit
from .description import assembled, within_limits
from .exporting import exported_arguments
from .model import TINY, Network

# Readers compare "requires" in order, so this one is part of the format. Any others follow it.
_ORDER = (
    *("sine", "motion", "packed", "grids", "direction", "inputs"),
    *("parameters", "log", "alpha", "repeats", "arguments", "function"),
)
_OWNED = [each.capabilities for each in ENCODINGS] + [each.capabilities for each in TYPES]
CAPABILITIES = tuple(dict.fromkeys(chain(_ORDER, *_OWNED)))


def layout(model: Network) -> Json:
    tensors, signature = model.tensors(np.empty(model.size, np.float16)), model.signature
    if model.is_tiny:
        return {"schema": 1, "shape": list(model.shape), "offsets": [t.offset for t in tensors]}
    entry, domain = model_entry(model), signature.domain
    needs = {
        "sine": model.activation == "sine",
        **{name: True for encoding in model.encodings for name in encoding.requires},
        **dict.fromkeys(domain.capabilities, True),
        "parameters": len(signature.parameters) > 1,
        "log": model.transform == "log",
        "alpha": signature.alpha,
        "repeats": "repeats" in entry,
        "arguments": signature.is_named,
    }
    place = [each[:2] for each in signature.inputs] or [a[::-1] for a in domain.exported]
    inputs = [*place, (signature.parameter_name, len(signature.parameters))]
    inputs += [(each.name, each.size) for each in signature.uniforms]
    colors, named = signature.colors, [each.as_json() for each in signature.adjustable]
    outputs = [("color" if colors == 3 else "values", colors), ("alpha", signature.alpha)]
    return {
        "schema": 2,
        "kind": model.kind,
        "requires": [name for name in CAPABILITIES if needs.get(name)],
        "inputs": [{"name": name, "channels": count} for name, count in inputs],
        "outputs": [{"name": name, "channels": int(count)} for name, count in outputs if count],
        "model": entry,
        "tensors": tensor_table(tensors),
        **domain.entry(),
        **({"arguments": named} if named or signature.is_named else {}),
        **({} if domain.gives_colors else {"resultRange": list(signature.results)}),
    }


def model_entry(model: Network) -> Json:
    # Schema 2 has "grids" even where no encoding gives it.
    entry: Json = {"domain": model.signature.domain.name, "grids": []}
    for encoding in model.encodings:
        entry |= encoding.entry(model.signature)
    entry.setdefault("features", [])
    entry["hidden"] = list(model.hidden)
    entry |= {"activation": model.activation, "transform": model.transform}
    entry |= {"maxBytes": model.max_bytes} if model.is_compressed else {}
    repeats = [axis.name for axis in model.signature.axes if axis.repeats]
    return entry | ({"repeats": repeats} if repeats else {})


def ranges(model: Network) -> Json:
    signature, moment = model.signature, model.signature.parameters[0].moment
    return {
        "parameterRange": listed_ranges(signature.parameters),
        **({"still": True} if signature.still else {}),
        **({} if moment is None else {"moment": moment}),
        "colorSpace": signature.color_space,
    }


def read(document: Json) -> Network:
    signature = replace(PICTURE, color_space=color_space_in(document, "colorSpace"))
    if document.get("schema") != 2:
        return replace(TINY, signature=replace(signature, parameters=_parameters(document, 1)))
    entry = document["model"]
    is_named, domain = "arguments" in document["requires"], saved_domain(document)
    uniforms = within_limit([*map(Uniform.from_json, document["arguments"])] if is_named else [])
    taken = [(each["name"], each["channels"]) for each in document["inputs"]]
    *_, (parameter_name, count) = taken[: len(taken) - len(uniforms)]
    if is_named:
        count = 1
        check_names([parameter_name, *(each.name for each in uniforms)])
    outputs = {each["name"]: each["channels"] for each in document["outputs"]}
    count = checks.integer("The parameters' count", count, 1, checks.MAX_PARAMETERS)
    repeats = entry["repeats"] if "repeats" in document["requires"] else ()
    parameters = _parameters(document, count) if domain.has_parameter else (STILL,)
    signature = Signature(
        parameters=tuple(replace(axis, repeats=axis.name in repeats) for axis in parameters),
        domain=domain,
        outputs=sum(outputs.values()),
        alpha="alpha" in outputs,
        color_space=signature.color_space,
        uniforms=uniforms,
        parameter_name=parameter_name if is_named else PARAMETER,
    )
    if not domain.gives_colors:
        results = checks.interval("resultRange", document["resultRange"])
        signature = replace(signature, results=results)
    model = assembled(signature, entry, lambda kind, own: kind.read(entry, own))
    if model.is_compressed:
        most = checks.integer("maxBytes", entry["maxBytes"], 1, 1024 * checks.MAX_KIB)
        model = replace(model, max_bytes=most)
    return within_limits(model)


def summary(model: Network) -> dict[str, Any]:
    signature, domain = model.signature, model.signature.domain
    spans = ", ".join(f"{low:g} to {high:g}" for low, high in signature.parameters)
    spans = "none: a still" if signature.still else spans
    return {
        **{key: text for each in model.trainable.values() for key, text in each.summary().items()},
        "cost": f"{model.cost:,} multiply-adds a pixel",
        "repeats": ", ".join(axis.name for axis in signature.axes if axis.repeats) or None,
        "takes": ", ".join(name for _, name in exported_arguments(model)),
        "transform": None if model.transform == "linear" else model.transform,
        **domain.summary(),
        "parameter range": spans if domain.has_parameter and domain.plays else None,
        **{f"range of {each.name}": each.range_text for each in signature.adjustable},
    }


def _parameters(document: Json, count: int) -> tuple[Axis, ...]:
    limits = document.get("parameterRange", DEFAULT_RANGE)
    axes = checked_ranges(() if limits is None else limits, "parameterRange")
    if len(axes) != count:
        raise LearnedShaderError(f'"parameterRange" must have {count} ranges.')
    if document.get("still") is not True:
        return axes
    moment = checks.number("moment", document["moment"]) if "moment" in document else None
    return replace(STILL, moment=moment), *axes[1:]
