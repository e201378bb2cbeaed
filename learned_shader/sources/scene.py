"""WGSL scenes: files that define `fn scene(xy: vec2f, parameter: f32) -> vec4f`."""

from __future__ import annotations

import re
from pathlib import Path

import wgpu

from ..errors import LearnedShaderError
from ..gpu.templates import render
from ..gpu.textures import error_detail
from ..resources import SCENES
from .fragment import FragmentProgram
from .probe import CompileError, probe
from .text import read_shader_text, text_digest

_CONTRACT = (
    "A scene defines `fn scene(xy: vec2f, parameter: f32) -> vec4f`. It may read `resolution`, "
    "but not declare it, nor any bindings or entry points."
)


class Scene(FragmentProgram):
    continuous = True

    def __init__(self, device: wgpu.GPUDevice, name: str, text: str) -> None:
        super().__init__(device, _module(text))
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
    return Scene(device, name, read_shader_text(SCENES / f"{name}.wgsl"))


def open_scene_file(device: wgpu.GPUDevice, path: Path) -> Scene:
    text = read_shader_text(path)
    try:
        probe(device.adapter, _module(text), str(path))
    except CompileError as error:
        raise LearnedShaderError(_explain(str(error), path, text)) from None
    return Scene(device, path.name, text)


def _module(text: str) -> str:
    return render("scene.wgsl", scene=text)


def _explain(message: str, path: Path, text: str) -> str:
    """The compiler's complaint, placed in the user's file rather than in the code around it."""
    lines = text.rstrip("\n").split("\n")
    headline = re.search(r"(?:parsing|validation) error: *(.+)", message)
    causes = [headline[1], *re.findall(r"^ *= (.+)", message, re.MULTILINE)] if headline else []
    problem = ": ".join(cause.strip() for cause in causes) or error_detail(message)
    # An underlined span is the culprit. The place in the heading may be its whole function.
    underlined = re.search(r"^ *(\d+) │.*\n *│[ │]*\^", message, re.MULTILINE)
    place = underlined or re.search(r"┌─ .*?:(\d+):", message)
    line = int(place[1]) if place else None

    if line is not None and line <= len(lines):
        advice = f"\n{_CONTRACT}" if "redefinition of `resolution`" in problem else ""
        return f"{path}:{line}: {problem}\n    {lines[line - 1].strip()[:200]}{advice}"
    # The code around the scene parses by itself, so there the scene must have run on into it.
    ran_on = line is not None and (problem.startswith("expected") or "reserved keyword" in problem)
    if ran_on or "Unable to find entry point" in problem:
        return (
            f"{path}:{len(lines)}: the file ends too soon. "
            "Look for a missing bracket or semicolon, or a comment left open."
        )
    return f"{path} does not compile. {_CONTRACT}\nThe compiler says: {problem}"
