"""The shader's picture with something else in a function's place, and how long that takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import wgpu

from ..base.checks import Size
from ..checkpoint.checkpoint import Checkpoint
from ..codegen.atlas import flattened
from ..codegen.emitting import emit
from ..codegen.languages import WGSL
from ..gpu.textures import create_frame
from ..kinds.precision import language_for
from ..run.verdict.measuring import time_source
from ..run.verdict.timing import median_times
from ..sampling.source import Settings, Source
from ..signature.domains.traced import Traced
from ..signature.space import FrameQuery
from ..sources.fragment import Program
from ..sources.probe import probe
from ..sources.tracing.site import HasSites, Site
from ..targets.in_place import condition

_NAME = "learned_shader_in_place"
_TIMED_SIZE = (320, 180)


def replaced(
    device: wgpu.GPUDevice, picture: Source, site: Site, saved: Checkpoint[Any], precision: str
) -> Source:
    """It draws what the export of the format `source` does."""
    domain, earlier = saved.signature.domain, site.shader.programs[-1].grids
    assert isinstance(domain, Traced)
    learned, language = (
        flattened(saved.format.program(saved, _NAME, "clamp")),
        language_for(device, precision),
    )
    codes = {name: each.code for name, each in site.arguments.items()}
    program = site.wrapped(
        "replaced",
        learned=emit(learned, language, group=1 + len(earlier)).replace("enable f16;", ""),
        inside=condition(domain, WGSL, codes),
        call=f"{_NAME}({', '.join(codes[each.name] for each in domain.ranges)})",
        redraws=domain.site.redraws,
    )
    grids = [*earlier, learned.textures] if learned.textures else earlier
    code = "".join(language.directives()) + program.code
    return _with(picture, site, replace(program, code=code, grids=grids))


def share_of(
    device: wgpu.GPUDevice, picture: Source, site: Site, queries: Sequence[FrameQuery]
) -> float:
    """Of the frame's time. A stub would change the shader's course, so the function is doubled."""
    types = {each.code: each.type for each in site.arguments.values()}
    nudged = [
        f"{name} + {WGSL.typed(1, own.type)}(learned_shader_zero)"
        if (own := types.get(name)) and own.type != "bool"
        else name
        for name, _ in site.parameters
    ]
    program = site.wrapped("twice", nudged=nudged)
    if site.loops:  # Twice as many may choke a compiler.
        programs = [*site.shader.programs[:-1], program]
        probe(device.adapter, programs, type(picture), Settings(size=_TIMED_SIZE), picture.name)
    _, (once, twice) = times_of(
        device, [picture, _with(picture, site, program)], _TIMED_SIZE, queries
    )
    return min(max(twice / once - 1, 0.0), 0.99)


def times_of(
    device: wgpu.GPUDevice, sources: Sequence[Source], size: Size, queries: Sequence[FrameQuery]
) -> tuple[str, list[float]]:
    frame = create_frame(device, size)
    return median_times([partial(time_source, device, each, frame) for each in sources], queries)


def _with(picture: Source, site: Site, program: Program) -> Source:
    assert isinstance(picture, HasSites)
    return picture.with_pass(len(site.shader.programs) - 1, program)
