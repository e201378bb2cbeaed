"""Takes runs to their end or to a signal, and saves them in the one directory."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from tqdm import tqdm

from ..base.console import progress_style
from ..base.errors import LearnedShaderError
from ..checkpoint.directory import WEIGHTS, DestinationError
from ..metrics.report import Report
from ..metrics.scoring import NoValidPixelError
from .estimate import Countdown
from .headless import HeadlessRun
from .signals import stop_requests


class StoppedError(Exception):
    """A signal asked the command to stop."""


class RunSaver(ExitStack):
    """From its first step of training until it exits, signals wait for `check`."""

    def __init__(self, output: Path, is_owned: bool, save_every: int | None) -> None:
        """A directory that `is_owned` holds this run's own checkpoint, which may be replaced."""
        super().__init__()
        self.output, self._is_owned, self._save_every = output, is_owned, save_every
        self._signals: list[int] | None = None
        self.saved_steps = self.saved_bytes = 0

    @property
    def signal(self) -> int | None:
        return self._signals[0] if self._signals else None

    def listen(self) -> None:
        if self._signals is None:
            self._signals = self.enter_context(stop_requests())

    def check(self) -> None:
        if self.signal:
            raise StoppedError

    def train(self, headless: HeadlessRun, save: Callable[[HeadlessRun], object]) -> None:
        """With a progress bar. `save` is called whenever one is due."""
        self.listen()
        for steps in self._with_progress(headless):
            self.check()
            if self._save_every and steps % self._save_every == 0:
                # A source may show nothing in its first frames.
                with suppress(NoValidPixelError):
                    save(headless)

    def save(self, headless: HeadlessRun, report: Report | None = None) -> None:
        """If the directory has filled up or been taken since the start, saves somewhere else."""
        try:
            headless.save(self.output, self._is_owned, report)
        except DestinationError as error:
            try:
                rescue = Path(tempfile.mkdtemp(prefix="learned-shader-"))
                headless.save(rescue, overwrite=False)
            except (OSError, LearnedShaderError):
                raise error from None
            raise DestinationError(
                f"{error}\nThe run is saved in {rescue} instead. Finish it with --resume {rescue}."
            ) from None
        self._is_owned, self.saved_steps = True, headless.loop.trainer.steps
        self.saved_bytes = (self.output / WEIGHTS).stat().st_size

    def _with_progress(self, headless: HeadlessRun) -> Iterator[int]:
        trainer = headless.loop.trainer
        if trainer.steps == headless.total_steps:
            return
        countdown = Countdown(headless.loop, headless.total_steps)
        with tqdm(
            total=headless.total_steps,
            initial=trainer.steps,
            bar_format="{percentage:3.0f}% |{bar}| step {n}/{total}{postfix}",
            **progress_style(),
        ) as bar:
            for loss in headless.train(self._save_every):
                left = tqdm.format_interval(countdown.seconds())
                bar.set_postfix_str(f"loss {loss:.2e}, {left} left", refresh=False)
                bar.update(trainer.steps - bar.n)
                yield trainer.steps
