"""The model that a command's flags ask for."""

from __future__ import annotations

from functools import partial
from typing import Any

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..core.source import Source
from ..encodings.survey import survey
from ..mlp.description import build_model, read_description
from ..mlp.model import Model
from ..mlp.options import Options
from .output import note


def described(model: str | None, **keys: str | None) -> dict[str, Any]:
    """Checked as far as it can be before the source is open. Flags win over a file's keys."""
    description = read_description(model or "tiny")
    description |= {key: value for key, value in keys.items() if value is not None}
    check_drawable(build_model(description))
    return description


def model_for(
    device: wgpu.GPUDevice,
    source: Source,
    size: Size,
    options: Options,
    description: dict[str, Any],
    max_kib: int | None,
) -> Model:
    transform = description.get("transform", "linear")
    look = partial(
        survey, device, source, size, options.range, options.holdout, options.alpha, transform
    )
    model = build_model(
        description, 1, options.range.still, options.alpha == "learn", max_kib, look
    )
    if max_kib and not model.grids:
        note("This model has no grids to fill --max-kib with. For those, add --model grid.")
    return model


def check_drawable(model: Model) -> None:
    """A command has one texture of four channels, and one parameter."""
    needs = {
        f"takes the inputs {', '.join(dict(model.inputs))} from a renderer": model.inputs,
        f"has {model.parameters} parameters": model.parameters > 1,
        f"has {model.outputs} outputs": model.outputs > 4,
    }
    for reason in filter(needs.get, needs):
        raise ArgumentError(
            f"This model {reason}, so it is trained, drawn and scored from Python. "
            "`info` and `export` can open its checkpoint."
        )
