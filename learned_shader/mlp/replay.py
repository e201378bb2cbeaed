"""The replay pool, which lets each batch mix samples from many frames."""

from __future__ import annotations

import math

from ..core.holdout import hash32
from ..core.recipes import BUCKETS
from .model import Network


def record_fields(model: Network) -> list[str]:
    """The numbers that make up a sample."""
    return [*model.signature.fields, "valid", *(f"wanted{at}" for at in range(model.outputs))]


def record_parts(model: Network) -> int:
    """How many vec4s they fill."""
    return math.ceil(len(record_fields(model)) / 4)


def bucket_size(model: Network) -> int:
    """A large model would learn a small pool by heart."""
    if model.trainable:
        return 16384
    return 8192 if model.is_large else 4096


def least_pool(model: Network) -> int:
    """The samples that the pool must hold for training to go on through blank frames.

    With no fresh ones, a model learns a smaller pool by heart and gets worse everywhere else.
    """
    return 32 * model.size


def bucket_for(model: Network, t: float, step: int) -> int:
    """Where the samples go of a call that starts at `step`."""
    if model.signature.inputs or len(model.signature.parameters) > 1:
        # One number does not tell such frames apart, so each replaces a random earlier one.
        return int(hash32(step % 2**32)[0]) % BUCKETS
    # Buckets are centred on evenly spaced values that include both ends of the range.
    return round((t + 1) / 2 * (BUCKETS - 1))
