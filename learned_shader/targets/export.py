"""What a target is asked to write."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..codegen.languages import LANGUAGES, Language
from ..codegen.program import Program
from ..core.checkpoint import Checkpoint
from ..core.model import Model
from . import Format

# By name, in the folder of the main file, which comes first.
Files = dict[str, bytes]


@dataclass(frozen=True)
class Export:
    checkpoint: Checkpoint[Model]
    format: Format
    name: str  # of the function
    out_of_range: str
    file_name: str
    stem: str  # starts the names of any side files
    precision: str = "fp32"
    folder: Path = Path()  # where the files will go, which may hold those of an earlier export
    godot_version: int = 4

    @cached_property
    def program(self) -> Program:
        return self.checkpoint.kind.program(self.checkpoint, self.name, self.out_of_range)

    def earlier(self, name: str) -> str:
        """The text of a file that is about to be replaced, or nothing."""
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8", "replace")
        return ""

    @property
    def language(self) -> Language:
        assert self.format.language
        return LANGUAGES[self.format.language].at(self.precision)
