"""A checkpoint's two files: `weights.f16` and `weights.json`."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.files import PathLike, explained
from ..conv.checkpoint import FilterCheckpoint
from ..conv.model import FilterModel
from ..mlp.checkpoint import layout, read_model
from ..mlp.model import Model
from .checkpoint import Stored
from .directory import METADATA, WEIGHTS, SavedFiles
from .signature import DEFAULT_RANGE, STILL, ParameterRange, checked_ranges


@dataclass(frozen=True)
class Checkpoint(Stored):
    model: Model
    weights: Floats
    parameter_range: ParameterRange = DEFAULT_RANGE
    color_space: str = "linear"
    facts: Mapping[str, Any] = field(default_factory=dict)
    later_ranges: tuple[ParameterRange, ...] = ()  # of the parameters after the first

    @property
    def ranges(self) -> tuple[ParameterRange, ...]:
        return (self.parameter_range, *self.later_ranges)

    @property
    def alpha(self) -> str:
        return "learn" if self.model.alpha else super().alpha

    def metadata(self) -> dict[str, Any]:
        return {
            **layout(self.model),
            "sha256": self.sha256,
            "parameterRange": list(
                map(list, self.ranges) if self.later_ranges else self.parameter_range
            ),
            **({"still": True} if self.parameter_range.still else {}),
            "colorSpace": self.color_space,
            **self.facts,
        }


def source_facts(source_digest: object, fixed_state: object) -> dict[str, Any]:
    """The keys that say what was learned."""
    if not isinstance(source_digest, str) or not re.fullmatch("[0-9a-f]{64}", source_digest):
        raise ArgumentError(
            "source_digest must be 64 lower-case hex digits, as from "
            f"hashlib.sha256(shader_bytes).hexdigest(); not {source_digest!r}."
        )
    if not isinstance(fixed_state, str) or not fixed_state.strip():
        raise ArgumentError(f"fixed_state must say what was held constant, not {fixed_state!r}.")
    return {
        "sourceKind": "captured-module",
        "sourceShaderDigest": source_digest,
        "fixedState": fixed_state,
    }


def read_checkpoint(saved: PathLike | SavedFiles) -> Checkpoint:
    checkpoint = read_either(files := _files_of(saved))
    if isinstance(checkpoint, FilterCheckpoint):
        raise LearnedShaderError(
            f"{files.directory} holds a filter, which needs an input. Use `learned-shader "
            "filter`, or in Python LearnedFilter and FilterTrainer."
        )
    return checkpoint


def read_filter(saved: PathLike | SavedFiles) -> FilterCheckpoint:
    checkpoint = read_either(files := _files_of(saved))
    if isinstance(checkpoint, Checkpoint):
        raise LearnedShaderError(
            f"{files.directory} holds a learned shader, not a filter. Use `learned-shader train` "
            "and `render`, or in Python LearnedShader and Trainer."
        )
    return checkpoint


def read_either(saved: PathLike | SavedFiles) -> Checkpoint | FilterCheckpoint:
    files = _files_of(saved)
    path, metadata = files.directory, _read_metadata(files)
    try:
        model = read_model(metadata)
        weights = _read_weights(files, metadata, model)
        color_space = _pop_color_space(metadata, "colorSpace", "linear")
        if isinstance(model, FilterModel):
            given = _pop_color_space(metadata, "inputColorSpace", color_space)
            return FilterCheckpoint(model, weights, color_space, given, _facts(metadata, model))
        limits = metadata.pop("parameterRange", DEFAULT_RANGE)
        ranges = checked_ranges(() if limits is None else limits, "parameterRange")
        if len(ranges) != model.parameters:
            raise LearnedShaderError(f'"parameterRange" must have {model.parameters} ranges.')
        return Checkpoint(
            model,
            weights,
            STILL if metadata.get("still") is True else ranges[0],
            color_space,
            _facts(metadata, model),
            ranges[1:],
        )
    except LearnedShaderError as error:
        raise LearnedShaderError(f"Cannot open the checkpoint in {path}. {error}") from None


def _files_of(saved: PathLike | SavedFiles) -> SavedFiles:
    return saved if isinstance(saved, SavedFiles) else SavedFiles(saved)


def _pop_color_space(metadata: dict[str, Any], key: str, default: str) -> str:
    return checks.choice(key, metadata.pop(key, default), checks.COLOR_SPACES)


def _facts(metadata: Mapping[str, Any], model: Model | FilterModel) -> dict[str, Any]:
    structure = (*layout(model), "sha256", "still")
    return {key: value for key, value in metadata.items() if key not in structure}


def _read_metadata(files: SavedFiles) -> dict[str, Any]:
    path = files.directory
    with explained(f"read {path}"):
        if path.is_file():
            raise LearnedShaderError(
                f"{path} is a file. A checkpoint is the directory that holds {METADATA}."
            )
        if METADATA not in files:
            problem = f"it has no {METADATA}" if path.exists() else "there is no such directory"
            raise LearnedShaderError(f"{path} is not a checkpoint: {problem}.")
    try:
        metadata = json.loads(files.get(METADATA) or b"")
    except (ValueError, RecursionError) as error:
        raise LearnedShaderError(
            f"{path / METADATA} is cut short or damaged; it is not valid JSON: {error}."
        ) from None
    if not isinstance(metadata, dict):
        raise LearnedShaderError(f"{path / METADATA} must hold a JSON object.")
    return metadata


def _read_weights(
    files: SavedFiles, metadata: Mapping[str, Any], model: Model | FilterModel
) -> Floats:
    if "sha256" not in metadata:
        raise LearnedShaderError(f'{METADATA} lacks the key "sha256".')
    data = files.get(WEIGHTS)
    if data is None:
        raise LearnedShaderError(f"{WEIGHTS} is missing.")
    if len(data) != model.file_size:
        raise LearnedShaderError(
            f"{WEIGHTS} has {len(data):,} bytes and should have {model.file_size:,}: "
            "it is truncated, or not this model's."
        )
    if hashlib.sha256(data).hexdigest() != str(metadata["sha256"]).lower():
        raise LearnedShaderError(
            f"{WEIGHTS} does not match the sha256 in {METADATA}: one of them was edited or damaged."
        )
    weights = np.zeros(model.size, np.float16)
    for _, values, offset in model.tensors(weights):
        values[:] = np.frombuffer(data, "<f2", values.size, offset).reshape(values.shape)
    return weights
