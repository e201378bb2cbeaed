"""Plays a folder of numbered images."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path, PurePath

from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from ..base.files import explained
from .clip import Clip
from .formats import IMAGE_EXTENSIONS
from .reading import measure_image, read_image
from .timing import FRAMES_PER_SECOND

_NUMBER = re.compile("[0-9]+")


class FrameFolder(Clip):
    def __init__(self, path: Path) -> None:
        with explained(f"read {path}"):
            entries = [entry.name for entry in path.iterdir() if not entry.is_dir()]
        names, self.warnings = order_frames(path, entries)
        self.files = [path / name for name in names]
        self.size, self.color_space = measure_image(self.files[0])
        self.warnings = [*self.warnings, *read_image(self.files[0]).warnings]
        # Now, rather than some way into training.
        for file in self.files[1:]:
            self._check(file, *measure_image(file))
        self.times = [index / FRAMES_PER_SECOND for index in range(len(names))]
        self.duration = len(names) / FRAMES_PER_SECOND

    def frame(self, index: int) -> Floats:
        picture = read_image(self.files[index])
        self._check(self.files[index], picture.pixels.shape[1::-1], picture.color_space)
        return picture.pixels

    def _check(self, file: Path, size: tuple[int, ...], color_space: str) -> None:
        if size != self.size:
            found, wanted = "{}x{}".format(*size), "{}x{}".format(*self.size)
        elif color_space != self.color_space:
            found, wanted = color_space, self.color_space
        else:
            return
        raise LearnedShaderError(
            f"{file} is {found}, but {self.files[0].name} is {wanted}. "
            "All frames must have one size and colour space."
        )


def pictures_in(folder: Path) -> list[Path]:
    with explained(f"read {folder}"):
        shown = (each for each in folder.iterdir() if each.is_file() and each.name[0] != ".")
        return sorted(each for each in shown if each.suffix.lower() in IMAGE_EXTENSIONS)


def order_frames(folder: Path, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The longest run of images whose names differ only in their numbers, and any warnings."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(names):
        if run := run_name(name):
            groups.setdefault(run, []).append(name)
    if not groups:
        raise LearnedShaderError(
            f"{folder} holds no numbered images, such as frame1.png and frame2.png. If it is a "
            "material, say what its files are, as in --map color=FILE."
        )
    frames, *others = sorted(groups.values(), key=len, reverse=True)
    if others and len(others[0]) == len(frames):
        raise LearnedShaderError(
            f"{folder} holds more than one run of frames: {frames[0]} and {others[0][0]} each "
            "start one. Give each its own folder."
        )
    frames.sort(key=_numbers)
    for first, second in pairwise(frames):
        if _numbers(first) == _numbers(second):
            raise LearnedShaderError(
                f"{folder} holds two frames with one number, {first} and {second}. Move one away."
            )

    warnings = []
    if others:
        warnings.append(
            f"{folder}: left out {sum(map(len, others))} of the numbered images, such as "
            f"{others[0][0]}, for not being named like {frames[0]}."
        )
    steps = [
        [after - before for before, after in zip(_numbers(first), _numbers(second), strict=True)]
        for first, second in pairwise(frames)
    ]
    if uneven := [place for place, step in enumerate(steps) if step != min(steps)]:
        warnings.append(
            f"{folder}: the numbers jump from {frames[uneven[0]]} to {frames[uneven[0] + 1]}. "
            "The frames play evenly all the same."
        )
    return frames, warnings


def run_name(name: str) -> tuple[str, ...] | None:
    """What the names of one run of frames have in common. None unless it is a numbered image."""
    stem, extension = PurePath(name).stem, PurePath(name).suffix.lower()
    if name.startswith(".") or extension not in IMAGE_EXTENSIONS or not _numbers(name):
        return None
    return tuple(_NUMBER.split(stem.casefold()))


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(PurePath(name).stem)]
