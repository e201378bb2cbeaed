"""Turns a SOURCE argument into something that renders."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import wgpu

from ..base.errors import ArgumentError, LearnedShaderError
from ..base.files import as_path, explained
from ..base.resources import SCENES
from ..checkpoint.directory import WEIGHTS, holds_checkpoint
from ..hosts.registry import HOSTS
from ..media.formats import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS
from ..options.table import flags_of
from ..sampling.source import Settings, Source
from .scene import built_in_scenes, has_entry_point, open_built_in


class SourceType(NamedTuple):
    plural: str  # for messages
    extensions: Sequence[str]
    # "module:name" of what takes a device, a path and the settings. It is imported only when it is
    # needed, so that a scene does not wait for the GLSL parser.
    opener: str
    options: Sequence[str] = ()  # the source options that it takes


_ADJUSTING = ("uniforms", "vary", "function")
_FOLDER = SourceType("folders of maps", (), "clips:open_folder", ["maps"])
_SCENE = SourceType("WGSL scenes", [".wgsl"], "scene:open_scene_file", _ADJUSTING)
_DRAWING = ("channels", "include_folders", "color_space")
# It shares its extension with scenes.
_ENTRY_POINT = SourceType(
    "WGSL entry points", (), "entry_points.source:open_entry_point", [*_DRAWING, "uniforms", "vary"]
)
SOURCE_TYPES = (
    SourceType(
        "Shadertoy, GLSL and engines' shaders",
        sorted({extension for host in HOSTS for extension in host.extensions}),
        "shadertoy.source:open_shader",
        [*_DRAWING, *_ADJUSTING],
    ),
    _SCENE,
    _ENTRY_POINT,
    SourceType("Python sources", [".py"], "python:PythonSource", ["uniforms", "vary"]),
    SourceType("images", IMAGE_EXTENSIONS + VIDEO_EXTENSIONS, "clips:open_media_file"),
    _FOLDER,
)
_BY_EXTENSION = {extension: each for each in SOURCE_TYPES for extension in each.extensions}
_BUILT_IN = "builtin:"


def open_source(device: wgpu.GPUDevice, argument: str, settings: Settings | None = None) -> Source:
    path, settings = source_path(argument), settings or Settings()
    own = source_type(argument, "function" in settings.options)
    refuse_options([name for name in settings.options if name not in own.options], argument)
    opener: Any = open_built_in if path is None else _imported(own.opener)
    opened = partial(opener, device, path or argument.removeprefix(_BUILT_IN))
    try:
        if settings["function"]:
            from .tracing.source import open_function

            source = open_function(opened, _files_of(argument)[0], settings)
        else:
            source = opened(settings)
    except LearnedShaderError as error:
        error.args = (" ".join([str(error), *(_namesakes(argument) if path else ())]),)
        raise
    source.files = source.files or _files_of(argument)
    source.warnings = [*_namesakes(argument), *source.warnings]
    return source


def _imported(place: str) -> Any:
    module, name = place.split(":")
    return getattr(import_module(f".{module}", __name__), name)


def source_type(argument: str, for_function: bool = False) -> SourceType:
    """One function of any WGSL file is taken as that of a scene."""
    path = source_path(argument)
    if path is None:
        return _SCENE
    own = _FOLDER if path.is_dir() else _BY_EXTENSION[path.suffix.lower()]
    return _ENTRY_POINT if own is _SCENE and not for_function and has_entry_point(path) else own


def refuse_options(names: Sequence[str], subject: str) -> None:
    for name in names:
        *others, last = (each.plural for each in SOURCE_TYPES if name in each.options)
        owners = f"{', '.join(others)} and {last}" if others else last
        raise ArgumentError(f"{flags_of([name])} is for {owners}, and {subject} is not one.")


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
        suggestion = (
            f"For the scene, write {_BUILT_IN}{argument}." if is_scene else "Name the shader."
        )
        raise ArgumentError(f"{path} is a checkpoint, not a source. {suggestion}")
    # A folder with a scene's name and no pictures is most likely where its runs are being saved.
    if is_scene and not (os.path.isdir(path) and _pictures_in(path)):
        return None
    with explained(f"read {path}"):
        if path.is_dir() or (path.is_file() and path.suffix.lower() in _BY_EXTENSION):
            return path
        if _is_pattern(path):
            return path
        if not path.exists():
            raise ArgumentError(f"{path} is neither a file nor a built-in scene. {listing}")
    raise ArgumentError(
        f"{path} cannot be used as a source: it must be a folder of frames or of maps, "
        f"or a file that ends with one of {' '.join(_BY_EXTENSION)}."
    )


def source_bytes(argument: str, source: Source) -> int:
    """The size of the files that make up a source."""
    with explained(f"read {argument}"):
        return sum(file.stat().st_size for file in source.files if file.is_file())


def names_checkpoint(argument: str) -> bool:
    """For commands that take either. A directory with weights but no metadata is a broken one."""
    return holds_checkpoint(Path(argument)) or os.path.isfile(Path(argument, WEIGHTS))


def _files_of(argument: str) -> list[Path]:
    path = source_path(argument) or SCENES / f"{argument.removeprefix(_BUILT_IN)}.wgsl"
    if _is_pattern(path):
        from ..media.folders import files_like

        return list(files_like(path).values())
    return _pictures_in(path) if path.is_dir() else [path]


def _is_pattern(path: Path) -> bool:
    from ..media.folders import is_pattern

    return is_pattern(path)


def _pictures_in(folder: Path) -> list[Path]:
    from ..media.folders import pictures_in

    return pictures_in(folder)


def _namesakes(argument: str) -> list[str]:
    """A warning, if the word is a scene's name and could also mean something of the user's."""
    if argument not in built_in_scenes():
        return []
    own, scene = os.path.join(os.curdir, argument), _BUILT_IN + argument
    if source_path(argument):
        return [f"{argument} means your folder {own}. For the built-in scene, write {scene}."]
    paths = [own + extension for extension in ("", *_BY_EXTENSION)]
    if not (others := list(filter(os.path.lexists, paths))):
        return []
    return [
        f"Using the built-in scene {scene}, and not {' or '.join(others)}. "
        "To use one of your own, write its path."
    ]
