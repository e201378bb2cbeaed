"""Times and scores the source, the learned shader and a baked texture, on one device."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice

import numpy as np
import wgpu

from ..checkpoint.format import Checkpoint
from ..gpu.adapters import describe
from ..gpu.textures import create_frame
from ..gpu.timing import PassTimer
from ..inference.drawing import Drawable
from ..inference.metrics import MAX_PSNR, Report
from ..inference.shader import LearnedShader
from ..loop.evaluation import Draw, fill, render_pixels, score_network
from ..model import Floats
from ..sources.source import Source
from .baking import bake
from .judging import Candidate, Verdict
from .texture import BakedTexture

_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS = 5, 50, 1.0

# Draws at a parameter, and says how many milliseconds that took.
_Timed = Callable[[float], float]


def measure(
    device: wgpu.GPUDevice,
    checkpoint: Checkpoint,
    source: Source,
    source_bytes: int,
    report: Report,
) -> Verdict:
    """`report` is the checkpoint's score, whose size and parameter values are used for the rest."""
    size, span = report.total.size, checkpoint.parameter_range
    parameters = [row.parameter for row in report.rows if isinstance(row.parameter, float)]

    def frame_at(t: float) -> Floats:
        return _counted(render_pixels(device, source.render, size, span.from_t(t)), checkpoint)

    baked = bake(frame_at, size, span.still, len(checkpoint.data))
    texture, shader = BakedTexture(device, baked, checkpoint), LearnedShader(device, checkpoint)
    scored = score_network(
        device, checkpoint, texture.network, texture.bindings, source, size, parameters
    )

    # A picture is uploaded, not drawn, so it has no time. A Python source has no pass to stamp.
    stamped = "timestamp-query" in device.features and (source.timed or source.stored)
    frame = create_frame(device, size)
    rivals = [partial(_stamped, device, each, frame) for each in (shader, texture)]
    if not stamped:
        rivals = [partial(_clocked, device, each.evaluate, frame) for each in (shader, texture)]
    if not source.stored:
        rivals.append(
            partial(_stamped_source, device, source, frame)
            if stamped
            else partial(_clocked, device, source.render, frame)
        )
    learned_ms, texture_ms, *source_ms = _median_times(rivals, parameters)
    return Verdict(
        source=Candidate(source_ms[0] if source_ms else None, MAX_PSNR, source_bytes),
        learned=Candidate(learned_ms, report.total.all.psnr, len(checkpoint.data)),
        texture=Candidate(texture_ms, scored.total.all.psnr, baked.texels.nbytes),
        texture_size=baked.size,
        adapter=describe(device.adapter),
        is_software=device.adapter.info["adapter_type"] == "CPU",
        clock="gpu" if stamped else "wall",
    )


def _counted(pixels: Floats, checkpoint: Checkpoint) -> Floats:
    """The channels that the model has, with NaN in the pixels that it does not learn."""
    values = pixels[..., : checkpoint.model.outputs]
    valid = np.isfinite(values).all(-1, keepdims=True)
    if checkpoint.alpha == "mask" and checkpoint.model.outputs < 4:
        valid &= np.abs(pixels[..., 3:] - 1) <= 0.001
    return np.where(valid, values, np.nan)


def _median_times(rivals: Sequence[_Timed], parameters: Sequence[float]) -> list[float]:
    """They take turns, so that the machine's changes of pace fall on all alike."""
    for draw in rivals:
        draw(parameters[0])  # which compiles it
    rounds, deadline = [], time.perf_counter() + _SECONDS
    for parameter in islice(cycle(parameters), _MOST_ROUNDS):
        rounds.append([draw(parameter) for draw in rivals])
        if len(rounds) >= _FEWEST_ROUNDS and time.perf_counter() > deadline:
            break
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _stamped(
    device: wgpu.GPUDevice, drawable: Drawable, frame: wgpu.GPUTexture, at: float
) -> float:
    fill(device, drawable.evaluate, frame, at)
    return drawable.timings.get("evaluate_ms", 0.0)


def _stamped_source(
    device: wgpu.GPUDevice, source: Source, frame: wgpu.GPUTexture, at: float
) -> float:
    timer, encoder = PassTimer(device), device.create_command_encoder()
    with timer.measure(encoder, "source") as timestamp_writes:
        source.render(encoder, frame, at, timestamp_writes=timestamp_writes)
    device.queue.submit([encoder.finish()])
    return timer.milliseconds().get("source", 0.0)


def _clocked(device: wgpu.GPUDevice, draw: Draw, frame: wgpu.GPUTexture, at: float) -> float:
    fence = device.create_buffer(size=4, usage="COPY_SRC")
    began = time.perf_counter()
    fill(device, draw, frame, at)
    device.queue.read_buffer(fence)
    return 1000 * (time.perf_counter() - began)
