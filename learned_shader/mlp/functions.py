"""WGSL for `learned_shader_network`, which takes a model's axes, with live or baked weights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import wgpu

from ..codegen.interface import grid_features, result_of
from ..codegen.languages import WGSL
from ..codegen.names import DEFAULT_NAME
from ..core.reading import Checkpoint
from ..encodings import grid_table
from ..encodings.fourier import grid_point, shader_encoding
from ..encodings.grid_textures import grid_textures
from ..gpu.limits import require
from ..gpu.templates import render
from .model import Model
from .program import emit


@dataclass(frozen=True)
class Network:
    model: Model
    code: str
    bindings: int  # that it has in group 0, from binding 1 on

    def render(self, template: str, **values: Any) -> str:
        encoding = shader_encoding(self.model)
        return render(template, network=self, model=self.model, encoding=encoding, **values)


def live_network(model: Model, in_textures: bool) -> Network:
    """Reads a table of weights, and one of grids if it has any."""
    encoding = shader_encoding(model)
    code = render(
        "mlp/live.wgsl",
        model=model,
        encoding=encoding,
        in_textures=in_textures,
        levels=grid_table.levels(model),
        point=grid_point(model) if model.grids else None,
        features=[*grid_features(model), *encoding.features],
        result=result_of(model, WGSL, DEFAULT_NAME, [f"out{at}" for at in range(model.outputs)]),
    )
    return Network(model, code, 1 + bool(model.grids))


def drawn_network(model: Model) -> Network:
    """Reads a picture that `model` has already drawn."""
    flat = Model(outputs=model.outputs, alpha=model.alpha)
    return Network(flat, render("common/drawn.wgsl", model=flat, language=WGSL), 1)


def baked_network(device: wgpu.GPUDevice, checkpoint: Checkpoint) -> tuple[Network, list[Any]]:
    """The WGSL export, so that what the library draws is what users take away; its bindings."""
    bindings: list[Any] = [grid.uploaded(device, grid.data) for grid in grid_textures(checkpoint)]
    textures = len(bindings) + len(checkpoint.model.inputs)
    require(device, "max-sampled-textures-per-shader-stage", textures, "its grids and inputs")
    if bindings:
        bindings.append(device.create_sampler(mag_filter="linear", min_filter="linear"))
    return Network(checkpoint.model, emit(checkpoint, WGSL, group=0), len(bindings)), bindings
