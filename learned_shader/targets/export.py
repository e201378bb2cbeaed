"""What a target is asked to write."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..base.text import decode
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.credit import credit_in
from ..checkpoint.model import Model
from ..codegen.languages import LANGUAGES, Language
from ..codegen.program import Program
from ..hosts.host import Host
from ..hosts.original import Original
from . import Format
from .defaults import Defaults, Values
from .side_files import earlier_defaults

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
    own: Collection[str] = ()  # the side files there that the earlier export wrote

    @cached_property
    def program(self) -> Program:
        return self.checkpoint.format.program(self.checkpoint, self.name, self.out_of_range)

    @cached_property
    def credit(self) -> str:
        """Every format must keep it. It may hold any printable text, and so needs escaping."""
        return credit_in(self.checkpoint) or ""

    def earlier(self, name: str) -> str:
        """The text of a file that is about to be replaced, or nothing."""
        if os.path.isfile(self.folder / name):
            with suppress(OSError, UnicodeError):
                return decode((self.folder / name).read_bytes())
        return ""

    def defaults(self, new: Values) -> Defaults:
        return Defaults(earlier_defaults(self.folder / self.file_name), new)

    @property
    def host(self) -> Host:
        assert self.format.host
        return self.format.host

    @cached_property
    def original(self) -> Original | None:
        """If it was learned from a shader for this host, and so can take that one's place."""
        original = Original.of(self.checkpoint.metadata, self.host.name)
        wanted = "sky" if original and original.kind == "sky" else "unlit"
        return original if self.checkpoint.signature.domain.material == wanted else None

    @property
    def language(self) -> Language:
        assert self.format.language
        language = LANGUAGES[self.format.language].at(self.precision)
        return replace(language, sampling="trilinear_repeat") if self.program.mipmaps else language
