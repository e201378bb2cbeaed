"""Takes a run to its end, or to a signal, and loses nothing on the way."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..base.errors import LearnedShaderError
from ..cli.output import ForgivingStderr, note, say, say_json
from ..core.directory import COMPARISON, LOSS_PLOT, DestinationError, check_destination
from ..core.metrics import Metrics, Report
from ..core.reading import read_either
from ..core.scoring import NoValidPixelError
from ..core.source import Source
from ..mlp.options import RunOptions
from .headless import HeadlessRun
from .loop import SourceError
from .signals import stop_requests


class Destination:
    """Where a run saves. It is checked before any work is done."""

    def __init__(self, path: Path, resume: Path | None, save_every: int | None) -> None:
        self.path, self.save_every = path, save_every
        # A command replaces only its own run's checkpoint.
        self.is_owned = resume is not None and os.path.exists(path) and resume.samefile(path)
        check_destination(path, overwrite=self.is_owned)


def run_to_end(
    headless: HeadlessRun,
    destination: Destination,
    command: Callable[[], str],
    advise: Callable[[Report], str | None],
    started: float,
    as_json: bool,
) -> None:
    """`command` gives the one that would resume it."""
    output, owned, save_every = destination.path, destination.is_owned, destination.save_every
    loop, trainer = headless.loop, headless.loop.trainer
    _note_invalid_pixels(headless.check_source(), loop.source, loop.options)
    with stop_requests() as stop:
        try:
            for _ in _with_progress(headless, save_every, stop):
                if save_every and trainer.steps % save_every == 0:
                    # A source may show nothing in its first frames.
                    with suppress(NoValidPixelError):
                        _save(headless, output, overwrite=owned)
                        owned = True
        except SourceError:
            with suppress(LearnedShaderError):
                _save(headless, output, overwrite=owned)
                note(f"The source failed at step {trainer.steps:,}. That much is in {output}.")
            raise
        # Before scoring, so that nothing which goes wrong there can cost the weights.
        _save(headless, output, overwrite=owned)

        size_in_bytes = len(read_either(output).data)
        result: dict[str, Any] = {"steps": trainer.steps, "bytes": size_in_bytes}
        if stop:
            note(f"Stopped at step {trainer.steps:,} and saved to {output}. To go on:")
            note("  " + command())
            if as_json:
                say_json({"psnr": None, **result, "seconds": time.perf_counter() - started})
            sys.exit(128 + stop[0])
        report = headless.score()
        headless.save(output, overwrite=True, report=report)

    if tip := advise(report):
        note(tip)
    result["seconds"] = time.perf_counter() - started
    if as_json:
        say_json({**report.as_json(), **result})
    else:
        say(report.describe())
        say(
            f"Saved {result['bytes']:,} bytes of weights to {output} "
            f"after {result['steps']:,} steps, in {result['seconds']:.0f} s."
        )
        say(f"Pictures: {output / COMPARISON}, {output / LOSS_PLOT}")


def _note_invalid_pixels(metrics: Metrics, source: Source, options: RunOptions) -> None:
    pixels = metrics.size[0] * metrics.size[1]
    if invalid := pixels - metrics.all.pixels:
        where = "" if source.default_range.still else f" at parameter {metrics.parameter:g}"
        masked = options.alpha == "mask"
        note(
            f"{invalid:,} of {pixels:,} pixels{where} are {'transparent or ' * masked}not finite, "
            "and will not be trained on." + " --alpha ignore trains on transparent ones." * masked
        )


def _with_progress(
    headless: HeadlessRun, save_every: int | None, stop: list[int]
) -> Iterator[None]:
    trainer = headless.loop.trainer
    with tqdm(
        total=headless.total_steps,
        initial=trainer.steps,
        bar_format="{percentage:3.0f}% |{bar}| step {n}/{total}{postfix}, {remaining} left",
        mininterval=0.1 if sys.stderr.isatty() else 2,
        smoothing=0.05,
        dynamic_ncols=True,
        file=ForgivingStderr(),
    ) as bar:
        for loss in headless.train(save_every):
            bar.set_postfix_str(f"loss {loss:.2e}", refresh=False)
            bar.update(trainer.steps - bar.n)
            if stop:
                return
            yield


def _save(headless: HeadlessRun, output: Path, overwrite: bool) -> None:
    """If `output` has filled up or been taken since the start, keeps the run somewhere else."""
    try:
        headless.save(output, overwrite)
    except DestinationError as error:
        try:
            rescue = Path(tempfile.mkdtemp(prefix="learned-shader-"))
            headless.save(rescue, overwrite=False)
        except (OSError, DestinationError):
            raise error from None
        raise DestinationError(
            f"{error}\nThe run is saved in {rescue} instead. Finish it with --resume {rescue}."
        ) from None
