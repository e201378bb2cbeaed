"""Goes through a source's range, and compares what stands in for it frame by frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..kinds.run_options import RunOptions
from ..kinds.task import Task
from ..metrics.display import Display
from ..metrics.error_sums import ErrorSums
from ..metrics.flip import flip_errors, has_flip
from ..metrics.scoring import NoValidPixelError
from ..metrics.validity import counted
from ..sampling.lattice import WHOLE, Lattice
from ..signature.screen import Screen
from ..signature.space import FrameQuery
from .frames import FrameCache

# Gives what stands in for the source, on some pixels of a frame.
Rival = Callable[[FrameQuery, Lattice], Floats]
Mask = NDArray[np.bool_]

# The frames share these. Each gets at least its share, and all its pixels if that is near.
PIXELS, ROUGH_PIXELS, _FEWEST_PER_FRAME = 2**22, 2**19, 2**12
_FLIP_PIXELS, _FLIP_FRAMES = 2**20, (3, 16)


class Masks(NamedTuple):
    visible: Mask  # these set the screen's white, and the others have no part in the score
    judged: Mask  # the errors of these count


class DisplayScorer:
    def __init__(
        self,
        task: Task,
        frames: FrameCache,
        options: RunOptions,
        queries: Sequence[FrameQuery] | None = None,
        pixels: int = PIXELS,
    ) -> None:
        """`options` say what a model gives, and which of the source's pixels it learns."""
        self._task, self.frames, self._options = task, frames, options
        self._signature, self.queries = task.shown(options), queries or task.whole_range()
        self._share = max(pixels // len(self.queries), _FEWEST_PER_FRAME)

    def drawing(self, model: Any) -> Rival:
        """`model` is a trainer, or anything else that the task's player can draw."""
        player, render = self._task.player(self._options), self.frames.render
        return lambda query, lattice: player.pixels(model, query, lattice, render)

    def wanted(self, visible: Mask | None = None) -> Iterator[tuple[FrameQuery, Lattice, Floats]]:
        """The source's frames that have a pixel that counts. The other pixels are NaN."""
        size = self._task.size
        is_sparse = math.prod(size) >= 4 * self._share and len(self.queries) > 1
        for number, query in enumerate(self.queries):
            lattice = Lattice.over(size, number, self._share) if is_sparse else WHOLE
            pixels = self._counted(query, lattice)
            if is_sparse:
                pixels[~lattice.inside] = np.nan
            if visible is not None:
                pixels[~lattice.taken(visible)] = np.nan
            if not np.isnan(pixels[..., 0]).all():
                yield query, lattice, pixels

    def at(self, queries: Sequence[FrameQuery]) -> DisplayScorer:
        return DisplayScorer(self._task, self.frames, self._options, queries)

    def score(
        self, rival: Rival, masks: Masks | None = None, or_else: Sequence[FrameQuery] = ()
    ) -> Display:
        """With `masks`, FLIP is left out.

        `or_else` has other queries, for a source that shows nothing at its own.
        """
        sums = ErrorSums()
        seen = dict(self.summed(rival, sums, masks))
        if not seen and or_else:
            return self.at(or_else).score(rival, masks)
        if not seen:
            raise NoValidPixelError(self._task.source.name)
        if masks or not has_flip():
            return sums.display()
        # A slice through a function may be flat, so it is shown as the whole function is.
        shared = None if self._signature.domain.gives_colors else next(iter(seen.values()))
        return replace(sums.display(), flip=self._flip(rival, list(seen), shared))

    def summed(
        self, rival: Rival, sums: ErrorSums, masks: Masks | None = None
    ) -> Iterator[tuple[FrameQuery, Screen]]:
        """Adds one frame at a time."""
        for query, lattice, wanted in self.wanted(masks.visible if masks else None):
            screen = self._signature.screen(wanted)
            if masks:
                wanted[~lattice.taken(masks.judged)] = np.nan
                if np.isnan(wanted[..., 0]).all():
                    continue
            sums.add(query, screen(wanted), _shown(screen, rival(query, lattice), wanted))
            yield query, screen

    def _flip(
        self, rival: Rival, seen: Sequence[FrameQuery], shared: Screen | None
    ) -> float | None:
        """It needs whole pictures, so it takes only a few."""
        queries = self._task.space.pictures(seen)
        count = int(np.clip(_FLIP_PIXELS // math.prod(self._task.size), *_FLIP_FRAMES))
        picked = (queries[(2 * at + 1) * len(queries) // (2 * count)] for at in range(count))
        total, pixels = 0.0, 0
        for query in dict.fromkeys(picked):
            wanted = self._counted(query, WHOLE)
            if not np.isnan(wanted[..., 0]).all():
                screen = shared or self._signature.screen(wanted)
                errors = flip_errors(screen(wanted), _shown(screen, rival(query, WHOLE), wanted))
                total, pixels = total + float(errors.sum(dtype=np.float64)), pixels + errors.size
        return total / pixels if pixels else None

    def _counted(self, query: FrameQuery, lattice: Lattice) -> Floats:
        return counted(self.frames.part(query, lattice), self._signature, self._options.alpha)


def _shown(screen: Screen, found: Floats, wanted: Floats) -> Floats:
    """A screen shows NaN as black."""
    shown = screen(found[..., : wanted.shape[-1]])
    return np.where(np.isnan(shown), np.float32(0), shown)
