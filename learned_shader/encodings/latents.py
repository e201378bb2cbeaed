"""A material's latent textures. `wgsl/encodings/latents.wgsl` is the GPU's version."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..codegen.expressions import literal, vector
from ..codegen.program import Let, Sample, Statement
from ..signature.domains.surface import Surface
from ..signature.signature import Signature
from .encoding import Code, Keys, TrainableEncoding
from .grid import START
from .latent import FORMATS, Latent

# Between two turns of a value, this share of the finest latent's count of texels is sampled.
_SAMPLES_PER_TURN, _GAIN = 0.3, 0.8


class Pair(NamedTuple):
    """Two channels of a latent. Its features are the first one's taps, and then the second's."""

    latent: Latent
    tensor: str
    first_channel: int
    first_feature: int


@dataclass(frozen=True)
class Latents(TrainableEncoding):
    name = "latents"
    keys = ()
    capabilities = (name, *(n for each in FORMATS.values() for n in each.codec.capabilities))

    latents: tuple[Latent, ...]  # of one format, with the finest first

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> None:
        """Only a material has them, and its budget gives their shapes."""

    @classmethod
    def read(cls, entry: Keys, signature: Signature) -> Latents | None:
        latents = tuple(map(Latent.checked, entry.get("latents", ())))
        if bool(latents) != isinstance(signature.domain, Surface):
            raise ArgumentError("A material has latents, and no other model does.")
        if len({each.format for each in latents}) > 1 or (latents and entry["grids"]):
            raise ArgumentError("A material's latents have one format, and no grids beside them.")
        return cls(latents) if latents else None

    def entry(self, signature: Signature) -> dict[str, Any]:
        return {"latents": [each.entry() for each in self.latents]}

    @property
    def requires(self) -> Sequence[str]:
        return [self.name, *self.latents[0].codec.capabilities]

    @property
    def named(self) -> dict[str, Latent]:
        return {f"latent{at}": each for at, each in enumerate(self.latents)}

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: each.shape for name, each in self.named.items()}

    @property
    def codecs(self) -> dict[str, Codec]:
        return {name: each.codec for name, each in self.named.items()}

    @property
    def width(self) -> int:
        return sum(each.channels * each.taps for each in self.latents)

    @property
    def reads(self) -> int:
        return sum(each.taps for each in self.latents)

    def gpu_size(self, signature: Signature) -> int:
        return self.size // 2

    @property
    def pairs(self) -> list[Pair]:
        pairs: list[Pair] = []
        for name, latent in self.named.items():
            for channel in range(0, latent.channels, 2):
                pairs.append(Pair(latent, name, channel, sum(2 * p.latent.taps for p in pairs)))
        return pairs

    @property
    def parts(self) -> int:
        return len(self.pairs)

    def pace(self, batch_size: int) -> tuple[int, float]:
        finest = self.latents[0]
        samples = _SAMPLES_PER_TURN * math.prod(finest.size) * finest.channels / 2
        return max(1, round(samples / batch_size)), _GAIN

    @property
    def starts_flat(self) -> bool:
        return True

    def initialize(self, tensors: Sequence[Floats], random: np.random.Generator) -> None:
        for values in tensors:
            values[:] = (2 * random.random(values.shape, np.float32) - 1) * START

    def _taps(self, signature: Signature, fields: Floats) -> Iterator[tuple[int, slice, Any]]:
        """For each: its latent's number, its features, and its corners."""
        uv, first = fields[:, :2] / 2 + 0.5, 0
        level = (fields[:, 2] / 2 + 0.5) * signature.parameters[0].high
        for number, latent in enumerate(self.latents):
            end = first + latent.channels * latent.taps
            for tap, offset in enumerate(latent.offsets):
                columns = slice(first + tap, end, latent.taps)
                yield number, columns, latent.corners(uv + offset, level)
            first = end

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        """Some samplers round what they give to eight bits. So this does, and a model learns to
        bear it."""
        features, limit = np.zeros((len(fields), self.width)), self.latents[0].codec.limit
        for number, columns, corners in self._taps(signature, fields):
            texels = tensors[number].reshape(-1, self.latents[number].channels)
            features[:, columns] = sum(texels[at] * weight for at, weight in corners)
        return np.asarray((np.rint((features / limit + 1) * 127.5) / 127.5 - 1) * limit)

    def backward(
        self,
        signature: Signature,
        tensors: Sequence[Floats],
        fields: Floats,
        slopes: Floats,
        gradients: Sequence[Floats],
    ) -> None:
        for number, columns, corners in self._taps(signature, fields):
            texels = gradients[number].reshape(-1, self.latents[number].channels)
            for at, weight in corners:
                np.add.at(texels, at, slopes[:, columns] * weight)

    @property
    def features(self) -> list[str]:
        return [
            f"{name}_tap{tap}.{axis}"
            for name, latent in self.named.items()
            for axis in "xyzw"[: latent.channels]
            for tap in range(latent.taps)
        ]

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        surface = signature.domain
        assert isinstance(surface, Surface)
        statements: list[Statement] = [Let(2, "place", "vec2(x, y) * 0.5 + 0.5")]
        half = (surface.levels - 1) / 2
        for number, (name, latent) in enumerate(self.named.items(), first_texture):
            level = f"{literal(half)} * t + ({literal(half - latent.first_level)})"
            for tap, offset in enumerate(latent.offsets):
                place = f"place + {vector(list(map(literal, offset)))}" if any(offset) else "place"
                codes, bias = f"{name}_codes{tap}", round(latent.bias(surface.size), 4)
                statements.append(Sample(codes, number, place, level, bias))
                statements.append(Let(4, f"{name}_tap{tap}", latent.codec.decoded(codes)))
        mipmaps = [each.mipmaps(own) for each, own in zip(self.latents, tensors, strict=True)]
        return Code(statements, self.features, mipmaps=mipmaps)

    def resolves(self, size: checks.Size) -> bool:
        return self.latents[0].size >= size

    def describe(self) -> str:
        return f"{len(self.latents)} latent textures"

    def summary(self) -> dict[str, str]:
        return {"latents": ", ".join(each.describe() for each in self.latents)}
