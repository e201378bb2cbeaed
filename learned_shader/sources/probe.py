"""Builds and draws a user's shader in a child process first.

Some valid shaders abort the compiler or never finish, and that would take the whole process along.
"""

from __future__ import annotations

import json
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from ..base import checks
from ..base.errors import LearnedShaderError
from ..gpu.adapters import describe, open_device
from ..gpu.templates import render
from ..gpu.textures import FLOAT_FORMATS, error_detail, read_pixel
from ..gpu.timing import wall_milliseconds
from ..sampling.source import Settings, Source
from ..signature.points import PointTextures, Scatter
from ..signature.uniforms import Setting, Uniform
from .buffers import Buffer, Surface
from .fragment import CUT_SHORT, Call, Program, Stage
from .passes import surfaces_for
from .watching import COMPILING, DRAWING, answer_of
from .wgsl.findings import findings
from .wgsl.inlining import MAX_INLINED_WORDS

_WINDOW = (8, 4)
_PLACES = ((0.5, 0.5), (0.2, 0.75), (0.7, 0.15))  # of the windows, in shares of the picture
_SHARES = (0, 0.25, 0.5, 0.75, 1)  # of the range of the parameter, and of each uniform
_LONG_LOOP = 2**18


class CompileError(Exception):
    """The compiler's complaint, and the line of the program's code that it is about, or 0."""

    def __init__(self, message: str, program: int) -> None:
        self.program = program  # its place among those that were tried
        headline = re.search(r"(?:parsing|validation) error: *(.+)", message)
        causes = [headline[1], *re.findall(r"^ *= (.+)", message, re.MULTILINE)] if headline else []
        super().__init__(": ".join(cause.strip() for cause in causes) or error_detail(message))
        # An underlined span is the culprit. The place in the heading may be its whole function.
        underlined = re.search(r"^ *(\d+) │.*\n *│[ │]*\^", message, re.MULTILINE)
        place = underlined or re.search(r"┌─ .*?:(\d+):", message)
        self.line = int(place[1]) if place else 0


class Trial(NamedTuple):
    """What the child is to draw."""

    adapter: str
    programs: Sequence[Program]
    size: checks.Size
    parameters: list[float]
    arguments: Sequence[Uniform] = ()  # of a function


def probe(
    adapter: wgpu.GPUAdapter,
    programs: Sequence[Program],
    kind: type[Source],
    settings: Settings,
    name: str,
    arguments: Sequence[Uniform] = (),
) -> list[str]:
    """Returns if the programs are safe to build in this process, with any warnings."""
    for program in programs:
        if declaration := findings(program.code).oversized:
            raise LearnedShaderError(
                f"{name} is too large to compile. Drivers copy each function and constant to "
                f"wherever it is used, which makes `{re.sub(r'^f[0-9]+_', '', declaration)[:80]}` "
                f"over {MAX_INLINED_WORDS:,} names and numbers long. "
                "Turn repeated calls into loops."
            )
    ends = [checks.number("A parameter", end) for end in settings.parameters or kind.default_range]
    parameters = np.linspace(min(ends), max(ends), len(_SHARES)).tolist()
    size = settings.size or kind.default_size
    trial = Trial(describe(adapter), programs, size, parameters, arguments)
    match _in_child(trial, name):
        case {"compiler": message, "program": program}:
            raise CompileError(message, program)
        case {"error": message}:
            raise LearnedShaderError(message)
        case {"cut_short": windows} if any(map(all, windows)):
            raise LearnedShaderError(
                f"{name} timed out: its loops ran past this driver's limit, which `learned-shader "
                "info` shows. Look for a loop that never ends, or take fewer samples a pixel."
            )
        case {"cut_short": windows} if any(map(any, windows)):
            return [
                f"Some pixels of {name} are wrong, because this driver ends their loops early. "
                "`learned-shader info` shows its limit."
            ]
    return []


def _in_child(trial: Trial, name: str) -> object:
    return answer_of(__name__, trial, name, trial.adapter)


def loop_limit(device: wgpu.GPUDevice) -> int | None:
    """The passes after which the driver silently ends a pixel's loops, if it does."""
    counter = Stage(device, Program(render("sources/loop_limit.wgsl")))
    high, low, _, _ = _pixel(device, counter, Call(_WINDOW, _LONG_LOOP))
    passes = round(1024 * high + low)
    return passes if passes < _LONG_LOOP else None


def _window(device: wgpu.GPUDevice, program: Program) -> wgpu.GPUTexture:
    format = program.target.format_on(device)
    return device.create_texture(
        size=(*_WINDOW, 1), format=format, usage="RENDER_ATTACHMENT|COPY_SRC"
    )


def _pixel(
    device: wgpu.GPUDevice,
    stage: Stage,
    call: Call,
    surfaces: Mapping[Buffer, Surface] | None = None,
) -> tuple[float, ...]:
    window = _window(device, stage.program)
    stage.strips.submit(window.create_view(), _WINDOW, stage.prepared(call, surfaces), None)
    # Bytes cannot hold the mark of a loop that was cut short.
    return read_pixel(device, window, 0, 0) if window.format in FLOAT_FORMATS else ()


def _windows_cut_short(
    device: wgpu.GPUDevice,
    program: Program,
    trial: Trial,
    surfaces: Mapping[Buffer, Surface],
    announce: Callable[[str], None],
) -> Iterator[list[bool]]:
    announce(COMPILING)
    stage, size = Stage(device, program), program.target.size_in(trial.size)
    points = tuple(PointTextures(device, trial.arguments).of(Scatter(0), _WINDOW).values())
    prepare = stage.prepared(Call(size, 0.0, points=points), surfaces)
    stage.strips.compile(_window(device, program).create_view(), prepare)
    announce(DRAWING)
    # A uniform may be the count of a loop.
    settings = (Setting((u.name, u.along(share)) for u in program.uniforms) for share in _SHARES)
    for value, values in dict.fromkeys(zip(trial.parameters, settings, strict=True)):
        corners = ((round(x * size[0]), round(y * size[1])) for x, y in _PLACES)
        calls = (Call(size, value, corner, 2, values, points=points) for corner in corners)
        windows = [set(_pixel(device, stage, call, surfaces)) == {CUT_SHORT} for call in calls]
        # The buffers are empty here, so a loop that depends on them may well end in a real frame.
        yield windows + ([False] if program.buffers else [])


def try_out(trial: Trial, announce: Callable[[str], None] = lambda _: None) -> dict[str, object]:
    windows: list[list[bool]] = []
    tried = 0
    try:
        device = open_device(trial.adapter)
        surfaces = surfaces_for(device, trial.programs, trial.size)
        for program in trial.programs:
            windows += _windows_cut_short(device, program, trial, surfaces, announce)
            tried += 1
        wall_milliseconds(device, lambda _: None)
    except wgpu.GPUError as error:
        return {"compiler": str(error.message), "program": min(tried, len(trial.programs) - 1)}
    except LearnedShaderError as error:
        return {"error": str(error)}
    return {"cut_short": windows}


def main() -> None:
    found = try_out(pickle.load(sys.stdin.buffer), lambda step: print(step, flush=True))
    print("\n" + json.dumps(found))
