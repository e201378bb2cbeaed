"""Watches the source's file, and opens each new version without holding up the window."""

from __future__ import annotations

import threading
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
        self._stamp = self._read_stamp()
        self._results: SimpleQueue[Source | LearnedShaderError] = SimpleQueue()
        self.busy = False

    def poll(self) -> Source | LearnedShaderError | None:
        """A new version, what is wrong with it, or None while there is no news."""
        if self.busy:
            if self._results.empty():
                return None
            self.busy = False
            result = self._results.get()
            # An editor may have been in the middle of saving. Then only the next result counts.
            return result if self._read_stamp() == self._stamp else None
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp, self.busy = stamp, True
            threading.Thread(target=self._open, daemon=True).start()
        return None

    def _open(self) -> None:
        try:
            self._results.put(open_source(self._device, self._argument, self._settings))
        except LearnedShaderError as error:
            self._results.put(error)
        except (OSError, wgpu.GPUError) as error:
            self._results.put(LearnedShaderError(f"Cannot reload {self._path}: {error}"))

    def _read_stamp(self) -> Stamp:
        try:
            status = self._path.stat() if self._path else None
        except OSError:
            return None
        return status and (status.st_mtime_ns, status.st_size, status.st_ino)
