"""The viewer's state and actions, apart from any window."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from ..base import checks
from ..base.errors import LearnedShaderError
from ..sampling.source import Source
from ..signature.domains.traced import Traced
from ..signature.signature import PICTURE, Signature
from ..targets import FORMATS
from ..targets.writer import export
from .opening import Opening
from .quality_check import QualityCheck
from .readouts import Readouts
from .reloading import Reloader
from .session import Session
from .switching import ModelSwitcher
from .unsaved import Unsaved, free_path
from .view import Camera, Point, View

RATES = (1e-5, checks.MAX_LEARNING_RATE)
GAINS = (1.0, 256.0)
EXPOSURES = (-10.0, 10.0)
PLAY_MODES = ("back and forth", "loop", "once")
_SECONDS_PER_SWEEP = 4.0
_MESSAGE_SECONDS = 8.0


class App:
    def __init__(
        self,
        session: Session,
        reloader: Reloader | None,
        report: Callable[[str], None],
        opening: Opening | None = None,
    ) -> None:
        """`report` gets a copy of each message that the window shows.

        With the `opening` that the session came from, its model can be changed.
        """
        has_presets = session.task and session.task.has_presets
        self.switcher = ModelSwitcher(opening) if opening and has_presets else None
        self.session = session
        self.view = View(session.size, panes=session.panes)
        self.view.mode = self.view.modes[0]
        self.readouts = Readouts(session)
        self.quality_check, self._unsaved = QualityCheck(session), Unsaved()
        self.reloader = reloader
        if reloader and session.task and (target := session.task.request.target):
            reloader.watch(target.files)
        self.playing = session.source is None and session.signature.domain.plays
        self.play_mode = "loop" if session.range.repeats else "back and forth"
        self.cursor: Point | None = None
        self.export_format = "wgsl"
        self.shows_controls = True
        self.wants_screenshot = False
        self.wants_to_close = False
        self.source_error = ""
        self.message = ""
        self._report = report
        self._direction = 1
        self._now: float | None = None
        self._message_age = 0.0
        if session.warning:
            report(f"Warning: {session.warning}")

    def advance(self, now: float) -> None:
        # A stall, or a spell minimised, should not make the animation jump.
        elapsed = 0.0 if self._now is None else min(now - self._now, 0.5)
        self._now = now
        self._message_age += elapsed
        if self._message_age > _MESSAGE_SECONDS:
            self.message = ""
        self._reload()
        self._switch_model()
        if self.playing:
            self._play(elapsed)

        session, view = self.session, self.view
        # While a new model is being chosen, its trials have the source and the GPU to themselves.
        if self.is_switching:
            return
        # Scores need both frames, but they are not worth a source that nothing else needs.
        scoring = self.readouts.is_due(now) and (session.learning or view.needs_source)
        try:
            session.advance(view.needs_source or scoring, view.needs_learned or scoring)
            if session.learning or view.needs_source:
                self.quality_check.advance()
        except LearnedShaderError as error:
            # A damaged frame, or a mistake in a Python source, shows only when its turn comes.
            session.learning = False
            if str(error) != self.source_error:
                self.source_error = str(error)
                self._report(self.source_error)
        self.readouts.update(now, view.pixel_at(self.cursor) if self.cursor else None)

    def show(self, mode: str) -> None:
        if mode in self.view.modes:
            self.view.mode = mode

    def toggle_learning(self) -> None:
        self.session.learning = self.session.trainer is not None and not self.session.learning

    def toggle_playing(self) -> None:
        session, self.playing = self.session, not self.playing
        if self.playing and self.play_mode == "once" and session.parameter >= session.range.high:
            session.parameter = session.range.low

    def next_play_mode(self) -> None:
        self.play_mode = PLAY_MODES[(PLAY_MODES.index(self.play_mode) + 1) % len(PLAY_MODES)]

    def toggle_looking_around(self) -> None:
        surrounds = self.session.signature.domain.looks_around
        self.view.camera = Camera() if surrounds and not self.view.camera else None
        self.view.fit()

    @property
    def is_switching(self) -> bool:
        return bool(self.switcher and self.switcher.busy)

    def set_steps_per_frame(self, steps: float) -> None:
        self.session.steps_per_frame = int(clamp(steps, (1, checks.MAX_ITERATIONS)))

    def scale_learning_rate(self, factor: float) -> None:
        if trainer := self.session.trainer:
            trainer.learning_rate = clamp(trainer.learning_rate * factor, RATES)

    def scrub(self, parameter: float) -> None:
        self.playing = False
        self.session.parameter = clamp(parameter, self.session.range)

    def nudge(self, share: float) -> None:
        low, high = self.session.range
        self.scrub(self.session.parameter + share * (high - low))

    def reset(self) -> None:
        if not self.is_switching and (kept := self._keep()) is not None:
            self._restart()
            self._say(kept)

    def step_up(self) -> None:
        """To the next model, if there is one."""
        growth, switcher = self.quality_check.growth, self.switcher
        if growth and growth.next_model and switcher and not switcher.busy:
            switcher.model, switcher.max_kib = itemgetter("model", "max_kib")(growth.next_model)
            switcher.replace(self.session)

    def close(self) -> None:
        """Call it once the window has gone."""
        if kept := self._unsaved.keep(self.session):
            self._report(kept)

    def save(self) -> None:
        if self.session.trainer:
            self._write_model("checkpoint", "", self.session.save)

    def export(self) -> None:
        def write(path: Path) -> None:
            export(self.session.checkpoint(), path, self.export_format)

        domain = self.session.options.model.signature.domain
        own = Path(domain.site.file).suffix if isinstance(domain, Traced) else ""
        self._write_model("learned", (*FORMATS[self.export_format].extensions, own)[0], write)

    def write(self, kind: str, extension: str, writer: Callable[[Path], None]) -> None:
        """Writes under a name not yet taken in the current directory, and says how it went."""
        path = free_path(f"{self.session.name}-{kind}", extension)
        try:
            writer(path)
        except LearnedShaderError as error:
            self._say(str(error))
        else:
            self._say(f"Wrote {path.absolute()}")

    def _write_model(self, kind: str, extension: str, writer: Callable[[Path], None]) -> None:
        if self.is_switching:
            self._say("Nothing was written, because a new model is being built.")
        else:
            self.write(kind, extension, writer)

    def _say(self, message: str) -> None:
        self.message, self._message_age = message, 0.0
        if message:
            self._report(message)

    def _keep(self, is_outdated: bool = False) -> str | None:
        """Says where the fit is saved. None if it cannot be, and so must not be dropped."""
        try:
            return self._unsaved.keep(self.session, is_outdated)
        except LearnedShaderError as error:
            self._say(f"The fit stays, because it cannot be saved. {error}")
            return None

    def _restart(self) -> None:
        self.session.restart()
        self.quality_check = QualityCheck(self.session)

    def _play(self, elapsed: float) -> None:
        session = self.session
        direction = self._direction if self.play_mode == "back and forth" else 1
        t = session.range.to_t(session.parameter) + direction * 2 * elapsed / _SECONDS_PER_SWEEP
        if self.play_mode == "loop":
            t = (t + 1) % 2 - 1
        elif abs(t) >= 1:
            self._direction = -1 if t > 0 else 1
            self.playing = self.play_mode != "once" or t < 0
        session.parameter = session.range.from_t(t)

    def _switch_model(self) -> None:
        result = self.switcher.poll() if self.switcher else None
        if isinstance(result, LearnedShaderError):
            self._say(str(result))
        elif result and self.switcher:
            if (kept := self._keep(self.switcher.is_for_an_edit)) is None:
                result.model.close()
                return
            old, self.session, self.readouts = self.session, result, Readouts(result)
            self.quality_check = QualityCheck(result)
            result.look_as(old)
            old.model.close()
            self._say(f"Now learning with a {result.options.model.describe()}. {kept}".strip())

    def _reload(self) -> None:
        if self.is_switching:
            return  # The new model is for the version that it was asked for.
        result = self.reloader.poll() if self.reloader else None
        if isinstance(result, LearnedShaderError):
            self.source_error = str(result)
            self._report(self.source_error)
        elif result and self.session.task and (old := self.session.task.request.target):
            self.source_error = ""
            try:
                if self.switcher and _ranges(result) != _ranges(old):
                    self.switcher.follow(self.session, result)
                elif result.digest != old.digest:
                    self._go_on_with(result)
            except LearnedShaderError as error:
                self.source_error = str(error)
                self._report(self.source_error)

    def _go_on_with(self, source: Source) -> None:
        session, task = self.session, self.session.task_for(source)
        is_same = session.draws_the_same(task)
        said = "It draws the same, so the fit is kept." if is_same else self._keep(True)
        if said is None:
            return
        session.go_on_with(task)
        if is_same:
            self.quality_check = QualityCheck(session)
        else:
            self._restart()
            session.learning = True
        self._say(" ".join(filter(None, [f"Reloaded {source.name}.", said, *source.warnings])))


def _ranges(source: Source) -> Signature:
    """An edited function may give other results, which the model can learn all the same."""
    return replace(source.signature, results=PICTURE.results)


def clamp(value: float, limits: Iterable[float]) -> float:
    low, high = limits
    return min(max(value, low), high)
