"""Takes out of a first layer what is the same for every pixel of a frame: time, and any sliders."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from .model import Network


class Folding:
    """`weights` has zeros for those features, and `biases` makes up for that."""

    def __init__(self, model: Network, weights: Floats) -> None:
        self._signature, first = model.signature, model.layers[0]
        self.weights = weights.copy()
        self._biases = np.pad(first.bias(weights), (0, first.rows - first.outputs)).astype(float)
        self._parts = []
        for slot in model.slots:
            if any(steady := slot.encoding.steady(model.signature)):
                matrix = first.weight(self.weights)[:, slot.columns]
                own = np.pad(
                    matrix * np.array(steady, float), ((0, first.rows - first.outputs), (0, 0))
                )
                self._parts.append((slot.encoding, model.tensors_of(slot, weights), own))
                matrix[:, steady] = 0

    @property
    def features(self) -> int:
        """How many it takes out."""
        return sum(int(own.any(0).sum()) for *_, own in self._parts)

    def biases(self, ts: Sequence[float]) -> Floats:
        """Of the first layer, in whole vec4s."""
        signature = self._signature
        fields = np.array([[*[0.0] * len(signature.domain.place), *ts[: len(signature.call_axes)]]])
        terms = (
            own @ each.forward(signature, tensors, fields)[0] for each, tensors, own in self._parts
        )
        return np.asarray(sum(terms, self._biases))
