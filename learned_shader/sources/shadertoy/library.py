"""The files that make up one shader. It may name only those in the folders that it is allowed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...base.checks import MAX_SHADER_BYTES
from ...base.errors import LearnedShaderError
from ...base.text import read_text
from ...glsl.errors import GlslError

_IN_PROJECT, _DEEPEST = "res://", 16


class Library:
    def __init__(self, root: Path, folders: Sequence[Path] = ()) -> None:
        self.root, self.folders = root, [root.parent, *folders]
        self._trees = [Path(os.path.realpath(folder)) for folder in self.folders]
        self.texts: dict[Path, str] = {}  # by real path, in the order of reading
        self.sought: dict[Path, None] = {root: None}  # whether they were there or not
        self._bytes = 0
        self._project: Path | None = None

    def enter_project(self, is_top: Callable[[Path], bool]) -> Path | None:
        """A shader in an engine's project may read all of that. Returns its folder."""
        self._project = next(filter(is_top, (self._trees[0] / "_").parents), None)
        if self._project:
            self.folders.insert(1, self._project)
            self._trees.append(self._project)
        return self._project

    def find(self, name: str, naming: Path) -> Path:
        """The file that the file `naming` calls `name`."""
        is_outside = False
        for path in self._places(name, naming):
            # Before looking, so that nothing tells what lies outside.
            if not self.allows(path):
                is_outside = is_outside or path == naming.parent / _portable(name)
            elif self.exists(path):
                return path
        if is_outside:
            raise GlslError(outside(name))
        raise GlslError(
            f"there is no file {name}. If it is in another folder, add that with -I DIR"
        )

    def allows(self, path: Path, *more: Path) -> bool:
        """Whether it is in one of the folders, or of `more`, once every link is followed."""
        trees = [*self._trees, *(Path(os.path.realpath(folder)) for folder in more)]
        return any(map(Path(os.path.realpath(path)).is_relative_to, trees))

    def exists(self, path: Path) -> bool:
        self.sought[path] = None
        return os.path.isfile(path)

    def read(self, path: Path) -> str:
        real = Path(os.path.realpath(path))
        if real not in self.texts:
            self.texts[real] = read_text(path, may_be_empty=path != self.root)
            self._bytes += os.path.getsize(real)
            if self._bytes > MAX_SHADER_BYTES:
                raise LearnedShaderError(
                    f"With {path}, the files of {self.root} are over 1 MiB, the limit for text."
                )
        return self.texts[real]

    def _places(self, name: str, naming: Path) -> Iterator[Path]:
        if name.isprintable() and name.startswith(_IN_PROJECT):
            parts = name.removeprefix(_IN_PROJECT).split("/")
            # A shader that was copied out of its project may have such a file beside it.
            for start in range(1 if self._project else min(len(parts), _DEEPEST)):
                yield from (each.joinpath(*parts[start:]) for each in self._in_turn())
        elif name.isprintable():
            folders = dict.fromkeys([naming.parent, *self._in_turn()])
            yield from (folder / _portable(name) for folder in folders)

    def _in_turn(self) -> list[Path]:
        return [*self.folders[1:], self.folders[0]]


def outside(name: object) -> str:
    return (
        f"{name} is outside the shader's folder, or is a link that leads out of it. To let it be "
        "read, name a folder that holds it with -I DIR"
    )


def _portable(name: str) -> str:
    return name.replace("\\", "/")
