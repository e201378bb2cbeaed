"""Turns a SOURCE argument into something that renders."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import wgpu

from ..base.errors import ArgumentError
from ..base.files import as_path, explained
from ..base.resources import SCENES
from ..core.directory import WEIGHTS, holds_checkpoint
from ..core.source import Settings, Source
from .media.source import MEDIA_EXTENSIONS, open_frame_folder, open_media_file
from .python import PythonSource
from .scene import built_in_scenes, open_built_in, open_scene_file

_BUILT_IN = "builtin:"
_SHADERTOY_EXTENSIONS = (".glsl", ".frag", ".json", ".shadertoy")
_OPENERS: dict[str, Callable[[wgpu.GPUDevice, Path], Source]] = {
    ".py": PythonSource,
    **dict.fromkeys(MEDIA_EXTENSIONS, open_media_file),
}
EXTENSIONS = (*_SHADERTOY_EXTENSIONS, ".wgsl", *_OPENERS)


def open_source(device: wgpu.GPUDevice, argument: str, settings: Settings | None = None) -> Source:
    path, settings = source_path(argument), settings or Settings()
    if path and _is_shadertoy_file(path):
        # Late, so that other sources do not wait for the GLSL parser.
        from .shadertoy.source import Shadertoy

        return Shadertoy(device, path, settings)
    settings.refuse_for(argument)
    if path is None:
        return open_built_in(device, argument.removeprefix(_BUILT_IN))
    if path.is_file() and path.suffix.lower() == ".wgsl":
        return open_scene_file(device, path, settings)
    opener = open_frame_folder if path.is_dir() else _OPENERS[path.suffix.lower()]
    return opener(device, path)


def is_shadertoy(argument: str) -> bool:
    path = source_path(argument)
    return path is not None and _is_shadertoy_file(path)


def _is_shadertoy_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in _SHADERTOY_EXTENSIONS


def source_path(argument: str) -> Path | None:
    """The file or the folder of frames that `argument` names, or None for a built-in scene."""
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
    # A folder with a scene's name is most likely where that scene's run is being saved.
    if is_scene:
        return None
    with explained(f"read {path}"):
        if path.is_dir() or (path.is_file() and path.suffix.lower() in EXTENSIONS):
            return path
        if not path.exists():
            raise ArgumentError(f"{path} is neither a file nor a built-in scene. {listing}")
    raise ArgumentError(
        f"{path} cannot be used as a source: it must be a folder of frames, "
        f"or a file that ends with one of {' '.join(EXTENSIONS)}."
    )


def source_bytes(argument: str, settings: Settings) -> int:
    """The size of the files that make up a source."""
    path = source_path(argument) or SCENES / f"{argument.removeprefix(_BUILT_IN)}.wgsl"
    with explained(f"read {path}"):
        files = path.iterdir() if path.is_dir() else [path, *settings.channels.values()]
        return sum(file.stat().st_size for file in files if file.is_file())


def names_checkpoint(argument: str) -> bool:
    """For commands that take either. A directory with weights but no metadata is a broken one."""
    return holds_checkpoint(Path(argument)) or os.path.isfile(Path(argument, WEIGHTS))
