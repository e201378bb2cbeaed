"""Builds another model for the same source, without holding up the window."""

from __future__ import annotations

from functools import partial

from .background import Background
from .opening import Opening
from .session import Session


class Remodeller(Background[Session]):
    def __init__(self, opening: Opening) -> None:
        super().__init__()
        self._opening, self.models = opening, opening.models
        self.model, self.max_kib = opening.choice  # as the controls show them

    def replace(self, session: Session) -> None:
        if not self.busy:
            self.model = self.model or self.models[0]
            build = partial(self._opening.remodelled, session, self.model, self.max_kib)
            self.start(build, f"Cannot build the model {self.model}")
