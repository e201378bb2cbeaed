"""Decides which of a folder's pictures are which of a material's maps."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...base.errors import ArgumentError
from ...media.folders import pictures_in, run_name
from ...signature.roles import ROLES
from .names import BY_NAME, Packing, Reading, packing_named, read_name, words_of

_LOSSY = (".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".dds", ".ktx2")
_FEWEST_FRAMES = 3
ROLE_NAMES = f"The roles are {', '.join(BY_NAME)}."


class Choice(NamedTuple):
    file: Path
    packing: Packing
    roles: Sequence[str]  # those of its packing that no better map has
    is_given: bool = False


class Chosen(NamedTuple):
    maps: Sequence[Choice]
    others: Mapping[Path, str]  # the other pictures, and why each is passed over
    left_out: Sequence[str]  # roles that the user does not want


def flag_for(file: Path, role: str = "ROLE") -> str:
    return f"--map {shlex.quote(f'{role}={file.name}')}"


def pictures_of(folder: Path) -> list[Path]:
    """Poly Haven and glTF keep the maps in a folder of their own."""
    own = pictures_in(folder)
    if len(_readings(own)) < 2:
        for each in folder.iterdir():
            if each.name.casefold() == "textures" and each.is_dir():
                return max(own, pictures_in(each), key=lambda files: len(_readings(files)))
    return own


def is_material(folder: Path) -> bool:
    """Unless most of its pictures are a run of frames, a map or two make it one."""
    files = pictures_of(folder)
    longest = max(Counter(filter(None, (run_name(f.name) for f in files))).values(), default=0)
    kinds = {each.packing.name for each in _readings(files).values() if each.packing}
    if longest >= _FEWEST_FRAMES and 2 * longest > len(files):
        return False
    return len(kinds) > 1 or (bool(kinds) and longest < 2)


def choose(folder: Path, given: Mapping[str, Path]) -> Chosen:
    maps, left_out = _given(folder, given)
    taken = {role: each for each in maps for role in each.roles}
    files = [f for f in pictures_of(folder) if not any(f.samefile(each.file) for each in maps)]
    readings = _readings(files)
    ranked = sorted(readings, key=lambda file: _rank(file, readings[file]))
    others = {file: _why_not(file, readings) for file in files if file not in readings}
    for file in ranked:
        packing = readings[file].packing
        assert packing
        for rival in (taken[role] for role in packing.roles if role in taken):
            if not rival.is_given:
                _check_one_set(folder, {f: readings[f] for f in (rival.file, file)}, rival.roles[0])
        if roles := [role for role in packing.roles if role not in (*taken, *left_out)]:
            maps.append(Choice(file, packing, roles))
            taken |= dict.fromkeys(roles, maps[-1])
        else:
            better = {taken[role].file.name for role in packing.roles if role in taken}
            others[file] = f"{' and '.join(sorted(better))} is used" if better else "left out"

    # In a set such as brick.png and brick_normal.png, the bare name is the colour's.
    bare = [file for file in others if tuple(words_of(file.stem)) in _stems(readings)]
    if len(bare) == 1 and "color" not in (*taken, *left_out):
        maps.append(Choice(bare[0], BY_NAME["color"], ["color"]))
        del others[bare[0]]
    if not maps:
        raise ArgumentError(f"{folder} has no map left to learn. Name one with --map ROLE=FILE.")
    maps.sort(key=lambda each: min(map(list(ROLES).index, each.roles)))
    return Chosen(maps, others, left_out)


def _readings(files: Sequence[Path]) -> dict[Path, Reading]:
    """Of the maps. A preview is named for the set, and that may be called Metal007."""
    found = {f: reading for f in files if (reading := read_name(f.stem)) and reading.packing}
    stems = _stems(found)

    def names_the_set(file: Path) -> bool:
        words = tuple(words_of(file.stem))
        return any(stem[: len(words)] == words for stem in stems)

    return {file: reading for file, reading in found.items() if not names_the_set(file)}


def _stems(readings: Mapping[Path, Reading]) -> set[tuple[str, ...]]:
    return {each.stem for each in readings.values()}


def _why_not(file: Path, readings: Mapping[Path, Reading]) -> str:
    words, reading = tuple(words_of(file.stem)), read_name(file.stem)
    if reading and not reading.packing:
        return f"{reading.alias} has no role here"
    if any(stem[: len(words)] == words for stem in _stems(readings)):
        return "a preview"
    return f"its name is unclear. If it is a map, add {flag_for(file)}"


def _rank(file: Path, reading: Reading) -> tuple[object, ...]:
    is_deep = "16" in words_of(file.stem)[len(reading.stem) :]
    return reading.rank, not is_deep, file.suffix.lower() in _LOSSY, file.name


def _check_one_set(folder: Path, readings: Mapping[Path, Reading], role: str) -> None:
    """Two maps with one role are forms of the same only if little else tells their names apart."""
    (one, first), (other, second) = readings.items()
    endings = {tuple(w for w in words_of(file.stem) if w != "16") for file in readings}
    if first.stem != second.stem or (first.alias == second.alias and len(endings) > 1):
        raise ArgumentError(
            f"In {folder}, both {one.name} and {other.name} are named as the {role} map. Give each "
            f"material a folder of its own, or say which to use, as in {flag_for(one, role)}."
        )


def _given(folder: Path, given: Mapping[str, Path]) -> tuple[list[Choice], list[str]]:
    """A map of one role wins over a packed one."""
    packings = {name: packing_named(name) for name in given}
    maps: list[Choice] = []
    left_out: list[str] = []
    for name, packing in sorted(packings.items(), key=lambda p: len(p[1].roles) if p[1] else 0):
        if not packing:
            raise ArgumentError(f"--map has no role {name!r}. {ROLE_NAMES}")
        used = [*left_out, *(role for each in maps for role in each.roles)]
        if not (roles := [role for role in packing.roles if role not in used]):
            raise ArgumentError(f"--map gives {', '.join(packing.roles)} twice.")
        places = (given[name], folder / given[name], folder / "textures" / given[name])
        # A bare name means the folder's own file, if there is one.
        places = (*places[1:], places[0]) if len(given[name].parts) == 1 else places
        if str(given[name]).casefold() == "none":
            left_out += roles
        elif file := next(filter(os.path.isfile, places), None):
            maps.append(Choice(file, packing, roles, is_given=True))
        else:
            raise ArgumentError(f"--map names {given[name]}, which is not here or in {folder}.")
    return maps, left_out
