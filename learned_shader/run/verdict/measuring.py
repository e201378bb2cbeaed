"""Times and scores the source, the learned shader, a baked texture and a video."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import wgpu
from tqdm import tqdm

from ...base.arrays import Floats
from ...base.console import note
from ...base.errors import LearnedShaderError
from ...checkpoint.checkpoint import Checkpoint
from ...gpu.adapters import describe
from ...gpu.offscreen import render_pixels
from ...gpu.resource import Resource
from ...gpu.textures import create_frame
from ...gpu.timing import PassTimer, wall_milliseconds
from ...kinds.drawing import Drawable
from ...kinds.kind import kind_of
from ...kinds.task import Task
from ...media.packages import require
from ...metrics.report import MAX_PSNR, Report
from ...metrics.validity import counted
from ...optim.lightness import lightness
from ...sampling.playing import FRAME_RATE, MOST_PIXELS, played_parameters
from ...sampling.source import Source
from ...signature.space import FrameQuery
from ..display_scorer import DisplayScorer
from ..evaluation import score_task
from ..frames import FrameCache
from .baking import bake
from .judging import Candidate, Verdict
from .playback import Playback, playback
from .table import tabulate
from .texture import BakedTexture
from .timing import Time, median_times, timed

if TYPE_CHECKING:
    from .video import Video

_NEARLY_WHITE = 1.05


def render_ahead(task: Task, frames: FrameCache) -> None:
    """The frames that `measure` plays. Scores then take their pixels from these."""
    for value in tqdm(_played(task)[0], "Rendering", unit="frame", leave=False, disable=None):
        frames.pixels(value)


def _played(task: Task) -> tuple[list[float], bool]:
    """What has sliders is not just played, and no video can stand in for it."""
    if task.span.still or task.signature.adjustable:
        return [], False
    return played_parameters(task.original, task.span, MOST_PIXELS // math.prod(task.size))


def measure(
    task: Task,
    checkpoint: Checkpoint[Any],
    shader: Resource,
    source_bytes: int,
    report: Report,
    display_scorer: DisplayScorer,
    queries: Sequence[FrameQuery],
) -> Verdict:
    """The rivals are scored as `shader` was for `report`: at `queries` and by `display_scorer`."""
    assert isinstance(shader, Drawable)
    device, source, size, span = task.device, task.original, task.size, task.span
    nbytes, signature, frames = len(checkpoint.data), checkpoint.signature, display_scorer.frames
    scored_at = [row.parameter for row in report.rows]
    parameters = [each for each in queries if each in scored_at] or queries
    is_light = signature.is_light
    played, is_whole = _played(task)
    by_t = {span.to_t(value): value for value in played}

    def learned_part(pixels: Floats) -> Floats:
        return counted(pixels, signature, checkpoint.alpha)

    def frame_at(t: float) -> Floats:
        return learned_part(frames.pixels(by_t.get(t, span.from_t(t))))

    def to_bake(pixels: Floats) -> Floats:
        """Light is stored by how bright it looks, as in an sRGB texture. Else its darks band."""
        return np.dstack([lightness(pixels[..., :3]), pixels[..., 3:]]) if is_light else pixels

    def played_back(found: Iterable[Floats]) -> Playback | None:
        wanted = (frame_at(t)[..., : signature.colors] for t in by_t)
        return playback(wanted, found, report.total.peak)

    def drawn(drawable: Drawable) -> Iterable[Floats]:
        return (render_pixels(device, drawable.evaluate, size, value) for value in by_t.values())

    if signature.adjustable:
        table = tabulate(task, lambda pixels: to_bake(learned_part(pixels)), nbytes)
        baked, texture_size = table.baked, table.size
        texture = BakedTexture(device, baked, signature, table.nodes, is_light)
    else:
        baked = bake(lambda t: to_bake(frame_at(t)), size, span.still, nbytes, [*by_t])
        texture, texture_size = BakedTexture(device, baked, signature, None, is_light), baked.size
    score = task.scorer(texture, checkpoint)
    scored = score_task(task, parameters, score, checkpoint.holdout, frames=frames)

    frame = create_frame(device, size)
    rivals = [partial(_time_drawable, task, each, frame) for each in (shader, texture)]
    # A picture is uploaded, not drawn, so it has no time.
    if not source.stored:
        rivals.append(partial(time_source, device, source, frame))
    clock, (learned_ms, texture_ms, *source_ms) = median_times(rivals, parameters)
    learned = Candidate(
        learned_ms, report.total.all.psnr, nbytes, report.display, played_back(drawn(shader))
    )

    video = None
    # A video has only time for an input, and only a colour up to white for an output.
    is_colour = signature.outputs == 3 and report.total.peak < _NEARLY_WHITE
    if learned.playback and is_whole and is_colour and _can_encode():
        from .video import encode

        encoded = encode(map(frame_at, by_t), signature.color_space, FRAME_RATE, nbytes)
        video = _video(encoded, [*by_t.values()], display_scorer, played_back(encoded.frames()))
    return Verdict(
        source=Candidate(source_ms[0] if source_ms else None, MAX_PSNR, source_bytes),
        learned=learned,
        texture=Candidate(
            texture_ms,
            scored.total.all.psnr,
            baked.texels.nbytes,
            display_scorer.score(display_scorer.drawing(texture), or_else=parameters),
            played_back(drawn(texture)),
        ),
        texture_size=texture_size,
        rival="table" if signature.adjustable else "texture",
        noun=signature.domain.noun,
        adapter=describe(device.adapter),
        is_software=device.adapter.info["adapter_type"] == "CPU",
        clock=clock,
        video=video,
        frames=len(played),
        suggestion=task.suggestion(kind_of(checkpoint).options.of_checkpoint(checkpoint)),
    )


def _can_encode() -> bool:
    try:
        require("av", "Comparing with H.264")
    except LearnedShaderError as error:
        note(str(error))
        return False
    return True


def _video(
    video: Video, played: Sequence[float], display_scorer: DisplayScorer, seen: Playback | None
) -> Candidate | None:
    """It is scored on the frames that it has, in as much of the range as the others are."""
    numbers: dict[FrameQuery, int] = {value: number for number, value in enumerate(played)}
    first, last = (cast(float, display_scorer.queries[end]) for end in (0, -1))
    own = display_scorer.at([value for value in played if first <= value <= last] or played)
    display = own.score(
        lambda query, lattice: lattice.taken(video.frame(numbers[query])), or_else=played
    )
    return Candidate(None, seen.psnr, video.nbytes, display, seen) if seen else None


def _time_drawable(task: Task, drawable: Drawable, frame: wgpu.GPUTexture, at: FrameQuery) -> Time:
    parameter, inputs = task.asked(at)
    wall = wall_milliseconds(
        task.device, lambda e: drawable.evaluate(e, frame, parameter, inputs=inputs)
    )
    return Time(wall, drawable.timings.get("evaluate_ms"))


def time_source(
    device: wgpu.GPUDevice, source: Source, frame: wgpu.GPUTexture, at: FrameQuery
) -> Time:
    # A Python source has no pass to stamp.
    timer = PassTimer(device, enabled=source.timed)
    return timed(device, timer, lambda e, stamps: source.render_anew(e, frame, at, stamps))
