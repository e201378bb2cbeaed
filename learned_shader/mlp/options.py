"""A coordinate network's training options."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..base import checks
from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..encodings.encoding import SLOPE_LIMIT
from ..encodings.sweeps import Sweep, sweeps_of
from ..kinds.run_options import RunOptions
from ..optim.losses import LOSSES, Loss
from ..optim.recipes import RECIPES, Recipe, Schedule
from ..options.table import OPTIONS
from ..sampling.source import Source
from ..sampling.sweep import SAMPLES_PER_FRAME, shared_steps
from ..signature.axis import listed_ranges
from ..signature.measures import directions
from .model import TINY, Network
from .replay import bucket_size, record_fields

_PEAK_RATES = {"relu": 0.03, "sine": 0.01}
_CLASSIC_STEPS = 8  # on each frame
_KEPT_PIXELS = 2**26  # in all the frames that a run goes round. Any cache has room for these.
_FEWEST_FRAMES = 2048
_CANDIDATES = 4
_PIXELS_PER_SAMPLE = 256  # at most, so that showing a frame costs less than learning from it
# The keys of `weights.json` that say how a model was trained.
_SAID = {"maxKib": "max_kib", "searched": "searched", "loss": "loss", "steps": "total_steps"}


@dataclass(frozen=True, kw_only=True)
class Options(RunOptions):
    model: Network = TINY
    recipe: str = OPTIONS["recipe"].default
    loss: str = OPTIONS["loss"].default
    fade: float | None = None  # that a command was given, to close the source's loop
    frames: int | None = None  # that a run renders, where the source has uniforms
    # That it had to fit in. It is kept so that no advice is to do what has been done.
    max_kib: int | None = field(default=None, compare=False, repr=False)
    searched: bool = False  # whether it was chosen among others

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frames is not None:
            checks.integer("frames", self.frames, 1, checks.MAX_FRAMES)
        if self.max_kib is not None:
            OPTIONS["max_kib"].check(self.max_kib)
        checks.flag("searched", self.searched)

    def saved(self) -> dict[str, Any]:
        saved = super().saved() | {
            "parameter_range": listed_ranges(self.model.signature.parameters)
        }
        unusual = ("fade", "frames", "max_kib", "searched")
        return {key: value for key, value in saved.items() if value or key not in unusual}

    def metadata(self) -> dict[str, Any]:
        own: dict[str, Any] = {"fade": self.fade, "maxKib": self.max_kib, "searched": self.searched}
        own |= {"loss": self.loss != OPTIONS["loss"].default and self.loss}
        return super().metadata() | {key: value for key, value in own.items() if value}

    @classmethod
    def of_checkpoint(cls, saved: Checkpoint[Any]) -> Self:
        options, said = super().of_checkpoint(saved), saved.metadata
        for key, name in _SAID.items():
            # They only describe the run, so one that makes no sense is passed over.
            with suppress(ArgumentError, KeyError):
                options = replace(options, **{name: said[key]})
        return options

    @property
    def method(self) -> Recipe:
        """The recipe, as far as the domain allows."""
        recipe = RECIPES[self.recipe]
        return replace(recipe, replay=recipe.replay and self.model.signature.domain.replays)

    @property
    def kernel_loss(self) -> Loss:
        signature = self.model.signature
        puts_out_light = signature.is_light and self.model.transform == "linear"
        return LOSSES[self.loss].for_outputs(puts_out_light).clamped(*signature.domain.saturates)

    @property
    def candidates(self) -> int:
        """The pixels that are looked at for each sample; `wgsl/mlp/picking.wgsl` says why.

        Their neighbours are looked at too, and no held-out or invalid pixel may have such a say.
        One texture must be enough to tell which those are.
        """
        signature = self.model.signature
        is_plain = signature.targets == 1 and not signature.inputs and not self.holdout
        is_lit_sky = signature.domain.looks_around and len(directions(signature)) > 1
        is_picky = (self.model.is_compressed or is_lit_sky) and self.recipe == "tuned" and is_plain
        return _CANDIDATES if is_picky else 1

    @property
    def sweep(self) -> str:
        return self.recipe

    @property
    def bucket_shape(self) -> tuple[int, int]:
        return bucket_size(self.model), len(record_fields(self.model))

    @property
    def schedule(self) -> Schedule:
        return RECIPES[self.recipe].schedule(_PEAK_RATES[self.model.activation], self.total_steps)

    @property
    def sweeps(self) -> list[Sweep]:
        return sweeps_of(self.model.trainable.items(), self.batch_size, self.total_steps)

    @property
    def gradient_unit(self) -> float:
        """Of the encodings' integer sums. A whole batch of the steepest slopes just fits in one."""
        return SLOPE_LIMIT / (0.99 * 2**31 * self.model.outputs)

    def steps_per_frame(self, total_steps: int, size: Size, source: Source) -> int:
        """The source often costs more than training does, so `tuned` renders few frames."""
        if self.model.signature.domain.is_scattered:
            return max(1, size[0] * size[1] // self.batch_size)
        if self.frames:
            return max(1, total_steps // self.frames)
        if self.recipe == "classic":
            return _CLASSIC_STEPS
        per_frame = SAMPLES_PER_FRAME
        if self.model.is_compressed and (self._keeps_frames(size, source) or source.sparse):
            # Frames cost little, so each fills its bucket once, and no sample is used twice.
            # A short run takes less from each, so as to see them all several times.
            most = min(bucket_size(self.model), total_steps * self.batch_size // _FEWEST_FRAMES)
            per_frame = max(most, math.prod(size) // _PIXELS_PER_SAMPLE, 1)
        elif self.model.is_large:
            # A larger model gains a decibel from fresher frames. Small ones are cheap to render.
            per_frame = max(SAMPLES_PER_FRAME // 16, size[0] * size[1] // 4)
        return shared_steps(total_steps, self.batch_size, per_frame)

    def lattice_pixels(self, size: Size, source: Source) -> int:
        is_sparse = self.model.is_compressed and source.sparse and not source.uniforms
        if is_sparse and not self._keeps_frames(size, source):
            return 3 * bucket_size(self.model) // 2
        return 0

    def _keeps_frames(self, size: Size, source: Source) -> bool:
        return source.stored or (self.cycle or math.inf) * math.prod(size) <= _KEPT_PIXELS

    def for_part(self, share: float) -> Self:
        model = self.model
        if not model.is_compressed:
            return self
        spare = model.file_size - model.least_file_size
        return replace(
            self, model=replace(model, max_bytes=model.file_size - int((1 - share) * spare))
        )

    def initial_parameters(self) -> Floats:
        model = self.model.in_training
        parameters = model.initial_parameters(self.seed)
        # A network of sines starts with a quiet last layer already.
        if model.activation == "relu" and model.hidden:
            model.layers[-1].weight(parameters)[:] *= RECIPES[self.recipe].output_gain
        return parameters

    def describe(self) -> str:
        parts = [f"recipe {self.recipe}", *self._optimizer(RECIPES[self.recipe])]
        if self.loss != "l2":
            parts.append(f"{self.loss} loss")
        if self.model.signature.domain.is_scattered:
            return ", ".join([*parts, "fresh points"])
        parts.append("one pixel in 8 held out" if self.holdout else "no pixels held out")
        return ", ".join(parts)
