"""A network as WGSL that the library can draw and score, with live or with baked weights."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import wgpu

from ..checkpoint.checkpoint import Checkpoint
from ..codegen.emitting import emit
from ..codegen.expressions import sine
from ..codegen.languages import WGSL
from ..codegen.mipmaps import repeating_sampler
from ..codegen.names import DEFAULT_NAME
from ..codegen.program import Result, Return
from ..encodings.encoding import fixed_code
from ..gpu.limits import require
from ..gpu.templates import render
from ..gpu.tuning import Tuning, tuning_for
from ..kinds.precision import language_for
from ..signature.shader_function import PER_CALL, PerCall, ShaderFunction
from .folding import Folding
from .model import Network
from .program import program_with
from .pruning import pruned


def live_function(model: Network, tuning: Tuning) -> ShaderFunction:
    """Reads a table of weights, and the encodings' table if they have anything to train."""
    result = Result(f"{DEFAULT_NAME}_result", model.outputs)
    fixed = fixed_code(model.encodings, model.signature)
    trained = [feature for encoding in model.trainable.values() for feature in encoding.features]
    outputs = model.transformed([f"out_{at}" for at in range(model.outputs)])
    code = partial(
        render,
        "mlp/live.wgsl",
        model=model,
        tuning=tuning,
        language=WGSL,
        activated=sine("sums") if model.activation == "sine" else "max(sums, vec4f(0.0))",
        fixed=fixed,
        features=[*trained, *fixed.features],
        result=result,
        ending=WGSL.lines([Return(result, outputs)], DEFAULT_NAME),
    )
    function = ShaderFunction(model.signature, code(in_quads=False), 1 + bool(model.trainable))
    in_quads = partial(code, in_quads=True)
    return replace(function, in_fragments=in_quads) if tuning.in_quads else function


def baked_function(
    device: wgpu.GPUDevice, checkpoint: Checkpoint[Network], precision: str
) -> tuple[ShaderFunction, list[Any]]:
    """The WGSL export, so that what the library draws is what users take away; its bindings."""
    language = language_for(device, precision)
    layers = pruned(checkpoint.model, checkpoint.weights)
    baked = program_with(checkpoint, DEFAULT_NAME, "clamp", *layers)
    bindings: list[Any] = [texture.uploaded(device, texture.data) for texture in baked.textures]
    bindings += [each.uploaded(device) for each in baked.mipmaps]
    textures = len(bindings) + len(checkpoint.signature.inputs)
    require(device, "max-sampled-textures-per-shader-stage", textures, "its grids and inputs")
    if baked.mipmaps:
        bindings.append(repeating_sampler(device))
    elif bindings:
        bindings.append(device.create_sampler(mag_filter="linear", min_filter="linear"))
    function = ShaderFunction(checkpoint.signature, emit(baked, language, group=0), len(bindings))
    if baked.mipmaps:
        function = replace(function, filtered=partial(emit, baked.filtered(), language, group=0))
    if (folding := Folding(*layers)).features > tuning_for(device).uniform_cost:
        folded = program_with(
            checkpoint, DEFAULT_NAME, "clamp", layers[0], folding.weights, PER_CALL
        )
        per_call = PerCall(
            partial(emit, folded, language, group=0), folding.biases, layers[0].layers[0].rows // 4
        )
        function = replace(function, per_call=per_call)
    return function, bindings
