"""Builds another model for the same source, without holding up the window."""

from __future__ import annotations

import threading
from queue import SimpleQueue

import wgpu

from ..base.errors import LearnedShaderError
from .opening import Opening
from .session import Session


class Remodeller:
    def __init__(self, opening: Opening) -> None:
        self._opening, self.models = opening, opening.models
        self.model, self.max_kib = opening.choice  # as the controls show them
        self._results: SimpleQueue[Session | LearnedShaderError] = SimpleQueue()
        self.busy = False

    def start(self, session: Session) -> None:
        if not self.busy:
            self.busy, self.model = True, self.model or self.models[0]
            arguments = (session, self.model, self.max_kib)
            threading.Thread(target=self._build, args=arguments, daemon=True).start()

    def poll(self) -> Session | LearnedShaderError | None:
        """The new session, why there is none, or None while there is no news."""
        if self._results.empty():
            return None
        self.busy = False
        return self._results.get()

    def _build(self, session: Session, model: str, max_kib: int | None) -> None:
        try:
            self._results.put(self._opening.remodelled(session, model, max_kib))
        except LearnedShaderError as error:
            self._results.put(error)
        except wgpu.GPUError as error:
            self._results.put(LearnedShaderError(f"Cannot build the model {model}: {error}"))
