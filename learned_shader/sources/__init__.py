"""Turns a SOURCE argument into something that renders."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import wgpu

from ..checkpoint.directory import WEIGHTS, holds_checkpoint
from ..errors import ArgumentError
from ..files import as_path, explained
from .scene import built_in_scenes, open_built_in, open_scene_file
from .source import Source

_BUILT_IN = "builtin:"
_OPENERS: dict[str, Callable[[wgpu.GPUDevice, Path], Source]] = {
    ".wgsl": open_scene_file,
}


def open_source(device: wgpu.GPUDevice, argument: str) -> Source:
    path = source_file(argument)
    if path is None:
        return open_built_in(device, argument.removeprefix(_BUILT_IN))
    return _OPENERS[path.suffix.lower()](device, path)


def source_file(argument: str) -> Path | None:
    """The file that `argument` names, or None for a built-in scene."""
    scenes = built_in_scenes()
    listing = f"The built-in scenes are {', '.join(scenes)}."
    if argument.startswith(_BUILT_IN):
        if argument.removeprefix(_BUILT_IN) not in scenes:
            raise ArgumentError(f"There is no scene {argument}. {listing}")
        return None

    path = as_path("SOURCE", argument)
    is_scene = argument in scenes
    if holds_checkpoint(path):
        cure = f"For the scene, write {_BUILT_IN}{argument}." if is_scene else "Name the shader."
        raise ArgumentError(f"{path} is a checkpoint, not a source. {cure}")
    with explained(f"read {path}"):
        if path.is_file() and path.suffix.lower() in _OPENERS:
            return path
        if is_scene:
            return None
        if not path.exists():
            raise ArgumentError(f"{path} is neither a file nor a built-in scene. {listing}")
    raise ArgumentError(
        f"{path} cannot be used as a source: it must be a {' or '.join(_OPENERS)} file."
    )


def names_checkpoint(argument: str) -> bool:
    """For commands that take either. A directory with weights but no metadata is a broken one."""
    return holds_checkpoint(Path(argument)) or os.path.isfile(Path(argument, WEIGHTS))
