"""The types of option: how a value is checked, read from a command line and written on one."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar

from ..base import checks
from ..base.credit import MAX_CREDIT, printable_lines
from ..base.errors import ArgumentError
from ..base.files import as_path


class SpellingError(Exception):
    """A flag's words are not in the form that it takes."""


class Value:
    """Any value. Whatever takes it checks it."""

    words: ClassVar[tuple[type, ...]] = (str,)  # that follow the flag
    repeatable: ClassVar[bool] = False

    def check(self, name: str, value: Any) -> Any:
        """Gives it in plain Python types, whatever NumPy type it arrives in."""
        return value

    def parse(self, flag: str, words: Any) -> Any:
        return words

    def spell(self, value: Any) -> list[list[str]]:
        """The words for each use of the flag."""
        return [[str(value)]]

    def files(self, value: Any) -> list[Path]:
        """Those that a run reads because of it."""
        return []


@dataclass(frozen=True)
class Integer(Value):
    words = (int,)
    low: int
    high: int

    def check(self, name: str, value: Any) -> int:
        return checks.integer(name, value, self.low, self.high)


@dataclass(frozen=True)
class Number(Value):
    words = (float,)
    low: float
    high: float

    def check(self, name: str, value: Any) -> float:
        number = checks.number(name, value)
        if not self.low <= number <= self.high:
            raise ArgumentError(f"{name} must be from {self.low} to {self.high}, not {value!r}.")
        return number


class Choice(Value):
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def check(self, name: str, value: Any) -> str:
        return checks.choice(name, value, self.choices)


class Switch(Value):
    words = ()

    def check(self, name: str, value: Any) -> bool:
        return checks.flag(name, value)

    def spell(self, value: Any) -> list[list[str]]:
        return [[]]


class Text(Value):
    def check(self, name: str, value: Any) -> str:
        checks.instance(name, value, str)
        return str(value)


class Credit(Text):
    def check(self, name: str, value: Any) -> str:
        text = printable_lines(super().check(name, value))
        if len(text) > MAX_CREDIT:
            raise ArgumentError(
                f"{name} has {len(text):,} characters, and may have {MAX_CREDIT:,}. "
                "Give a long licence by its name and address."
            )
        return text


class FilePath(Value):
    words = (Path,)

    def check(self, name: str, value: Any) -> Path:
        return as_path(name, value)


class SourceName(Value):
    def check(self, name: str, value: Any) -> str:
        # A Path names a file, even one that is called what a built-in scene is.
        path = as_path(name, value)
        return value if isinstance(value, str) else os.path.join(os.curdir, path)


class LearningRate(Value):
    words = (float,)

    def check(self, name: str, value: Any) -> float:
        return checks.learning_rate(value)


class Decibels(Value):
    words = (float,)

    def check(self, name: str, value: Any) -> float:
        decibels = checks.number(name, value)
        if not 0 < decibels <= 100:
            raise ArgumentError(f"{name} must be above 0 and at most 100 dB, not {value!r}.")
        return decibels


class Share(Value):
    words = (float,)

    def check(self, name: str, value: Any) -> float:
        share = checks.number(name, value)
        if not 0 < share <= 1:
            raise ArgumentError(f"{name} must be above 0 and at most 1, not {value!r}.")
        return share


class Interval(Value):
    """Its two ends may be the same."""

    words = (float, float)

    def check(self, name: str, value: Any) -> tuple[float, float]:
        low, high = checks.pair(name, value)
        return (low, high) if low == high else checks.interval(name, value)

    def spell(self, value: Any) -> list[list[str]]:
        return [list(map(repr, value))]


class PictureSize(Value):
    def check(self, name: str, value: Any) -> checks.Size:
        checks.pair(name, value)
        return checks.size(name, *(checks.integer(name, n, 1, checks.MAX_PIXELS) for n in value))

    def parse(self, flag: str, words: str) -> checks.Size:
        match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", words)
        if match is None:
            raise SpellingError(f"{words!r} is not a size; write it like 1920x1080.")
        return checks.size(flag, int(match[1]), int(match[2]))

    def spell(self, value: Any) -> list[list[str]]:
        return [["{}x{}".format(*value)]]


class Channels(Value):
    """A file for each of the numbers 0 to 9."""

    words, repeatable = (int, Path), True

    def check(self, name: str, value: Any) -> dict[int, Path]:
        checks.instance(name, value, Mapping)
        return {
            checks.integer("A channel's number", number, 0, 9): as_path("A channel's file", path)
            for number, path in value.items()
        }

    def parse(self, flag: str, words: Any) -> dict[int, Path]:
        if len(dict(words)) < len(words):
            raise SpellingError("a channel is given twice.")
        if not set(dict(words)) <= set(range(10)):
            raise SpellingError("a channel's number is from 0 to 9.")
        return dict(words)

    def spell(self, value: Any) -> list[list[str]]:
        return [[str(number), str(path)] for number, path in value.items()]

    def files(self, value: Any) -> list[Path]:
        return list(value.values())


