"""Lets a run stop between steps and save, instead of dying where it stands."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Yields a list that collects the signals received.

    A third signal is not held back, in case the GPU has hung. Two are, because a wrapper such as
    `make` or `timeout` passes on a signal that the process has had already.
    """
    received: list[int] = []

    def collect(number: int, frame: object) -> None:
        received.append(number)
        if len(received) > 2:
            raise KeyboardInterrupt

    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (getattr(signal, name) for name in _NAMES if hasattr(signal, name)):
            # Under nohup, a hang-up is meant to go unheard.
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
                previous[number] = signal.signal(number, collect)
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
