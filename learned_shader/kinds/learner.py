"""What the trainers of every kind of model share: the count of steps, the rate, and saving."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from types import EllipsisType
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import wgpu

from ..base import checks
from ..base.arrays import to_half
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.files import PathLike, as_path
from ..checkpoint.checkpoint import UNKNOWN_DIGEST, Checkpoint
from ..checkpoint.credit import credit_in, with_credit
from ..checkpoint.directory import RESUME, SavedFiles, write_files
from ..checkpoint.model import Model
from ..checkpoint.provenance import SourceFile, provenance_files
from ..checkpoint.reading import read_checkpoint
from ..checkpoint.resume import resume_file
from ..checkpoint.snapshot import Snapshot
from ..gpu.preparing import prepared
from ..gpu.resource import Resource
from ..gpu.textures import FLOAT_FORMATS
from ..hosts.original import ORIGINAL
from ..metrics.report import Metrics, Report
from ..metrics.scoring import NoValidPixelError
from ..optim.kernels import NO_LOSS
from ..optim.optimizer import Optimizer
from .drawing import check_color_format
from .run_options import RunOptions, read_resume


class Origin(NamedTuple):
    """What a checkpoint says of its source."""

    digest: str
    fixed_state: str
    credit: str | None
    original: Mapping[str, Any] | None = None


class _Kernels(Protocol):
    @property
    def state(self) -> Optimizer: ...

    @property
    def nbytes(self) -> int: ...

    def load(self, start: Snapshot) -> None: ...


class Learner(Resource, ABC):
    _options_type: ClassVar[type[RunOptions]]
    _formats: Sequence[str] = FLOAT_FORMATS  # of the frames that its kernels are compiled for

    @abstractmethod
    def _build(self, device: wgpu.GPUDevice, options: Any) -> None:
        """All of `__init__` that follows from the options. It calls `_begin`."""

    @abstractmethod
    def _draw_once(self, format: str) -> None:
        """So that drawing into that format has nothing left to compile."""

    @classmethod
    def prepare(
        cls, device: wgpu.GPUDevice, *, formats: Sequence[str] = ("rgba16float",), **options: Any
    ) -> Future[Self]:
        """Makes a trainer on another thread, and returns at once.

        `options` are the constructor's. `formats` are those of the textures that it will train on
        or draw into, so that their first use has nothing left to compile.
        """
        checks.instance("device", device, wgpu.GPUDevice)
        listed = checks.listed("formats", formats)
        if not listed:
            raise ArgumentError('formats must list at least one, such as ["rgba16float"].')
        for format in listed:
            check_color_format(format)

        def build(on: wgpu.GPUDevice) -> Any:
            trainer = cls.__new__(cls)
            trainer._formats = listed
            cls.__init__(trainer, on, **options)
            for format in listed:
                trainer._draw_once(format)
                trainer._kernels.state.progress()  # which waits for that
            return trainer

        return prepared(device, build)

    @classmethod
    def _restored(cls, device: wgpu.GPUDevice, options: RunOptions, snapshot: Snapshot) -> Self:
        checks.instance("device", device, wgpu.GPUDevice)
        trainer = cls.__new__(cls)
        trainer._build(device, options)
        trainer._restore(snapshot)
        return trainer

    @classmethod
    def _resumed(
        cls,
        device: wgpu.GPUDevice,
        directory: PathLike,
        kind: str,
        total_steps: int | EllipsisType | None,
    ) -> Self:
        """It also remembers what the checkpoint says of its source."""
        files = SavedFiles(directory, to_resume=True)
        checkpoint = read_checkpoint(files, kind)
        options, snapshot = read_resume(files, checkpoint, cls._options_type)
        if total_steps is not ...:
            options = replace(options, total_steps=total_steps)
        trainer = cls._restored(device, options, snapshot)
        trainer._source_digest = checkpoint.metadata.get("sourceShaderDigest") or UNKNOWN_DIGEST
        trainer._fixed_state = checkpoint.metadata.get("fixedState") or trainer._fixed_state
        trainer._sources, trainer._credit = checkpoint.sources, credit_in(checkpoint)
        trainer._original = checkpoint.metadata.get(ORIGINAL)
        return trainer

    def _begin(self, options: RunOptions, kernels: _Kernels) -> None:
        self._options, self._kernels = options, kernels
        self._steps = 0
        self._rate = options.peak_rate
        self._source_digest = UNKNOWN_DIGEST
        self._fixed_state = "not stated"
        self._credit: str | None = None
        self._original: Mapping[str, Any] | None = None
        self._sources: Sequence[SourceFile] = ()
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
        credit: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes a checkpoint that can be drawn and resumed: all of it, or nothing.

        `source_digest` is the SHA-256 of the source shader in hex, `fixed_state` says what was
        held constant, and `credit` names the source's author and licence; a resumed trainer
        remembers all three. The directory must be new or empty, or with `overwrite` hold a
        checkpoint.
        """
        self._check_open()
        path = as_path("directory", directory)
        checks.flag("overwrite", overwrite)
        digest = self._source_digest if source_digest is None else source_digest
        state = self._fixed_state if fixed_state is None else fixed_state
        own_credit = self._credit if credit is None else credit
        origin = Origin(digest, state, own_credit, self._original)
        files = checkpoint_files(self, origin) | provenance_files(self._sources, path)
        write_files(path, files, overwrite)

    def close(self) -> None:
        if not self._closed:
            del self._kernels
        super().close()

    def _restore(self, snapshot: Snapshot) -> None:
        self._kernels.load(snapshot)
        self._steps = snapshot.progress.steps
        self._measured = None

    def _settle(self) -> None:
        """At a run's end, makes what it draws the same as what it would save."""

    def _published(self) -> Checkpoint[Any]:
        self._check_open()
        weights = to_half(self._kernels.state.published_weights())
        metadata = {ORIGINAL: self._original} if self._original else {}
        checkpoint = Checkpoint(self._options.model, weights, metadata, self._sources)
        return with_credit(checkpoint, self._credit)


