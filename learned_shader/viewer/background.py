"""Slow work that must not hold up the window."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

import wgpu

from ..base.errors import LearnedShaderError

T = TypeVar("T")


class Background(Generic[T]):
    """One piece at a time. Its thread is a daemon, so that closing the window need not wait."""

    def __init__(self) -> None:
        self._outcome: Future[T] | None = None
        self._failure = ""

    @property
    def busy(self) -> bool:
        return self._outcome is not None

    def start(self, work: Callable[[], T], failure: str) -> None:
        """`failure` starts the message of an error that is the system's or the driver's."""
        outcome = Future[T]()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        self._outcome, self._failure = outcome, failure
        threading.Thread(target=run, daemon=True).start()

    def poll(self) -> T | LearnedShaderError | None:
        """The result, why there is none, or None while there is no news."""
        if not (self._outcome and self._outcome.done()):
            return None
        outcome, self._outcome = self._outcome, None
        try:
            return outcome.result()
        except LearnedShaderError as error:
            return error
        except (OSError, wgpu.GPUError) as error:
            return LearnedShaderError(f"{self._failure}: {error}")
