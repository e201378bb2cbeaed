"""Stores a grid's codes in as few bits as their neighbours allow.

It is an rANS coder, whose odds for each context are counted from the codes so far. Several coders,
or *lanes*, take turns, so that NumPy can run them side by side. All of it is exact in integers.
`wgsl/checkpoint/compressed.js` reads the same stream.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...base.errors import LearnedShaderError
from .contexts import AGREEMENTS, CLASSES, CONTEXTS, Integers, Neighbourhood

WORD = 1 << 16  # the odds add up to this too
LEAST_STATE = 1 << 24  # each lane starts and ends here
STATE_BYTES = 5
PER_CODE = 64  # that a count grows by

_STATE_SHIFTS = 8 * np.arange(STATE_BYTES)


class _Odds:
    """A symbol is a code times its suggested sign, plus `limit`."""

    def __init__(self, limit: int) -> None:
        spreads = np.repeat(CLASSES, AGREEMENTS)[:, None] + 1
        self._counts = 1 + 256 * spreads**2 // (
            spreads**2 + 256 * np.arange(-limit, limit + 1) ** 2
        )
        self.symbols = 2 * limit + 1
        self._least = np.arange(CONTEXTS)[:, None] * WORD + np.arange(1, self.symbols + 1)

    def starts(self) -> Integers:
        """Of each symbol's share of a WORD. The contexts follow one another."""
        sums = self._counts.cumsum(1)
        return np.append(0, self._least + sums * (WORD - self.symbols) // sums[:, -1:])

    def count(self, cells: Integers) -> None:
        found = np.bincount(cells, minlength=self._counts.size)
        self._counts += PER_CODE * found.reshape(self._counts.shape)


def lanes_for(count: int) -> int:
    """More are quicker, but each wastes four bytes."""
    return math.isqrt(count) // 8 + 1


def encoded(codes: NDArray[np.int8], limit: int) -> bytes:
    lanes = lanes_for(codes.size)
    states, words = np.full(lanes, LEAST_STATE), []
    # The reader pops what this pushes, so the last code goes first.
    for starts, shares in reversed(list(_shares(codes, limit))):
        for at in reversed(range(0, len(starts), lanes)):
            share = shares[at : at + lanes].astype(np.int64)
            state = states[: len(share)]
            is_full = state >= share * LEAST_STATE
            words.append(state[is_full].astype("<u2"))
            high, low = np.divmod(np.where(is_full, state >> 16, state), share)
            state[:] = high * WORD + low + starts[at : at + lanes]
    head = (states[:, None] >> _STATE_SHIFTS).astype(np.uint8)
    return bytes(head) + bytes(np.concatenate(words[::-1]))


def decoded(data: bytes, shape: tuple[int, ...], limit: int) -> NDArray[np.int8]:
    lanes = lanes_for(math.prod(shape))
    head = lanes * STATE_BYTES
    if len(data) < head or (len(data) - head) % 2:
        raise LearnedShaderError("its length is not that of a stream")
    states = (np.frombuffer(data, np.uint8, head).reshape(lanes, -1) << _STATE_SHIFTS).sum(1)
    words = np.frombuffer(data[head:], "<u2")
    grid, odds = Neighbourhood(np.zeros(shape, np.int8)), _Odds(limit)
    for places in grid.fronts():
        (contexts, signs), starts = grid.contexts(places), odds.starts()
        shares, cells = np.diff(starts), np.empty(len(places), np.int64)
        for at in range(0, len(places), lanes):
            slot = contexts[at : at + lanes] * WORD
            state = states[: len(slot)]
            slot += state & (WORD - 1)
            cell = cells[at : at + lanes] = starts.searchsorted(slot, "right") - 1
            state[:] = shares[cell] * (state >> 16) + slot - starts[cell]
            (low,) = (state < LEAST_STATE).nonzero()
            if len(low) > len(words):
                raise LearnedShaderError("it ends too soon")
            state[low], words = state[low] * WORD + words[: len(low)], words[len(low) :]
        grid.flat[places] = (cells % odds.symbols - limit) * signs
        odds.count(cells)
    if len(words) or (states != LEAST_STATE).any():
        raise LearnedShaderError("it does not end where its grid does")
    return grid.codes


def most_bytes(codes: NDArray[np.int8], limit: int) -> int:
    """That `encoded` will give. It is close, and takes half the time."""
    bits = sum(np.log2(WORD / shares).sum() for _, shares in _shares(codes, limit))
    return _with_lanes(bits, codes.size)


def blank_bytes(count: int, limit: int) -> int:
    """The most that so many zeros take."""
    floor = -count * math.log2(1 - (2 * limit + 1) / WORD)
    return _with_lanes(floor + 4 * math.sqrt(limit) * math.log2(count + 1) + 32, count)


def _with_lanes(bits: float, count: int) -> int:
    # Rounding in the state costs a few millionths of a bit for each code.
    return math.ceil(bits / 8 + count / 2**18) + STATE_BYTES * lanes_for(count) + 2


def _shares(
    codes: NDArray[np.int8], limit: int
) -> Iterator[tuple[NDArray[np.uint16], NDArray[np.uint16]]]:
    """For each front: where its codes' shares start, and their sizes."""
    grid, odds = Neighbourhood(codes), _Odds(limit)
    for places in grid.fronts():
        (contexts, signs), starts = grid.contexts(places), odds.starts()
        cells = contexts * odds.symbols + limit + grid.flat[places] * signs
        yield starts.astype(np.uint16)[cells], np.diff(starts).astype(np.uint16)[cells]
        odds.count(cells)
