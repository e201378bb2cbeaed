"""The models that `auto` may choose among, within a budget of bytes and multiply-adds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ..base import checks
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.compressed import COMPRESSED
from ..checkpoint.codecs.fixed_rate import UINT4, UINT8
from ..checkpoint.codecs.half import FP16
from ..encodings.encoding import Preview
from ..encodings.pyramids import codec_for
from ..options.table import Given
from ..signature.domains.choosing import domain_for
from ..signature.measures import directions
from ..signature.signature import Signature
from .description import AUTO, DEFAULT_KIB, build_model
from .model import TINY, Network

Description = Mapping[str, Any]
Candidate = tuple[Description, Network]

FIXED_RATES = (UINT4, UINT8, FP16)  # from coarse to fine
USUAL_KEYFRAMES = 16
_HIDDEN = ([64, 64], [48, 32], [32, 32], [32, 24], [32, 16], [16, 16], [16])
_NARROW = {"hidden": [24]}  # Compressed grids hold so much that this is usually enough.
_LAYERS_SHARE = 1 / 8  # the most of the bytes that layers take, unless they are the smallest


@dataclass(frozen=True)
class Budget:
    """The candidates for one signature. `shared` has the keys that the user gave beside `auto`."""

    shared: Description
    signature: Signature
    max_kib: int
    max_cost: int
    max_gpu_kib: int | None = None
    codec: Codec = COMPRESSED  # of compressed grids' fine levels
    counts_reads: bool = False  # whether texture reads take their share of `max_cost`

    @classmethod
    def of(cls, description: Description, signature: Signature, limits: Given) -> Budget:
        shared = {key: value for key, value in description.items() if key != "preset"}
        checks.keys(f"The model {AUTO}", shared, ("domain", "transform", "inputs", "outputs"))
        # Sliders, a sky and alpha each add to the usual network's cost, and it must still fit.
        usual = build_model({**shared, "preset": plain_presets(signature)[0]}, signature).cost
        usual = usual if signature.adjustable else max(usual, TINY.cost)
        usual = TINY.cost if "inputs" in shared else usual
        max_kib, max_cost = limits.get("max_kib", DEFAULT_KIB), limits.get("max_cost", usual)
        gpu_kib, is_given = limits.get("max_gpu_kib"), "max_cost" in limits
        return cls(shared, signature, max_kib, max_cost, gpu_kib, counts_reads=is_given)

    def cut_to(self, max_kib: int) -> Budget:
        """Its textures shrink too, but to no less than is usual for those bytes."""
        if gpu := self.max_gpu_kib:
            gpu = min(gpu, max(gpu * max_kib // self.max_kib, checks.GPU_PER_FILE * max_kib))
        return replace(self, max_kib=max_kib, max_gpu_kib=gpu)

    def suiting(self, preview: Preview) -> Budget:
        return replace(self, codec=codec_for(preview))

    def build(self, description: Description, preview: Preview | None = None) -> Network:
        return build_model(description, self.signature, self.max_kib, preview, self.max_gpu_kib)

    def fitting(self, keys: Description) -> Description | None:
        """As far as can be told without a preview."""
        found = self.fitted(keys)
        return found[0] if found else None

    def fitted(self, keys: Description, preview: Preview | None = None) -> Candidate | None:
        """With the widest layers that fit, unless `keys` has its own or is just a preset's name."""
        has_layers = "hidden" in keys or keys.keys() == {"preset"}
        for hidden in [None] if has_layers else _HIDDEN:
            description = {**self.shared, **keys, **({"hidden": hidden} if hidden else {})}
            is_last = hidden in (None, _HIDDEN[-1])
            with suppress(ArgumentError):
                # A preview takes time to study, and can only add to the features.
                if self._holds(model := self.build(description), is_last):
                    model = self.build(description, preview) if preview else model
                    if self._holds(model, is_last):
                        return description, model
        return None

    def _holds(self, model: Network, any_layers: bool) -> bool:
        is_modest = 2 * model.network_size <= _LAYERS_SHARE * 1024 * self.max_kib
        # The narrowest layers are always allowed, or a low limit would rule out all grids.
        has_choice = self.counts_reads and list(model.hidden) != _HIDDEN[-1]
        cost = model.drawing_cost if has_choice else model.cost
        fits = cost <= self.max_cost and model.encoding_size <= checks.MOST_TRAINED_VALUES
        return fits and (is_modest or any_layers)

    def plain(self) -> list[Description]:
        """The networks without grids that fit: the usual one, and any that is larger."""
        fitting = (self.fitting({"preset": name}) for name in plain_presets(self.signature))
        found = [each for each in fitting if each]
        return self.of_angles() + found[:1] + [e for e in found[1:] if e["preset"] == "wide"]

    def of_angles(self) -> list[Description]:
        """For a function of two directions, such as a sky with a light. The usual one is first."""
        if not self.has_two_directions:
            return []
        turning, *rest = angle_models(self.build({"preset": "tiny"}).signature)
        first = self.fitting(turning) or self.fitting({"angles": True, "hidden": [16, 16]})
        return list(filter(None, [first, *map(self.fitting, rest)]))

    @property
    def has_two_directions(self) -> bool:
        signature = replace(self.signature, domain=domain_for(self.shared, self.signature.domain))
        return len(directions(signature)) > 1

    def with_grids(self) -> Description | None:
        """The keys of the likeliest model with grids that fits."""
        return next(filter(self.fitting, chain(self._compressed(), self._fixed_rate())), None)

    def first(self) -> Description:
        """The likeliest, before any frame has been seen.

        Compressed grids need the picture's size, so as to have no more texels than it has pixels.
        """
        for keys in self._likeliest():
            if description := self.fitting(keys):
                return description
        # This raises if the user's own keys are at fault.
        smallest = [
            build_model({**self.shared, **keys, "hidden": _HIDDEN[-1]}, self.signature, DEFAULT_KIB)
            for keys in self._likeliest()
        ]
        cost = min(model.cost for model in smallest)
        if self.max_cost < cost:
            raise ArgumentError(
                f"No model fits in {self.max_cost:,} multiply-adds a pixel. The smallest "
                f"--max-cost (max_cost in Python) that works is {cost:,}."
            )
        larger = (replace(self, max_kib=kib) for kib in range(self.max_kib + 1, DEFAULT_KIB + 1))
        least = next(each for each in larger if any(map(each.fitting, self._likeliest())))
        raise ArgumentError(
            f"No model fits in {self.max_kib:,} KiB. The smallest --max-kib (max_kib in Python) "
            f"that works is {least.max_kib:,}."
        )

    def _likeliest(self) -> Iterator[Description]:
        return chain(self._fixed_rate(), [{"preset": "tiny"}])

    def _compressed(self) -> Iterator[Description]:
        still = self.signature.still
        keys = grid(self.codec) if still else motion(USUAL_KEYFRAMES, self.codec)
        # Only the layers know of sliders.
        if not self.signature.adjustable:
            yield {**keys, **_NARROW}
        yield keys

    def _fixed_rate(self) -> Iterator[Description]:
        for codec in FIXED_RATES:
            if not self.signature.still:
                yield motion(9, codec)
            yield grid(codec)


def angle_models(signature: Signature) -> list[Description]:
    """One for what looks the same however both directions turn about y, and one for the rest."""
    has_sliders = len(signature.coordinates) - signature.still > 6
    grids = {"over": "angles", "grids": [{"size": [32, 12, 24], "channels": 4}]}
    return [
        {"angles": True, "hidden": [24, 16] if has_sliders else [8], **grids},
        {"angles": True, "hidden": [24, 24, 16], "bands": [2, 1]},
    ]


def plain_presets(signature: Signature) -> list[str]:
    """From small to large, with the usual one first."""
    return ["deep", "tiny", "wide"] if signature.adjustable else ["tiny", "wide"]


def motion(keyframes: int, codec: Codec) -> Description:
    return {"preset": "motion", "keyframes": keyframes, **codec.keys}


def grid(codec: Codec) -> Description:
    return {"preset": "grid", **codec.keys}


def is_auto(description: Description) -> bool:
    return bool(description.get("preset") == AUTO)


def unsearched(description: Description, signature: Signature, limits: Given) -> Description:
    """For a caller that has no frames: `auto` is then the likeliest model."""
    return (
        Budget.of(description, signature, limits).first() if is_auto(description) else description
    )
