"""The model `auto`: finds what fits a source best, within a budget of bytes and multiply-adds.

It decides by the errors of short runs and never by a clock, so its choice repeats.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..base import checks
from ..base.console import note
from ..base.errors import ArgumentError
from ..core.signature import Signature
from ..core.task import Studio
from ..encodings.encoding import Preview
from .description import AUTO, DEFAULT_KIB, build_model
from .model import TINY, Network
from .options import Options

Description = Mapping[str, Any]

_HIDDEN = ([64, 64], [48, 32], [32, 32], [32, 24], [32, 16], [16, 16], [16])
_LAYERS_SHARE = 1 / 8  # the most of the bytes that layers take, unless they are the smallest
_KEYFRAMES = (2, 3, 5, 9, 17, 33, 65)
_BITS = (4, 8, 16)
# WebGPU's default limit on a buffer has room for this many values, with their two moments.
_MOST_VALUES = 2**27 // 12
_TRIAL_BATCH = 2048
# A trial's share of a whole run's samples, and the usual number of trials. A still's are longer,
# because only late in a run do fine grids start to learn its pixels by heart.
_TRIALS, _STILL_TRIALS = (1 / 24, 7), (1 / 8, 3)
# A short run favours fewer, finer values, which it can learn sooner. So more bits must gain this.
_BITS_MARGIN_DB = 0.2


@dataclass(frozen=True)
class Budget:
    """The candidates for one signature. `shared` has the keys that the user gave beside `auto`."""

    shared: Description
    signature: Signature
    max_kib: int
    max_cost: int

    @classmethod
    def of(
        cls,
        description: Description,
        signature: Signature,
        max_kib: int | None,
        max_cost: int | None,
    ) -> Budget:
        shared = {key: value for key, value in description.items() if key != "preset"}
        checks.keys(f"The model {AUTO}", shared, ("domain", "transform", "inputs", "outputs"))
        # Each uniform widens the first layer.
        usual = (
            build_model({"preset": "deep"}, signature).cost if signature.adjustable else TINY.cost
        )
        return cls(shared, signature, max_kib or DEFAULT_KIB, max_cost or usual)

    def build(self, description: Description, preview: Preview | None = None) -> Network:
        return build_model(description, self.signature, self.max_kib, preview)

    def fitting(self, keys: Description) -> Description | None:
        """With the widest layers that fit, unless `keys` is just a preset's name."""
        for hidden in _HIDDEN if keys.keys() != {"preset"} else [None]:
            description = {**self.shared, **keys, **({"hidden": hidden} if hidden else {})}
            with suppress(ArgumentError):
                model = self.build(description)
                is_modest = 2 * model.network_size <= _LAYERS_SHARE * 1024 * self.max_kib
                fits = model.cost <= self.max_cost and model.encoding_size <= _MOST_VALUES
                if fits and (is_modest or hidden in (None, _HIDDEN[-1])):
                    return description
        return None

    def first(self) -> Description:
        """The likeliest, before any frame has been seen."""
        for keys in self._likeliest():
            if description := self.fitting(keys):
                return description
        # This raises if the user's own keys are at fault.
        smallest = [
            build_model({**self.shared, **keys, "hidden": _HIDDEN[-1]}, self.signature, DEFAULT_KIB)
            for keys in self._likeliest()
        ]
        cost = min(model.cost for model in smallest)
        if self.max_cost < cost:
            raise ArgumentError(
                f"No model fits in {self.max_cost:,} multiply-adds a pixel. The smallest "
                f"--max-cost (max_cost in Python) that works is {cost:,}."
            )
        larger = (replace(self, max_kib=kib) for kib in range(self.max_kib + 1, DEFAULT_KIB + 1))
        least = next(each for each in larger if any(map(each.fitting, self._likeliest())))
        raise ArgumentError(
            f"No model fits in {self.max_kib:,} KiB. The smallest --max-kib (max_kib in Python) "
            f"that works is {least.max_kib:,}."
        )

    def _likeliest(self) -> Iterator[Description]:
        for bits in _BITS:
            if not self.signature.still:
                yield _motion(9, bits)
            yield _grid(bits)
        yield {"preset": "tiny"}


