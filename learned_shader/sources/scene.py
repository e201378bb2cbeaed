"""WGSL scenes: files that define `fn scene(xy: vec2f, parameter: f32) -> vec4f`."""

from __future__ import annotations

from pathlib import Path

import wgpu

from ..base.errors import LearnedShaderError
from ..base.resources import SCENES
from ..base.text import read_text, text_digest
from ..core.source import Settings
from ..gpu.templates import render
from .fragment import FragmentSource, Program
from .probe import CompileError, CrashError, probe

_CONTRACT = (
    "A scene defines `fn scene(xy: vec2f, parameter: f32) -> vec4f`. It may read `resolution`, "
    "but not declare it, nor any bindings or entry points."
)


class Scene(FragmentSource):
    def __init__(self, device: wgpu.GPUDevice, name: str, text: str) -> None:
        super().__init__(device, _program(text))
        self.name = name
        self.digest = text_digest(text)
        self.fixed_state = f"WGSL scene {name}; all but its parameter is constant"


def built_in_scenes() -> dict[str, str]:
    """Each scene's name, and the comment on its first line."""
    return {
        path.stem: path.read_text("utf-8").partition("\n")[0].removeprefix("// ")
        for path in sorted(SCENES.glob("*.wgsl"))
    }


def open_built_in(device: wgpu.GPUDevice, name: str) -> Scene:
    return Scene(device, name, read_text(SCENES / f"{name}.wgsl"))


def open_scene_file(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Scene:
    text = read_text(path)
    try:
        warnings = probe(device.adapter, [_program(text)], Scene, settings, str(path))
    except CompileError as error:
        raise LearnedShaderError(_explain(error, path, text)) from None
    except CrashError as error:
        raise LearnedShaderError(
            f"{error} One known cause is passing a pointer to part of a variable, as in f(&a[0]) "
            "or f(&s.x): copy that part into a variable of its own first."
        ) from None
    scene = Scene(device, path.name, text)
    scene.warnings = warnings
    return scene


def _program(text: str) -> Program:
    return Program(render("sources/scene.wgsl", scene=text))


def _explain(error: CompileError, path: Path, text: str) -> str:
    """The compiler's complaint, placed in the user's file rather than in the code around it."""
    lines = text.rstrip("\n").split("\n")
    problem, line = str(error), error.line
    if 0 < line <= len(lines):
        advice = f"\n{_CONTRACT}" if "redefinition of `resolution`" in problem else ""
        return f"{path}:{line}: {problem}\n    {lines[line - 1].strip()[:200]}{advice}"
    # The code around the scene parses by itself, so there the scene must have run on into it.
    ran_on = line and (problem.startswith("expected") or "reserved keyword" in problem)
    if ran_on or "Unable to find entry point" in problem:
        return (
            f"{path}:{len(lines)}: the file ends too soon. "
            "Look for a missing bracket or semicolon, or a comment left open."
        )
    return f"{path} does not compile. {_CONTRACT}\nThe compiler says: {problem}"
