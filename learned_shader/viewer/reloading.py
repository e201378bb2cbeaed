"""Watches the source's files, and opens each new version without holding up the window."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue

import wgpu

from ..base.errors import LearnedShaderError
from ..core.source import Settings, Source
from ..sources import open_source, source_path

Stamp = tuple[int, int, int] | None


class Reloader:
    def __init__(
        self, device: wgpu.GPUDevice, argument: str, settings: Settings | None = None
    ) -> None:
        self._device = device
        self._argument = argument
        self._settings = settings
        self._path = source_path(argument)
        self._stamps = {self._path: _stamp(self._path)} if self._path else {}
        self._results: SimpleQueue[Source | LearnedShaderError] = SimpleQueue()
        self.busy = False

    def watch(self, files: Sequence[Path]) -> None:
        """Adds those that a version was made of, or looked for."""
        self._stamps = {file: _stamp(file) for file in files} | self._stamps

    def poll(self) -> Source | LearnedShaderError | None:
        """A new version, what is wrong with it, or None while there is no news."""
        now = {file: _stamp(file) for file in self._stamps}
        if self.busy:
            if self._results.empty():
                return None
            self.busy = False
            result = self._results.get()
            # An editor may have been in the middle of saving. Then only the next result counts.
            is_current = now == self._stamps
            self.watch(result.files if isinstance(result, Source) else result._files)
            return result if is_current else None
        if now != self._stamps:
            self._stamps, self.busy = now, True
            threading.Thread(target=self._open, daemon=True).start()
        return None

    def _open(self) -> None:
        try:
            self._results.put(open_source(self._device, self._argument, self._settings))
        except LearnedShaderError as error:
            self._results.put(error)
        except (OSError, wgpu.GPUError) as error:
            self._results.put(LearnedShaderError(f"Cannot reload {self._path}: {error}"))


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
