"""A trainer's settings, checked once against the table of options."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

from ..base import checks
from ..base.arrays import Floats
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.directory import SavedFiles
from ..checkpoint.model import Model
from ..checkpoint.resume import read_state
from ..checkpoint.snapshot import Snapshot
from ..metrics.display import Display
from ..optim.preconditioner import plain_bases
from ..optim.recipes import BUCKETS, Recipe, Schedule
from ..options.table import OPTIONS, Group, checked, rows
from ..sampling.source import Source
from ..sampling.sweep import Frame, nth_frame, nth_of_cycle, nth_played


class SearchRecord(NamedTuple):
    """How far a search for a model had come when it was stopped."""

    given: Mapping[str, Any]  # the options that it started with
    scores: Mapping[str, Display]  # by a digest of each trial's options

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> SearchRecord:
        scores = {}
        for key, row in dict(saved["scores"]).items():
            psnr, worst_frame, gain, detail, max_error, patch = map(float, row)
            scores[key] = Display(psnr, worst_frame, gain, detail, max_error, patch)
        return cls(checked(dict(saved["given"])), scores)

    def saved(self) -> dict[str, Any]:
        scores = {
            key: [each.psnr, each.worst_frame, each.gain, each.detail, each.max_error, each.patch]
            for key, each in self.scores.items()
        }
        return {"given": dict(self.given), "scores": scores}


@dataclass(frozen=True, kw_only=True)
class RunOptions(ABC):
    """Those of every kind. A subclass has a field for each of its kind's other training options."""

    in_tiles: ClassVar[bool] = False  # pixels are held out in tiles, and not one by one

    model: Model
    batch_size: int = OPTIONS["batch_size"].default
    seed: int = OPTIONS["seed"].default
    learning_rate: float | None = None
    total_steps: int | None = None
    holdout: bool = OPTIONS["holdout"].default
    alpha: str = OPTIONS["alpha"].default
    cycle: int | None = None  # intervals between the frames, if a run goes round the same ones
    played: int | None = None  # how many of those intervals are between frames as they are played
    search: SearchRecord | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for row in rows([Group.TRAINING], self.model.kind):
            value = getattr(self, row.name)
            if value is not None or row.default is not None:
                object.__setattr__(self, row.name, row.check(value))
        if self.total_steps is not None:
            steps = OPTIONS["steps"].type.check("total_steps", self.total_steps)
            object.__setattr__(self, "total_steps", steps)
        if self.cycle is not None:
            checks.integer("cycle", self.cycle, 1, checks.MAX_FRAMES)
        if self.played is not None:
            checks.integer("played", self.played, 1, (self.cycle or 0) - 1)

    @classmethod
    def from_saved(cls, model: Model, saved: Mapping[str, Any]) -> Self:
        """What `saved` repeats of the model or its signature is left out."""
        names = {each.name for each in fields(cls)} - {"model", "search"}
        search = SearchRecord.from_saved(saved["search"]) if "search" in saved else None
        return cls(model=model, search=search, **{k: v for k, v in saved.items() if k in names})

    @classmethod
    def of_checkpoint(cls, saved: Checkpoint[Any]) -> Self:
        """As far as `weights.json` tells them."""
        return cls(model=saved.model, holdout=saved.holdout, alpha=saved.alpha)

    def saved(self) -> dict[str, Any]:
        """For `resume.npz`. The model is in `weights.json`."""
        own = {key: value for key, value in vars(self).items() if key not in ("model", "search")}
        own = {k: v for k, v in own.items() if v is not None or k not in ("cycle", "played")}
        if self.search:
            own["search"] = self.search.saved()
        return own | {"color_space": self.model.signature.color_space}

    def metadata(self) -> dict[str, Any]:
        """For `weights.json`: what scoring needs to know of the run, where it is not the usual."""
        unusual = {"holdout": not self.holdout, "alpha": self.alpha == "ignore"}
        return {name: getattr(self, name) for name in unusual if unusual[name]}

    def value_of(self, name: str) -> Any:
        """What the run has for an option that is saved with it, as a user would give it."""
        value = self.saved().get(name)
        return tuple(value) if isinstance(value, list) else value

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or self.schedule.learning_rate

    @property
    def samples_per_step(self) -> int:
        return self.batch_size

    @property
    def sweep(self) -> str:
        """The recipe whose order of frames a run follows."""
        return "tuned"

    def frame(self, index: int) -> Frame:
        if self.cycle and self.played:
            return nth_played(self.played, self.cycle - self.played, index)
        return nth_of_cycle(self.cycle, index) if self.cycle else nth_frame(self.sweep, index)

    def lattice_pixels(self, size: checks.Size, source: Source) -> int:
        """How many of each frame's pixels a run needs, or 0 for all of them."""
        return 0

    def for_part(self, share: float) -> Self:
        """For a run that is shown only that share of the picture."""
        return self

    @property
    def bucket_shape(self) -> tuple[int, int]:
        """Of a full bucket of the replay pool, if there can be one."""
        return 0, 0

    @property
    @abstractmethod
    def schedule(self) -> Schedule: ...

    @abstractmethod
    def steps_per_frame(self, total_steps: int, size: checks.Size, source: Source) -> int: ...

    @abstractmethod
    def initial_parameters(self) -> Floats: ...

    @abstractmethod
    def describe(self) -> str: ...

    def _optimizer(self, recipe: Recipe) -> list[str]:
        adam = "preconditioned Adam" if recipe.preconditioned else "Adam"
        parts, schedule = [f"FP32 {adam} at rate {self.peak_rate:g}"], self.schedule
        if schedule.decay_steps:
            parts.append(f"linear decay over {schedule.decay_steps} steps")
        return parts + (["averaged weights"] if schedule.averaging else [])


def read_resume(
    files: SavedFiles, checkpoint: Checkpoint[Model], options: type[RunOptions]
) -> tuple[RunOptions, Snapshot]:
    model = checkpoint.model
    pool = (BUCKETS, *options(model=model).bucket_shape)
    return read_state(
        files, checkpoint, pool, plain_bases(model), partial(options.from_saved, model)
    )