class Search:
    def __init__(
        self,
        budget: Budget,
        studio: Studio,
        preview: Preview,
        whole_run: Callable[[Network], Options],
    ) -> None:
        self._budget, self._studio, self._preview = budget, studio, preview
        self._whole_run = whole_run
        self._scores: dict[str, float] = {}

    def best(self) -> Description:
        first = self._budget.first()
        like = self._whole_run(self._budget.build(first))
        samples = (like.total_steps or 0) * like.batch_size
        # A trial learns part of the picture, so it takes each value as far as a longer run would.
        self._blocks = 4 if min(self._preview.size) >= 64 else 1
        is_still = self._budget.signature.still
        share, trials = _STILL_TRIALS if is_still else _TRIALS
        self._trial_samples = math.ceil(samples * share)
        self._studio.announce(like, samples + trials * self._trial_samples, trials)

        bits = first.get("bits", _BITS[0])
        families = [_grid(bits)]
        if is_still:
            families.append({**_grid(bits), "grids": "stacked"})
        else:
            counts = [_motion(count, bits) for count in _KEYFRAMES]
            families.insert(0, self._climb(counts, _KEYFRAMES.index(9)))
        shape = max(families, key=self._score)
        finer = [{**shape, "bits": each} for each in _BITS if each >= bits]
        finalists = [self._climb(finer, 0, _BITS_MARGIN_DB), {"preset": "tiny"}, {"preset": "wide"}]
        finalists += [{"preset": "deep"}] * bool(self._budget.signature.adjustable)
        return self._budget.fitting(max(finalists, key=self._score)) or first

    def _climb(self, row: Sequence[Description], at: int, margin: float = 0.0) -> Description:
        """Goes along the row while that gains: up if it can, and otherwise down."""
        for step in (1, -1):
            start = at
            while 0 <= at + step < len(row):
                here = self._score(row[at])
                if self._score(row[at + step]) <= here + margin and math.isfinite(here):
                    break
                at += step
            if at != start and math.isfinite(self._score(row[at])):
                break
        return row[at]

    def _score(self, keys: Description) -> float:
        """In decibels. It is minus infinity for a model that does not fit."""
        if repr(keys) not in self._scores:
            description = self._budget.fitting(keys)
            self._scores[repr(keys)] = self._tried(description) if description else -math.inf
        return self._scores[repr(keys)]

    def _tried(self, description: Description) -> float:
        model = self._budget.build(description, self._preview)
        options = self._whole_run(model)
        # Without grids, a model would spend all its weights on the part that it is shown.
        is_short = bool(model.trainable)
        if is_short:
            batch_size = min(options.batch_size, max(_TRIAL_BATCH, options.batch_size // 2))
            steps = math.ceil(self._trial_samples / batch_size)
            options = replace(options, batch_size=batch_size, total_steps=steps)
        error = self._studio.error(options, self._blocks, is_short)
        score = -10 * math.log10(max(error, 1e-10))
        bits = f", at {description['bits']} bits" if is_short else ""
        note(f"  {score:5.1f} dB in a trial of a {model.describe()}{bits}")
        return score


def _motion(keyframes: int, bits: int) -> Description:
    return {"preset": "motion", "keyframes": keyframes, "bits": bits}


def _grid(bits: int) -> Description:
    return {"preset": "grid", "bits": bits}


def is_auto(description: Description) -> bool:
    return bool(description.get("preset") == AUTO)


def unsearched(
    description: Description, signature: Signature, max_kib: int | None, max_cost: int | None
) -> Description:
    """For a caller that has no frames: `auto` is then the likeliest model."""
    if not is_auto(description):
        return description
    return Budget.of(description, signature, max_kib, max_cost).first()
