"""Steers the penalty on compressed grids, so that they come to just under their budget.

It all happens on the GPU, so a host's loop never waits. `wgsl/mlp/survey.wgsl` counts some of the
codes in their contexts, and `steer.wgsl` turns the counts into bytes and moves the penalty.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ..checkpoint.codecs import contexts, entropy
from ..checkpoint.codecs.codec import LENGTH_BYTES
from ..checkpoint.codecs.compressed import Compressed
from ..checkpoint.weights_file import fixed_size
from ..optim.recipes import Schedule
from .model import Network
from .plan import THREADS

PERIOD = 32  # steps
_SYMBOLS = 31  # that the survey tells apart
_MOST_SURVEYED = 2**16  # of one grid's codes
_AIM = 0.99  # of the room
# The penalty that a run starts with, times the budget's bits. A high one lets the coarse levels and
# the velocity find their part before the fine levels take it.
_FIRST_PENALTY = 0.004
# How far one update may move a value, in its codec's steps: before a decay, and for good.
_PEAK_RATE, _STEADY_RATE = 0.3, 0.1


class Surveyed(NamedTuple):
    first_value: int
    shape: tuple[int, ...]
    step: float
    sampled: int


def surveyed(model: Network) -> list[Surveyed]:
    found = []
    for slot in model.slots:
        for name, place in slot.places.items():
            if isinstance(codec := model.codecs.get(name), Compressed):
                shape, sampled = slot.encoding.shapes[name], min(len(place), _MOST_SURVEYED)
                found.append(Surveyed(place.start, shape, codec.step, sampled))
    return found


def survey_workgroups(model: Network) -> tuple[int, int]:
    grids = surveyed(model)
    return math.ceil(max(each.sampled for each in grids) / THREADS), len(grids)


def tally_bytes(model: Network) -> int:
    return 4 * len(surveyed(model)) * contexts.CONTEXTS * (_SYMBOLS + 1)


def steering_values(model: Network, schedule: Schedule) -> dict[str, Any]:
    """What the kernels are made from."""
    grids = surveyed(model)
    lanes = sum(entropy.lanes_for(math.prod(each.shape)) for each in grids)
    fixed = fixed_size(model.tensors(np.empty(model.size, np.float16)))
    room = model.file_size - fixed - entropy.STATE_BYTES * lanes - LENGTH_BYTES * len(grids)
    rate = _PEAK_RATE if schedule.decay_steps else _STEADY_RATE
    return {
        "surveyed": grids,
        "contexts": contexts,
        "symbols": _SYMBOLS,
        "wanted_bits": 8 * _AIM * room,
        "first_penalty": _FIRST_PENALTY / (8 * model.file_size),
        "steps_per_rate": rate / schedule.learning_rate,
    }