class Maps(Value):
    """For each of some roles: a file, or "none"."""

    repeatable = True

    def check(self, name: str, value: Any) -> dict[str, Path]:
        checks.instance(name, value, Mapping)
        return {str(role): as_path(f"The file for {role}", path) for role, path in value.items()}

    def parse(self, flag: str, words: Any) -> dict[str, Path]:
        maps: dict[str, Path] = {}
        for word in words:
            role, _, file = word.partition("=")
            if not (role and file):
                raise SpellingError("write it like normal=bumps.png, or height=none.")
            if role in maps:
                raise SpellingError(f"{role} is given twice.")
            maps[role] = Path(file).expanduser()
        return maps

    def spell(self, value: Any) -> list[list[str]]:
        return [[f"{role}={path}"] for role, path in value.items()]

    def files(self, value: Any) -> list[Path]:
        return [path for path in value.values() if os.path.isfile(path)]


class Folders(Value):
    words, repeatable = (Path,), True

    def check(self, name: str, value: Any) -> list[Path]:
        checks.instance(name, value, list, tuple, str, os.PathLike)
        given = value if isinstance(value, list | tuple) else [value]
        folders = [as_path(name, each) for each in given]
        for folder in folders:
            if not os.path.isdir(folder):
                raise ArgumentError(f"-I needs a folder, and {folder} is not one.")
        return folders

    def spell(self, value: Any) -> list[list[str]]:
        return [[str(folder)] for folder in value]


class Uniforms(Value):
    """A number, or several, for each of some names."""

    words, repeatable = (str, str), True

    def check(self, name: str, value: Any) -> dict[str, list[float]]:
        checks.instance(name, value, Mapping)
        return {str(key): _numbers(f"--uniform {key}", given) for key, given in value.items()}

    def parse(self, flag: str, words: Any) -> dict[str, list[float]]:
        uniforms = {}
        for name, text in words:
            try:
                uniforms[name] = [float(word) for word in text.split(",")]
            except ValueError:
                raise SpellingError(f"write the value of {name} like 0.5 or 320,180.") from None
        return uniforms

    def spell(self, value: Any) -> list[list[str]]:
        return [[name, ",".join(map(repr, numbers))] for name, numbers in value.items()]


class Ranges(Value):
    """For each of some names: a low and a high, "direction", or None for the source's own range."""

    repeatable = True

    def check(self, name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
            value = dict.fromkeys(value)
        checks.instance(name, value, Mapping)
        return {str(key): _range(f"--vary {key}", given) for key, given in value.items()}

    def parse(self, flag: str, words: Any) -> dict[str, Any]:
        ranges: dict[str, Any] = {}
        for word in words:
            name, is_given, text = (part.strip() for part in word.partition("="))
            if name in ranges:
                raise SpellingError(f"{name} is given twice.")
            ranges[name] = text if is_given else None
            if is_given and text != "direction":
                try:
                    low, high = ([*map(float, end.split(","))] for end in text.split(":"))
                except ValueError:
                    raise SpellingError(
                        f"write it like {name}=0:1.5, {name}=0,0:320,180 or {name}=direction."
                    ) from None
                ranges[name] = low, high
        return ranges

    def spell(self, value: Any) -> list[list[str]]:
        def spelt(limits: Any) -> str:
            if limits == "direction":
                return "=direction"
            return "=" + ":".join(",".join(map(repr, end)) for end in limits) if limits else ""

        return [[name + spelt(limits)] for name, limits in value.items()]


def _range(name: str, given: Any) -> Any:
    if given is None or (isinstance(given, str) and given == "direction"):
        return given
    try:
        low, high = given
    except (TypeError, ValueError):
        raise ArgumentError(
            f'{name} must be a low and a high, "direction" or None; not {given!r}.'
        ) from None
    return _numbers(name, low), _numbers(name, high)


def _numbers(name: str, given: Any) -> list[float]:
    try:
        numbers = [given] if isinstance(given, Real | str) else list(given)
    except TypeError:
        numbers = []
    if not numbers:
        raise ArgumentError(f"{name} must be a number, or several; not {given!r}.")
    return [checks.number(name, int(n) if isinstance(n, bool) else n) for n in numbers]
