"""The model `auto`: finds what fits a source best, and of those what is cheapest to draw.

It decides by the scores of short runs and never by a clock, so its choice repeats.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..base.console import note
from ..checkpoint.codecs.registry import codec_in
from ..encodings.encoding import Preview
from ..encodings.pyramids import has_backdrop
from ..kinds.task import Trial, TrialRunner
from ..metrics.display import Display
from .budget import (
    FIXED_RATES,
    USUAL_KEYFRAMES,
    Budget,
    Candidate,
    Description,
    grid,
    plain_presets,
)
from .model import Network
from .options import Options

# Two seconds have 121 frames, and each of these counts puts its keyframes on some of them.
_KEYFRAMES = (2, 3, 5, 9, USUAL_KEYFRAMES, 31, 61, 121)
_TRIAL_BATCH = 2048
# A trial's share of a whole run's samples, and the usual number of trials. A still's are longer,
# because only late in a run do fine grids start to learn its pixels by heart.
_TRIALS, _STILL_TRIALS = (1 / 32, 5), (1 / 8, 4)
# A short run favours fewer, finer values, which it can learn sooner. So more bits must gain this.
_BITS_MARGIN_DB = 0.2
_LAYERS_MARGIN_DB = 0.75  # that the widest must gain, because they take twice as long to draw
_AFTER_TRIAL_DB, _PER_DOUBLING_DB = 2.0, 0.5
# More for compressed grids, of a still and otherwise. A trial gains little from picking its pixels.
_IF_STILL_DB, _IF_MOVING_DB = 0.7, 1.5
_AS_GOOD_DB = 0.2  # Within this of the best, the cheapest to draw is taken.

Enough = Callable[[Description], bool]


def _never(_: Description) -> bool:
    return False


class Search:
    def __init__(
        self,
        budget: Budget,
        runner: TrialRunner,
        preview: Preview,
        whole_run: Callable[[Network], Options],
    ) -> None:
        self.budget, self._runner, self._preview = budget, runner, preview
        self._whole_run = whole_run
        self._candidates: dict[str, Candidate | None] = {}
        self._trials: dict[str, Display] = {}
        self.likeliest = budget.with_grids() or {"preset": "tiny"}
        self._share, self._usual_trials = _STILL_TRIALS if budget.signature.still else _TRIALS

    def announce(self) -> None:
        """The time for the usual number of trials, and for one whole run."""
        like = self._whole_run(self._or_first(self.likeliest)[1])
        samples = (like.total_steps or 0) * like.batch_size * (1 + self._usual_trials * self._share)
        # A driver that has compiled the first trial's kernels for this need not do so again.
        timed = self._shortened(like) if like.model.trainable else like
        self._runner.announce(timed, round(samples), self._usual_trials)

    def best(self) -> Candidate:
        self.announce()
        # These come first, so that there is soon a model of the whole picture to save.
        presets = ({"preset": name} for name in plain_presets(self.budget.signature))
        plain = self._pick([*self.budget.of_angles(), *presets])
        return self._or_first(self._pick([plain, self.best_grids()]))

    def best_grids(self, is_enough: Enough = _never) -> Description:
        """It looks no further once a shape `is_enough`."""
        is_still = self.budget.signature.still
        best = self._pick(self._still_shapes() if is_still else self._moving_shapes(is_enough))
        if is_enough(best):
            return best
        # Without a list of layers, it gets the widest that fit.
        widest = {key: value for key, value in best.items() if key != "hidden"}
        return widest if self._score(widest) > self._score(best) + _LAYERS_MARGIN_DB else best

    def forecast(self, keys: Description) -> Display | None:
        """What a whole run will score, by a trial. None for a model that does not fit."""
        if repr(keys) not in self._trials and (found := self.candidate(keys)):
            self._trials[repr(keys)] = self._tried(*found)
        return self._trials.get(repr(keys))

    def candidate(self, keys: Description) -> Candidate | None:
        if repr(keys) not in self._candidates:
            self._candidates[repr(keys)] = self.budget.fitted(keys, self._preview)
        return self._candidates[repr(keys)]

    def _or_first(self, keys: Description) -> Candidate:
        if found := self.candidate(keys):
            return found
        return self.budget.first(), self.budget.build(self.budget.first(), self._preview)

    def _moving_shapes(self, is_enough: Enough) -> list[Description]:
        keys = self.likeliest
        if "keyframes" not in keys:
            return [keys]
        counts = [{**keys, "keyframes": count} for count in _KEYFRAMES]
        best = self._climb(counts, _KEYFRAMES.index(keys["keyframes"]), is_enough=is_enough)
        if is_enough(best):
            return [best]
        shapes: list[Description] = [each for each in counts if repr(each) in self._trials]
        if has_backdrop(self._preview):
            shapes.append({**best, "grids": "backdrop"})
        if any(map(is_enough, shapes)):
            return shapes
        unmoving = {key: value for key, value in keys.items() if key != "keyframes"}
        return [*shapes, {**unmoving, "preset": "grid"}]

    def _still_shapes(self) -> list[Description]:
        """Where every pixel has bits to spare, a fixed rate does better than compression."""
        rates = [each for each in FIXED_RATES if self.budget.fitting(grid(each))] or FIXED_RATES
        shape = max([grid(rates[0]), {**grid(rates[0]), "grids": "stacked"}], key=self._score)
        finer = self._climb([{**shape, **each.keys} for each in rates], 0, _BITS_MARGIN_DB)
        return [finer, self.likeliest] if codec_in(self.likeliest).is_variable else [finer]

    def _pick(self, candidates: Iterable[Description]) -> Description:
        scored = [(self._score(keys), keys) for keys in candidates]
        best = max(score for score, _ in scored)

        def rank(each: tuple[float, Description]) -> tuple[float, float]:
            found = self.candidate(each[1])
            return found[1].drawing_cost if found else math.inf, -each[0]

        return min((each for each in scored if each[0] >= best - _AS_GOOD_DB), key=rank)[1]

    def _climb(
        self, row: Sequence[Description], at: int, margin: float = 0.0, is_enough: Enough = _never
    ) -> Description:
        """Goes along the row while that gains: up if it can, and otherwise down."""
        for step in (1, -1):
            start = at
            while 0 <= at + step < len(row) and not is_enough(row[at]):
                here = self._score(row[at])
                if self._score(row[at + step]) <= here + margin and math.isfinite(here):
                    break
                at += step
            if at != start and math.isfinite(self._score(row[at])):
                break
        return row[at]

    def _score(self, keys: Description) -> float:
        found = self.forecast(keys)
        return found.psnr if found else -math.inf

    def _tried(self, keys: Description, model: Network) -> Display:
        options = self._whole_run(model)
        # Without grids, a model would spend all its weights on the part that it is shown.
        if not model.trainable or "angles" in keys:
            found = self._runner.score(options, Trial.WHOLE)
            note(f"  {found.psnr:5.1f} dB in a trial of a {model.describe()}")
            return found
        found = self._runner.score(self._shortened(options), Trial.PART)
        forecast = found.improved(_gain_of_a_whole_run(model))
        note(
            f"  {found.psnr:5.1f} dB in a trial of a {model.describe()}, "
            f"{codec_in(keys).describe()}, in {self.budget.max_kib:,} KiB: "
            f"about {forecast.psnr:.1f} in full"
        )
        return forecast

    def _shortened(self, options: Options) -> Options:
        """A part of the picture is learned, so each value gets as far as in a longer run."""
        batch_size = min(options.batch_size, max(_TRIAL_BATCH, options.batch_size // 4))
        samples = (options.total_steps or 0) * options.batch_size * self._share
        return replace(options, batch_size=batch_size, total_steps=math.ceil(samples / batch_size))


def _gain_of_a_whole_run(model: Network) -> float:
    """In dB, as a rule. The more keyframes there are, the less each has learned in a trial."""
    depth = max(each.depth for each in model.trainable.values())
    if not model.is_compressed:
        return _AFTER_TRIAL_DB
    more = _IF_STILL_DB if model.signature.still else _IF_MOVING_DB
    return _AFTER_TRIAL_DB + more + _PER_DOUBLING_DB * max(math.log2(depth / 4), 0)
