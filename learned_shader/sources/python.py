"""Sources written in Python: files that define a class `Source`."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import wgpu

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.text import read_text, text_digest
from ..core.signature import PARAMETER, Axis
from ..core.source import Settings, Source, Values
from ..gpu.textures import create_frame, record_upload
from .media.pixels import to_rgba

_CONTRACT = (
    "A source in Python defines a class `Source`, with `__init__(self, device)` and "
    "`render(self, frame, parameter)`."
)


class PythonSource(Source):
    def __init__(self, device: wgpu.GPUDevice, path: Path, settings: Settings) -> None:
        self._device, self._path = device, path
        text = read_text(path)
        self.name, self.digest = path.name, text_digest(text)
        # As for a script, its neighbours can be imported. Dataclasses look their module up by name.
        if (folder := os.fspath(path.resolve().parent)) not in sys.path:
            sys.path.append(folder)
        module = sys.modules["learned_shader_source"] = ModuleType("learned_shader_source")
        module.__file__ = os.path.abspath(path)
        with self._users_code():
            exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        if not callable(getattr(getattr(module, "Source", None), "render", None)):
            raise LearnedShaderError(f"{path} is not a source. {_CONTRACT}")
        with self._users_code():
            self._own = module.Source(device)
            self._describe(self._own)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: tuple[float, float],
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        # The user submits at once, ahead of `encoder`, which may still have to read `frame`.
        own = create_frame(self._device, (frame.width, frame.height))
        with self._users_code():
            result = self._own.render(own, values[PARAMETER])
            pixels = None if result is None else _pixels(result, frame)
        if pixels is not None:
            record_upload(self._device, encoder, frame, pixels)
        else:
            encoder.copy_texture_to_texture({"texture": own}, {"texture": frame}, frame.size)

    def _describe(self, own: object) -> None:
        width, height = getattr(own, "size", self.default_size)
        sides = (checks.integer("size", side, 1, checks.MAX_PIXELS) for side in (width, height))
        self.default_size = checks.size("size", *sides)
        parameter_range = getattr(own, "parameter_range", self.default_range)
        self.default_range = Axis.checked(parameter_range)
        color_space = getattr(own, "color_space", self.color_space)
        self.color_space = checks.choice("color_space", color_space, checks.COLOR_SPACES)
        stated = str(getattr(own, "fixed_state", "")).strip()
        self.fixed_state = f"Python source {self.name}" + f"; {stated}" * bool(stated)

    @contextmanager
    def _users_code(self) -> Iterator[None]:
        """Names the user's own line. What they print must not end up in a command's JSON."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [entry.lineno for entry in frames if entry.filename == str(self._path)]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            kind = "" if isinstance(error, ArgumentError) else f"{type(error).__name__}: "
            contract = f"\n{_CONTRACT}" if isinstance(error, TypeError) and not lines else ""
            place = f"{self._path}:{line}" if line else self._path
            raise LearnedShaderError(f"{place}: {kind}{error}{contract}") from error


def _pixels(result: Any, frame: wgpu.GPUTexture) -> Floats:
    array, wanted = np.asarray(result), (frame.height, frame.width)
    if array.shape not in ((*wanted, 3), (*wanted, 4)):
        raise ArgumentError(
            f"render must return None, or an array shaped {(*wanted, 3)} or {(*wanted, 4)}; "
            f"not {type(result).__name__} shaped {array.shape}."
        )
    if array.dtype.kind != "f" and array.dtype not in (np.uint8, np.uint16):
        raise ArgumentError(f"render must return floats, uint8 or uint16, not {array.dtype}.")
    return to_rgba(array)
