"""Times and scores the source, the learned shader, a baked texture and a video."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
import wgpu
from tqdm import tqdm

from ...base.arrays import Floats
from ...base.console import note
from ...base.errors import LearnedShaderError
from ...core.checkpoint import Checkpoint
from ...core.drawing import Drawable, frame_scorer
from ...core.metrics import MAX_PSNR, Report
from ...core.model import Model
from ...core.source import Source
from ...core.space import Sight
from ...core.task import Task
from ...gpu.adapters import describe
from ...gpu.offscreen import render_pixels
from ...gpu.textures import create_frame
from ...gpu.timing import PassTimer, wall_milliseconds
from ...sources.media.packages import require
from ..evaluation import score_task
from ..frames import KeptFrames
from .baking import bake
from .judging import Candidate, Verdict
from .playback import FRAME_RATE, Playback, playback, played_parameters
from .table import tabulate
from .texture import BakedTexture

_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS = 5, 50, 1.0
# More than Python and the driver add to a draw, which the wall clock counts and the GPU's does not.
_OVERHEAD_MS = 20.0


class _Time(NamedTuple):
    """Of one draw, in milliseconds."""

    wall: float
    gpu: float | None


# Draws at a parameter.
_Timed = Callable[[Sight], _Time]


def measure(
    task: Task,
    checkpoint: Checkpoint[Any],
    source_bytes: int,
    report: Report,
    frames: KeptFrames,
    sights: Sequence[Sight],
) -> Verdict:
    """`report` is the checkpoint's score at `sights`, which are used for the rest too."""
    device, source, size, span = task.device, task.original, task.size, task.span
    nbytes, signature = len(checkpoint.data), checkpoint.signature
    scored_at = [row.parameter for row in report.rows]
    parameters = [each for each in sights if each in scored_at] or sights
    # What has sliders is not just played, and no video can stand in for it.
    plays = not (span.still or signature.adjustable)
    played, is_whole = played_parameters(source, span, size) if plays else ([], False)
    by_t = {span.to_t(value): value for value in played}

    def frame_at(t: float) -> Floats:
        return _counted(frames.pixels(by_t.get(t, span.from_t(t))), checkpoint)

    def watched(found: Iterable[Floats]) -> Playback | None:
        wanted = (frame_at(t)[..., : signature.colors] for t in by_t)
        return playback(wanted, found, report.total.peak)

    def drawn(drawable: Drawable) -> Iterable[Floats]:
        return (render_pixels(device, drawable.evaluate, size, value) for value in by_t.values())

    for value in tqdm(played, "Rendering", unit="frame", leave=False, disable=None):
        frames.pixels(value)
    if signature.adjustable:
        table = tabulate(task, lambda pixels: _counted(pixels, checkpoint), nbytes)
        baked, texture_size = table.baked, table.size
        texture = BakedTexture(device, baked, signature, table.nodes)
    else:
        baked = bake(frame_at, size, span.still, nbytes, list(by_t))
        texture, texture_size = BakedTexture(device, baked, signature), baked.size
    shader = checkpoint.kind.frozen(device, checkpoint, task.request.precision)
    assert isinstance(shader, Drawable)
    score = frame_scorer(texture, checkpoint)
    scored = score_task(
        task,
        parameters,
        lambda frame, at: score(frame, *task.asked(at)),
        checkpoint.holdout,
        frames=frames,
    )

    frame = create_frame(device, size)
    rivals = [partial(_time_drawable, task, each, frame) for each in (shader, texture)]
    # A picture is uploaded, not drawn, so it has no time.
    if not source.stored:
        rivals.append(partial(_time_source, device, source, frame))
    clock, (learned_ms, texture_ms, *source_ms) = _median_times(rivals, parameters)
    learned = Candidate(learned_ms, report.total.all.psnr, nbytes, watched(drawn(shader)))

    video = None
    # A video has only time for an input, and only a colour for an output.
    if learned.playback and is_whole and signature.outputs == 3:
        video = _video(map(frame_at, by_t), signature.color_space, nbytes, watched)
    return Verdict(
        source=Candidate(source_ms[0] if source_ms else None, MAX_PSNR, source_bytes),
        learned=learned,
        texture=Candidate(
            texture_ms, scored.total.all.psnr, baked.texels.nbytes, watched(drawn(texture))
        ),
        texture_size=texture_size,
        rival="table" if signature.adjustable else "texture",
        noun="function" if signature.function else "shader",
        adapter=describe(device.adapter),
        is_software=device.adapter.info["adapter_type"] == "CPU",
        clock=clock,
        video=video,
        frames=len(played),
        cures=task.cures(checkpoint.model),
    )


def _video(
    frames: Iterable[Floats],
    color_space: str,
    nbytes: int,
    watched: Callable[[Iterable[Floats]], Playback | None],
) -> Candidate | None:
    try:
        require("av", "Comparing with H.264")
    except LearnedShaderError as error:
        note(str(error))
        return None
    from .video import encode

    video = encode(frames, color_space, FRAME_RATE, nbytes)
    seen = watched(video.frames())
    return Candidate(None, seen.psnr, video.nbytes, seen) if seen else None


def _counted(pixels: Floats, checkpoint: Checkpoint[Model]) -> Floats:
    """The channels that the model has, with NaN in the pixels that it does not learn."""
    values = pixels[..., : checkpoint.signature.outputs]
    valid = np.isfinite(values).all(-1, keepdims=True)
    if checkpoint.alpha == "mask" and checkpoint.signature.outputs < 4:
        valid &= np.abs(pixels[..., 3:] - 1) <= 0.001
    return np.where(valid, values, np.nan)


def _median_times(rivals: Sequence[_Timed], parameters: Sequence[Sight]) -> tuple[str, list[float]]:
    """The clock, and each rival's time. They take turns, so that the machine's changes of pace
    fall on all alike. The GPU's clock is used only if it makes sense for them all."""
    for draw in rivals:
        draw(parameters[0])  # which compiles it
    rounds, deadline = [], time.perf_counter() + _SECONDS
    for parameter in islice(cycle(parameters), _MOST_ROUNDS):
        rounds.append([draw(parameter) for draw in rivals])
        if len(rounds) >= _FEWEST_ROUNDS and time.perf_counter() > deadline:
            break
    by_rival = list(zip(*rounds, strict=True))
    wall = [statistics.median(each.wall for each in times) for times in by_rival]
    gpu = [statistics.median(each.gpu or 0.0 for each in times) for times in by_rival]
    is_complete = all(each.gpu for times in by_rival for each in times)
    pairs = zip(gpu, wall, strict=True)
    agree = all((outer - _OVERHEAD_MS) / 2 < inner <= outer for inner, outer in pairs)
    return ("gpu", gpu) if is_complete and agree else ("wall", wall)


def _time_drawable(task: Task, drawable: Drawable, frame: wgpu.GPUTexture, at: Sight) -> _Time:
    parameter, inputs = task.asked(at)
    wall = wall_milliseconds(
        task.device, lambda e: drawable.evaluate(e, frame, parameter, inputs=inputs)
    )
    return _Time(wall, drawable.timings.get("evaluate_ms"))


def _time_source(
    device: wgpu.GPUDevice, source: Source, frame: wgpu.GPUTexture, at: Sight
) -> _Time:
    # A Python source has no pass to stamp.
    timer = PassTimer(device, enabled=source.timed)

    def record(encoder: wgpu.GPUCommandEncoder) -> None:
        with timer.measure(encoder, "source") as timestamp_writes:
            source.render_anew(encoder, frame, at, timestamp_writes)

    return _Time(wall_milliseconds(device, record), timer.milliseconds().get("source"))
