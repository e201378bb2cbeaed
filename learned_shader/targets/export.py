"""What a target is asked to write."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def program(self) -> Program:
        return self.checkpoint.kind.program(self.checkpoint, self.name, self.out_of_range)

    @property
    def language(self) -> Language:
        assert self.format.language
        return LANGUAGES[self.format.language].at(self.precision)
