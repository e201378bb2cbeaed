"""A run's state as plain arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.checks import Size


@dataclass(frozen=True)
class Progress:
    steps: int = 0
    loss: float = 0.0
    size: Size = (0, 0)  # of the last frame
    saw_valid_sample: bool = False
    # With compressed grids, the logarithms of: the penalty on their bits, over the first one; and
    # their size when it was last surveyed, over what it should be.
    steering: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Bucket:
    index: int
    cursor: int
    records: Floats


@dataclass(frozen=True)
class Snapshot:
    """A run's state in a form that does not depend on the adapter or the kernels."""

    progress: Progress
    weights: Floats
    first_moment: Floats
    second_moment: Floats
    average: Floats  # what is published, before it is rounded to FP16
    replay_pool: tuple[Bucket, ...] = ()
    bases: Floats | None = None  # the preconditioner's, unless they are still plain
    regions: tuple[tuple[float, ...], ...] = ()  # the buckets' centres, with several parameters
    is_trimmed: bool = False  # whether `average` had to be cut down to its budget
    sums: NDArray[np.int32] | None = None  # the gradients that wait for the encodings' next steps

    @classmethod
    def starting_from(cls, weights: Floats) -> Snapshot:
        zeros = np.zeros_like(weights)
        return cls(Progress(), weights, zeros, zeros, weights)

    @property
    def tensors(self) -> Floats:
        return np.array([self.weights, self.first_moment, self.second_moment, self.average])
