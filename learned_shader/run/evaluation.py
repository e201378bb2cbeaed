"""Renders sources and models on their own, and scores one against the other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..core.host_frames import SourceViews
from ..core.metrics import Metrics, Report
from ..core.reading import Checkpoint
from ..core.scored_values import HeldOutFrames
from ..core.scoring import NoValidPixelError, Scorer
from ..core.signature import to_ts
from ..core.source import Source
from ..gpu.textures import create_frame, read_texture
from ..mlp.functions import Network, baked_network

# `Source.render` or `LearnedShader.evaluate`.
Draw = Callable[[wgpu.GPUCommandEncoder, wgpu.GPUTexture, float], None]


def fill(device: wgpu.GPUDevice, draw: Draw, frame: wgpu.GPUTexture, parameter: float) -> None:
    encoder = device.create_command_encoder()
    draw(encoder, frame, parameter)
    device.queue.submit([encoder.finish()])


def render_pixels(device: wgpu.GPUDevice, draw: Draw, size: Size, parameter: float) -> Floats:
    frame = create_frame(device, size)
    fill(device, draw, frame, parameter)
    return read_texture(device, frame)


def score_source(
    device: wgpu.GPUDevice,
    source: Source,
    size: Size,
    parameters: Sequence[float],
    score: Callable[[wgpu.GPUTexture, float], Metrics],
    held_out: HeldOutFrames,
) -> Report:
    """Leaves out values at which the source has no valid pixel, unless that is all of them."""
    frame = create_frame(device, size)
    rows = []
    for parameter in parameters:
        fill(device, source.render, frame, parameter)
        with suppress(NoValidPixelError):
            rows.append(score(frame, parameter))
    if not rows:
        raise NoValidPixelError(source.name)
    return Report.of(rows, held_out.cover([row.parameter for row in rows]))


def score_checkpoint(
    device: wgpu.GPUDevice,
    checkpoint: Checkpoint,
    source: Source,
    size: Size,
    parameters: Sequence[float],
) -> Report:
    network, grids = baked_network(device, checkpoint)
    return score_network(device, checkpoint, network, grids, source, size, parameters)


def score_network(
    device: wgpu.GPUDevice,
    checkpoint: Checkpoint,
    network: Network,
    bindings: Sequence[Any],
    source: Source,
    size: Size,
    parameters: Sequence[float],
) -> Report:
    """On the checkpoint's terms: its range, and which pixels count."""
    ts = {parameter: to_ts(checkpoint.ranges, parameter) for parameter in parameters}
    scorer = Scorer(device, network, checkpoint.alpha)

    def score(frame: wgpu.GPUTexture, parameter: float) -> Metrics:
        view = SourceViews([frame.create_view()])
        return scorer.score(
            view, parameter, ts[parameter], checkpoint.holdout, checkpoint.size, bindings
        )

    held_out = HeldOutFrames(source, checkpoint.parameter_range, checkpoint.holdout)
    return score_source(device, source, size, list(ts), score, held_out)
