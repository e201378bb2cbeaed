"""Where the encodings' values lie on the GPU, and when each takes its step.

A batch reaches few of a large grid's values, and those are scattered all over its memory. So their
gradients wait in their sums, and each step updates the next slice of each tensor.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.half import FP16
from .encoding import Slot, TrainableEncoding

# That a value gathers between its turns, on average. Fewer and surer steps suit compressed values,
# but start more slowly, which shows in an open-ended run.
_GRADIENTS, _GRADIENTS_IF_COMPRESSED = 1, 6
# A run of known length has at least this many turns, unless too little would gather for each.
_TURNS, _FEWEST_GRADIENTS = 400, 0.25


class Sweep(NamedTuple):
    """Of one tensor."""

    first_vec4: int
    size: int  # in values
    codec: Codec
    period: int  # the steps in which it goes round
    per_step: float  # the gradients that a value gathers, on average
    own_gain: float | None = None

    @property
    def vec4s(self) -> int:
        return math.ceil(self.size / 4)

    @property
    def items(self) -> int:
        """Each is one thread's: a vec4, or a block of them."""
        return self.vec4s // self.codec.block[0]

    @property
    def reached(self) -> float:
        """The share of its values that get a gradient between their turns."""
        return -math.expm1(-self.period * self.per_step)

    @property
    def gain(self) -> float:
        """On Adam's rate. One step stands for several, which would have gone further."""
        return self.own_gain or math.sqrt(self.period * -math.expm1(-self.per_step) / self.reached)

    @property
    def length(self) -> int:
        """The items in a slice."""
        return math.ceil(self.items / self.period)


def sweeps_of(
    trainable: Iterable[tuple[Slot, TrainableEncoding]], batch_size: int, total_steps: int | None
) -> list[Sweep]:
    sweeps = []
    for slot, encoding in trainable:
        for name, place in slot.places.items():
            codec, per_step = encoding.codecs.get(name, FP16), batch_size * encoding.reach[name]
            period, gain = encoding.pace(batch_size) or (
                _period(codec, per_step, total_steps),
                None,
            )
            sweeps.append(Sweep(place.start // 4, len(place), codec, period, per_step, gain))
    return sweeps


def first_workgroups(sweeps: Iterable[Sweep], threads: int) -> list[int]:
    """Of each sweep in the one dispatch that takes them all, and then that dispatch's count."""
    return list(accumulate((math.ceil(each.length / threads) for each in sweeps), initial=0))


def _period(codec: Codec, per_step: float, total_steps: int | None) -> int:
    gradients: float = _GRADIENTS
    if total_steps:
        most = _GRADIENTS_IF_COMPRESSED if codec.is_variable else _GRADIENTS
        gradients = min(max(per_step * total_steps / _TURNS, _FEWEST_GRADIENTS), most)
    return max(1, round(gradients / per_step))
