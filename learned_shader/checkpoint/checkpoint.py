"""What a checkpoint is, whatever kind of model it holds."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError
from ..options.value_types import Interval
from ..signature.signature import Signature
from .codecs.half import FP16
from .directory import METADATA, WEIGHTS
from .formats import ModelFormat, format_of
from .model import Model, Tensor
from .provenance import SourceFile
from .weights_file import packed

UNKNOWN_DIGEST = "0" * 64
RANGE_KEY = "trainedRange"

AnyModel = TypeVar("AnyModel", bound=Model, covariant=True)


@dataclass(frozen=True)
class Checkpoint(Generic[AnyModel]):
    model: AnyModel
    weights: Floats  # FP16, in the model's flat layout
    # The rest of weights.json. It describes the run, and drawing needs none of it.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # No command may replace these, nor the files in the directory that it was read from.
    sources: Sequence[SourceFile] = ()
    directory: Path | None = None

    def __post_init__(self) -> None:
        if not np.isfinite(self.weights).all():
            raise LearnedShaderError(
                "Some weights are not finite in FP16. Train again with a lower learning rate, "
                "or scale the source's values down."
            )

    @property
    def format(self) -> ModelFormat:
        return format_of(self.model.kind)

    @property
    def signature(self) -> Signature:
        return self.model.signature

    @cached_property
    def data(self) -> bytes:
        return packed(self.model, self.weights)

    @property
    def gpu_bytes(self) -> int:
        """Of the textures that drawing reads. A material's layers count too."""
        return self._gpu_sizes[0]

    @property
    def fallback_bytes(self) -> int:
        """The same on a device that lacks their formats."""
        return self._gpu_sizes[1]

    @cached_property
    def _gpu_sizes(self) -> tuple[int, int]:
        program = self.format.program(self, "f", "clamp")
        rest = sum(each.texels.nbytes for each in program.textures)
        if program.mipmaps:
            tensors = self.model.tensors(self.weights)
            rest += sum(2 * each.values.size for each in tensors if each.codec == FP16)
        own = sum(each.nbytes for each in program.mipmaps)
        return rest + own, rest + sum(each.fallback_bytes for each in program.mipmaps)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def size(self) -> checks.Size | None:
        """The size trained at, where the checkpoint records a usable one."""
        match self.metadata.get("size"):
            case [int() | float() as width, int() | float() as height]:
                if all(0 < side <= checks.MAX_PIXELS and side % 1 == 0 for side in (width, height)):
                    return int(width), int(height)
        return None

    @property
    def trained_range(self) -> tuple[float, float] | None:
        """Of a model with no parameter: the source's values, if `--range` chose them."""
        try:
            return Interval().check(RANGE_KEY, self.metadata.get(RANGE_KEY))
        except ArgumentError:
            return None

    @property
    def holdout(self) -> bool:
        return self.metadata.get("holdout") is not False

    @property
    def alpha(self) -> str:
        if self.signature.alpha:
            return "learn"
        return "ignore" if self.metadata.get("alpha") == "ignore" else "mask"

    def is_of_another_source(self, digest: str) -> bool:
        return self.metadata.get("sourceShaderDigest", UNKNOWN_DIGEST) not in (
            UNKNOWN_DIGEST,
            digest,
        )

    def as_json(self) -> dict[str, Any]:
        """All of `weights.json`."""
        layout, ranges = self.format.layout(self.model), self.format.ranges(self.model)
        return {**layout, "sha256": self.sha256, **ranges, **self.metadata}

    def files(self) -> dict[str, bytes]:
        text = json.dumps(self.as_json(), indent=2, allow_nan=False) + "\n"
        return {WEIGHTS: self.data, METADATA: text.encode()}


def tensor_table(tensors: Sequence[Tensor]) -> list[dict[str, Any]]:
    return [
        {"name": name, "shape": list(values.shape), "dtype": codec.dtype, "offset": offset}
        for name, values, offset, codec in tensors
    ]


def color_space_in(document: Mapping[str, Any], key: str, default: str = "linear") -> str:
    return checks.choice(key, document.get(key, default), checks.COLOR_SPACES)
