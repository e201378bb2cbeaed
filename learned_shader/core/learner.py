"""What the trainers of every kind of model share: the count of steps, the rate, and saving."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from types import EllipsisType
from typing import Protocol, TypeVar

import wgpu

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from ..base.files import PathLike, as_path
from ..conv.checkpoint import FilterCheckpoint
from ..gpu.resource import Resource
from ..mlp.options import RunOptions
from .checkpoint import UNKNOWN_DIGEST, Stored
from .directory import RESUME, write_files
from .metrics import Metrics, Report
from .optimizer import NO_LOSS, Optimizer, Snapshot
from .reading import Checkpoint, source_facts
from .resume import resume_file
from .scoring import NoValidPixelError


class _Kernels(Protocol):
    @property
    def state(self) -> Optimizer: ...

    @property
    def nbytes(self) -> int: ...

    def load(self, start: Snapshot) -> None: ...


class Learner(Resource, ABC):
    def _begin(self, options: RunOptions, kernels: _Kernels) -> None:
        self._options, self._kernels = options, kernels
        self._steps = 0
        self._rate = options.peak_rate
        self._source_digest = UNKNOWN_DIGEST
        self._fixed_state = "not stated"
        self._measured: tuple[int, Metrics] | None = None

    @property
    def steps(self) -> int:
        """The steps recorded so far, whether or not the GPU has run them."""
        return self._steps

    @property
    def learning_rate(self) -> float:
        """The rate that warm-up and decay scale. A new value applies to later calls of `train`."""
        return self._rate

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        self._check_open()
        self._options = replace(self._options, learning_rate=checks.learning_rate(value))
        self._rate = self._options.peak_rate

    @property
    def allocated_bytes(self) -> int:
        """The GPU memory that the trainer holds."""
        return 0 if self._closed else self._kernels.nbytes

    @property
    def loss(self) -> float:
        """The mean loss of the valid samples in about the last ten batches; 0 before any step.

        A frame with no valid pixel leaves it as it was. It is infinite if there have been only such
        frames, or if it is too large for float32.
        """
        self._check_open()
        loss = self._kernels.state.progress().loss
        return loss if loss < NO_LOSS else math.inf

    def reset(self) -> None:
        """Goes back to the seeded weights, and forgets the optimizer's state and every sample."""
        self._check_open()
        self._restore(Snapshot.starting_from(self._options.initial_parameters()))

    def save(
        self,
        directory: PathLike,
        *,
        source_digest: str | None = None,
        fixed_state: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes a checkpoint that can be drawn and resumed: all of it, or nothing.

        `source_digest` is the SHA-256 of the source shader in hex, and `fixed_state` says what was
        held constant; a resumed trainer remembers both. The directory must be new or empty, or with
        `overwrite` hold a checkpoint.
        """
        self._check_open()
        path = as_path("directory", directory)
        checks.flag("overwrite", overwrite)
        digest = self._source_digest if source_digest is None else source_digest
        state = self._fixed_state if fixed_state is None else fixed_state
        write_files(path, checkpoint_files(self, digest, state), overwrite)

    def close(self) -> None:
        if not self._closed:
            del self._kernels
        super().close()

    def _restore(self, snapshot: Snapshot) -> None:
        self._kernels.load(snapshot)
        self._steps = snapshot.progress.steps
        self._measured = None

    @abstractmethod
    def _checkpoint(self, weights: Floats) -> Checkpoint | FilterCheckpoint: ...


AnyLearner = TypeVar("AnyLearner", bound=Learner)


def restored_trainer(
    kind: Callable[..., AnyLearner], device: wgpu.GPUDevice, options: RunOptions, snapshot: Snapshot
) -> AnyLearner:
    trainer = kind(device, **vars(options))
    trainer._restore(snapshot)
    return trainer


def resumed_trainer(
    kind: Callable[..., AnyLearner],
    device: wgpu.GPUDevice,
    checkpoint: Stored,
    state: tuple[RunOptions, Snapshot],
    total_steps: int | EllipsisType | None,
) -> AnyLearner:
    """It also remembers what the checkpoint says of its source."""
    options, snapshot = state
    if total_steps is not ...:
        options = replace(options, total_steps=total_steps)
    trainer = restored_trainer(kind, device, options, snapshot)
    trainer._source_digest = checkpoint.facts.get("sourceShaderDigest") or UNKNOWN_DIGEST
    trainer._fixed_state = checkpoint.facts.get("fixedState") or trainer._fixed_state
    return trainer


def checkpoint_files(
    trainer: Learner, source_digest: str, fixed_state: str, report: Report | None = None
) -> dict[str, bytes]:
    """What `save` writes, for commands that save more files along with it."""
    checkpoint, snapshot = described_checkpoint(trainer, source_digest, fixed_state, report)
    return {**checkpoint.files(), RESUME: resume_file(trainer._options, snapshot, checkpoint)}


def described_checkpoint(
    trainer: Learner, source_digest: str, fixed_state: str, report: Report | None = None
) -> tuple[Checkpoint | FilterCheckpoint, Snapshot]:
    """The published weights with all that is known of them, and the state that they come from."""
    facts = source_facts(source_digest, fixed_state)
    options, snapshot = trainer._options, trainer._kernels.state.snapshot()
    progress = snapshot.progress
    if progress.steps == 0:
        raise LearnedShaderError(
            "There is nothing to save: no training step has run. "
            "Call train() and submit its encoder first."
        )
    if not progress.saw_valid_sample:
        raise NoValidPixelError("There is nothing to save: what was sampled of the source")
    if report is None and trainer._measured and trainer._measured[0] == progress.steps:
        report = Report.of([trainer._measured[1]])

    facts |= {
        "steps": progress.steps,
        "seed": options.seed,
        "batchSize": options.batch_size,
        "training": options.describe(),
        "validation": report.describe() if report else "not measured",
        "size": list(progress.size),
    }
    if not options.holdout:
        facts["holdout"] = False
    if options.alpha == "ignore":
        facts["alpha"] = options.alpha
    if report:
        facts["metrics"] = report.as_json()
    return replace(trainer._checkpoint(snapshot.average), facts=facts), snapshot
