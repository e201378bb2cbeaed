"""What a checkpoint is, whatever kind of model it holds."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from ..conv.model import FilterModel
from ..mlp.model import Model, Tensor
from .directory import METADATA, WEIGHTS

UNKNOWN_DIGEST = "0" * 64


class Stored(ABC):
    model: Model | FilterModel
    weights: Floats  # FP16, in the model's flat layout
    color_space: str
    # The rest of weights.json. It describes the run, and drawing needs none of it.
    facts: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not np.isfinite(self.weights).all():
            raise LearnedShaderError(
                "Some weights are not finite in FP16. Train again with a lower learning rate, "
                "or scale the source's values down."
            )

    @property
    def data(self) -> bytes:
        data = bytearray(self.model.file_size)
        for _, values, offset in self.model.tensors(self.weights.astype("<f2")):
            data[offset : offset + values.nbytes] = values.tobytes()
        return bytes(data)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def size(self) -> checks.Size | None:
        """The size trained at, where the checkpoint records a usable one."""
        match self.facts.get("size"):
            case [int() | float() as width, int() | float() as height]:
                if all(0 < side <= checks.MAX_PIXELS and side % 1 == 0 for side in (width, height)):
                    return int(width), int(height)
        return None

    @property
    def holdout(self) -> bool:
        return self.facts.get("holdout") is not False

    @property
    def alpha(self) -> str:
        return "ignore" if self.facts.get("alpha") == "ignore" else "mask"

    def is_of_another_source(self, digest: str) -> bool:
        return self.facts.get("sourceShaderDigest", UNKNOWN_DIGEST) not in (UNKNOWN_DIGEST, digest)

    @abstractmethod
    def metadata(self) -> dict[str, Any]:
        """All of `weights.json`."""

    def files(self) -> dict[str, bytes]:
        text = json.dumps(self.metadata(), indent=2, allow_nan=False) + "\n"
        return {WEIGHTS: self.data, METADATA: text.encode()}


def tensor_table(tensors: Sequence[Tensor]) -> list[dict[str, Any]]:
    return [
        {"name": name, "shape": list(values.shape), "dtype": "float16", "offset": offset}
        for name, values, offset in tensors
    ]
