"""The trainer that hosts put in their render loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import EllipsisType
from typing import Any

import wgpu

from .. import checks
from ..checkpoint.directory import RESUME, write_files
from ..checkpoint.format import UNKNOWN_DIGEST, Checkpoint, read_checkpoint, source_facts
from ..description import build_model, read_description
from ..errors import ArgumentError, LearnedShaderError
from ..files import PathLike, as_path
from ..gpu.host_frames import Inputs, Textures, source_views
from ..gpu.textures import check_encoder
from ..gpu.tuning import tuning_for
from ..inference.drawing import Drawable
from ..inference.metrics import Metrics, Report
from ..inference.networks import live_network
from ..inference.scoring import NoValidPixelError, Scorer
from ..inference.shader import LearnedShader
from ..model import Floats, Model, to_half
from ..parameter import Parameter, to_ts
from .kernels import Call, Kernels
from .options import Options
from .recipes import bucket_for
from .resume import read_resume, resume_file
from .state import Snapshot

_NO_JITTER = (0.0, 0.0)


class Trainer(Drawable):
    """Fits a small network to the frames that it is shown, inside the host's command encoder.

    `train`, `evaluate` and `draw` only record commands. `save`, `freeze`, `metrics`, `loss` and
    `timings` wait for the GPU, and see what has been submitted.
    """

    def __init__(
        self,
        device: wgpu.GPUDevice,
        *,
        model: str | PathLike | Mapping[str, Any] = "tiny",
        max_kib: int | None = None,
        recipe: str = "tuned",
        batch_size: int = 256,
        seed: int = 42,
        learning_rate: float | None = None,
        total_steps: int | None = None,
        parameter_range: Sequence[Any] | None = (-1, 1),
        color_space: str = "linear",
        holdout: bool = True,
        alpha: str = "mask",
        loss: str = "l2",
    ) -> None:
        checks.instance("device", device, wgpu.GPUDevice)
        options = Options(
            recipe=recipe,
            batch_size=batch_size,
            seed=seed,
            learning_rate=learning_rate,
            total_steps=total_steps,
            parameter_range=parameter_range,
            color_space=color_space,
            holdout=holdout,
            alpha=alpha,
            loss=loss,
        )
        ranges = options.ranges
        # The commands, and a checkpoint being resumed, have built theirs already.
        built = (
            model
            if isinstance(model, Model)
            else build_model(
                read_description(model), len(ranges), ranges[0].still, alpha == "learn", max_kib
            )
        )
        self._options = replace(options, model=built)
        self._model = self._options.trained_model
        tuning = tuning_for(device)
        network = live_network(self._model, tuning.in_textures)
        super().__init__(device, network, ranges, color_space)
        self._kernels = Kernels(device, self._options, tuning)
        self._steps = 0
        self._rate = self._options.peak_rate
        self._source_digest = UNKNOWN_DIGEST
        self._fixed_state = "not stated"
        self._scorer: Scorer | None = None
        self._measured: tuple[int, Metrics] | None = None

    @classmethod
    def resume(
        cls,
        device: wgpu.GPUDevice,
        directory: PathLike,
        *,
        total_steps: int | EllipsisType | None = ...,
    ) -> Trainer:
        """Continues a saved run exactly. Pass `total_steps` to change its length."""
        path = as_path("directory", directory)
        checkpoint = read_checkpoint(path)
        options, snapshot = read_resume(path, checkpoint)
        if total_steps is not ...:
            options = replace(options, total_steps=total_steps)
        trainer = restored_trainer(device, options, snapshot)
        trainer._source_digest = checkpoint.facts.get("sourceShaderDigest") or UNKNOWN_DIGEST
        trainer._fixed_state = checkpoint.facts.get("fixedState") or trainer._fixed_state
        return trainer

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
        """The mean loss of about the last ten batches; 0 before any."""
        self._check_open()
        return self._kernels.state.progress().loss

    def train(
        self,
        encoder: wgpu.GPUCommandEncoder,
        texture: Textures,
        parameter: Parameter,
        iterations: int = 8,
        *,
        inputs: Inputs = None,
        jitter: tuple[float, float] = _NO_JITTER,
    ) -> None:
        """Records `iterations` steps on `texture`, which shows the source at `parameter`.

        A model with over four outputs takes a list of textures. `inputs` is the G-buffer of one
        that has inputs. `jitter` is how far from the pixel centres the frame was sampled, in pixels
        to the right and down. That teaches the network where edges lie between the centres.
        """
        self._check_open()
        check_encoder(self._device, encoder)
        frame = self._kernels.frame(texture, inputs)
        ts = to_ts(self._ranges, parameter)
        steps = checks.integer("iterations", iterations, 1, checks.MAX_ITERATIONS)
        offset = jitter if jitter is _NO_JITTER else _checked_jitter(jitter)
        call = Call(ts, offset, self._rate, bucket_for(self._model, ts[0], self._steps))
        with self._timer.measure(encoder, "train_ms") as timestamp_writes:
            self._kernels.record(encoder, frame, call, steps, timestamp_writes)
        self._steps += steps

    def metrics(self, texture: Textures, parameter: Parameter, *, inputs: Inputs = None) -> Metrics:
        """Scores the published FP16 weights against `texture`."""
        self._check_open()
        frame = source_views(self._device, self._model, self._color_space, texture, inputs)
        ts = to_ts(self._ranges, parameter)
        self._scorer = self._scorer or Scorer(self._device, self._network, self._options.alpha)
        progress = self._kernels.state.progress()
        trained_size = progress.size if progress.steps else None
        metrics = self._scorer.score(
            frame, parameter, ts, self._options.holdout, trained_size, self._weight_bindings()
        )
        self._measured = (progress.steps, metrics)
        return metrics

    def reset(self) -> None:
        """Goes back to the seeded weights, and forgets the optimizer's state and every sample."""
        self._check_open()
        self._restore(Snapshot.starting_from(self._options.initial_parameters()))

    def freeze(self) -> LearnedShader:
        """The published weights as they are now, baked for fast drawing."""
        self._check_open()
        return LearnedShader(
            self._device, self._checkpoint(self._kernels.state.published_weights())
        )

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
            self._scorer = None
        super().close()

    def _weight_bindings(self) -> Sequence[Any]:
        state = self._kernels.state
        return [state.published.resource, *([state.grids.table.resource] if state.grids else [])]

    def _restore(self, snapshot: Snapshot) -> None:
        self._kernels.load(snapshot)
        self._steps = snapshot.progress.steps
        self._measured = None

    def _checkpoint(self, weights: Floats) -> Checkpoint:
        first, *later = self._ranges
        return Checkpoint(
            self._options.model, to_half(weights), first, self._color_space, {}, tuple(later)
        )


def _checked_jitter(jitter: object) -> tuple[float, float]:
    offset = checks.pair("jitter", jitter)
    if max(map(abs, offset)) > 0.5:
        raise ArgumentError(f"jitter must be within half a pixel, not {jitter!r}.")
    return offset


def restored_trainer(device: wgpu.GPUDevice, options: Options, snapshot: Snapshot) -> Trainer:
    trainer = Trainer(device, **vars(options))
    trainer._restore(snapshot)
    return trainer


def checkpoint_files(
    trainer: Trainer, source_digest: str, fixed_state: str, report: Report | None = None
) -> dict[str, bytes]:
    """What `Trainer.save` writes, for commands that save more files along with it."""
    checkpoint, snapshot = described_checkpoint(trainer, source_digest, fixed_state, report)
    return {**checkpoint.files(), RESUME: resume_file(trainer._options, snapshot, checkpoint)}


def described_checkpoint(
    trainer: Trainer, source_digest: str, fixed_state: str, report: Report | None = None
) -> tuple[Checkpoint, Snapshot]:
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
