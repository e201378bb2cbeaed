"""Plays numbered images: those of a folder, or those that a name such as a.%04d.png fits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PurePath

from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from ..base.files import explained
from .clip import Clip
from .formats import IMAGE_EXTENSIONS
from .reading import measure_image, read_image
from .timing import FRAMES_PER_SECOND

# After a letter, a hyphen most often only sets the number apart.
_NUMBER = re.compile("(?:(?<=[._-])-)?[0-9]+")
_PATTERN = re.compile("([^%]*)(%0?[0-9]?d)([^%]*)")


class FrameFolder(Clip):
    def __init__(self, path: Path) -> None:
        if is_pattern(path):
            numbered = files_like(path)
            self.files = list(numbered.values())
            self.warnings = _jumps(path, {file.name: [n] for n, file in numbered.items()})
        else:
            with explained(f"read {path}"):
                entries = [entry.name for entry in path.iterdir() if not entry.is_dir()]
            names, self.warnings = order_frames(path, entries)
            self.files = [path / name for name in names]
        self.size, self.color_space = measure_image(self.files[0])
        self.warnings = [*self.warnings, *read_image(self.files[0]).warnings]
        # Now, rather than some way into training.
        for file in self.files[1:]:
            self._check(file, *measure_image(file))
        self.times = [index / FRAMES_PER_SECOND for index in range(len(self.files))]
        self.duration = len(self.files) / FRAMES_PER_SECOND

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


def is_pattern(path: Path) -> bool:
    """A file that really has such a name is only that file."""
    is_image = path.suffix.lower() in IMAGE_EXTENSIONS
    return is_image and bool(_PATTERN.fullmatch(path.name)) and not os.path.lexists(path)


def files_like(pattern: Path) -> dict[int, Path]:
    """By their numbers, in order."""
    parts = _PATTERN.fullmatch(pattern.name)
    assert parts
    wanted = re.compile(f"{re.escape(parts[1])} *(-?[0-9]+){re.escape(parts[3])}")
    found = {}
    for file in pictures_in(pattern.parent):
        # Some programs count the minus sign among the digits, and some do not.
        if (match := wanted.fullmatch(file.name)) and (
            file.name == pattern.name % int(match[1]) or match[1][0] == "-"
        ):
            found[int(match[1])] = file
    if not found:
        raise LearnedShaderError(
            f"No file is named like {pattern}, as {pattern.name % 1} would be."
        )
    return dict(sorted(found.items()))


def order_frames(folder: Path, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The longest run of images whose names differ only in their numbers, and any warnings."""
    groups: dict[tuple[str, ...], dict[str, list[int]]] = {}
    for name in sorted(names):
        if run := run_name(name):
            groups.setdefault(run, {})[name] = _numbers(name)
    # But a-1.png does come before a0.png.
    for run in [each for each in groups if each[-2].endswith("-")]:
        unsigned = groups.get((*run[:-2], run[-2][:-1], run[-1]), {})
        lasts = [[own[-1] for own in each.values()] for each in (unsigned, groups[run])]
        if 0 in lasts[0] and 0 not in lasts[1]:
            unsigned |= {name: [*own[:-1], -own[-1]] for name, own in groups.pop(run).items()}
    numbers = {name: own for group in groups.values() for name, own in group.items()}
    if not groups:
        raise LearnedShaderError(
            f"{folder} holds no numbered images, such as frame1.png and frame2.png. If it is a "
            "material, say what its files are, as in --map color=FILE."
        )
    frames, *others = sorted(map(list, groups.values()), key=len, reverse=True)
    if others and len(others[0]) == len(frames):
        raise LearnedShaderError(
            f"{folder} holds more than one run of frames: {frames[0]} and {others[0][0]} each "
            "start one. Give each its own folder."
        )
    frames.sort(key=numbers.__getitem__)
    for first, second in pairwise(frames):
        if numbers[first] == numbers[second]:
            raise LearnedShaderError(
                f"{folder} holds two frames with one number, {first} and {second}. Move one away."
            )

    warnings = []
    if others:
        warnings.append(
            f"{folder}: left out {sum(map(len, others))} of the numbered images, such as "
            f"{others[0][0]}, for not being named like {frames[0]}."
        )
    if frames[1:] and numbers[frames[-1]][-1] < 0:
        warnings.append(f"{folder}: the numbers are negative, so {frames[0]} plays first.")
    return frames, warnings + _jumps(folder, {name: numbers[name] for name in frames})


def _jumps(path: Path, frames: Mapping[str, Sequence[int]]) -> list[str]:
    """A warning, if their numbers do not rise evenly."""
    steps = [
        [after - before for before, after in zip(first, second, strict=True)]
        for first, second in pairwise(frames.values())
    ]
    least = min(steps, default=None)
    return [
        f"{path}: the numbers jump from {first} to {second}. The frames play evenly all the same."
        for (first, second), step in zip(pairwise(frames), steps, strict=True)
        if step != least
    ][:1]


def run_name(name: str) -> tuple[str, ...] | None:
    """What the names of one run of frames have in common. None unless it is a numbered image."""
    stem, extension = PurePath(name).stem, PurePath(name).suffix.lower()
    if name.startswith(".") or extension not in IMAGE_EXTENSIONS or not _numbers(name):
        return None
    return tuple(_NUMBER.split(stem.casefold()))


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(PurePath(name).stem)]