def checkpoint_files(
    trainer: Learner, origin: Origin, report: Report | None = None
) -> dict[str, bytes]:
    """What `save` writes, for commands that save more files along with it."""
    checkpoint, snapshot = described_checkpoint(trainer, origin, report)
    return {
        **checkpoint.files(),
        RESUME: resume_file(trainer._options.saved(), snapshot, checkpoint),
    }


def described_checkpoint(
    trainer: Learner, origin: Origin, report: Report | None = None
) -> tuple[Checkpoint[Model], Snapshot]:
    """The published weights with all that is known of them, and the state that they come from."""
    metadata = _source_metadata(origin.digest, origin.fixed_state)
    options, snapshot = trainer._options, trainer._kernels.state.snapshot()
    progress = snapshot.progress
    if progress.steps == 0:
        raise LearnedShaderError(
            "There is nothing to save: no training step has run. "
            "Call train() and submit its encoder first."
        )
    if not progress.saw_valid_sample:
        raise NoValidPixelError("There is nothing to save: what was sampled of the source")
    if (
        report is None
        and trainer._measured
        and trainer._measured[0] == progress.steps
        and not snapshot.is_trimmed
    ):
        report = Report.of([trainer._measured[1]])

    metadata |= {
        "steps": progress.steps,
        "seed": options.seed,
        "batchSize": options.batch_size,
        "training": options.describe(),
        "validation": report.describe() if report else "not measured",
        "size": list(progress.size),
    }
    metadata |= options.metadata() | ({ORIGINAL: origin.original} if origin.original else {})
    if report:
        metadata["metrics"] = report.as_json()
    checkpoint = Checkpoint(options.model, to_half(snapshot.average), metadata)
    return with_credit(checkpoint, origin.credit), snapshot


def _source_metadata(source_digest: object, fixed_state: object) -> dict[str, Any]:
    """The keys that say what was learned."""
    if not isinstance(source_digest, str) or not re.fullmatch("[0-9a-f]{64}", source_digest):
        raise ArgumentError(
            "source_digest must be 64 lower-case hex digits, as from "
            f"hashlib.sha256(shader_bytes).hexdigest(); not {source_digest!r}."
        )
    if not isinstance(fixed_state, str) or not fixed_state.strip():
        raise ArgumentError(f"fixed_state must say what was held constant, not {fixed_state!r}.")
    return {
        "sourceKind": "captured-module",
        "sourceShaderDigest": source_digest,
        "fixedState": fixed_state,
    }
