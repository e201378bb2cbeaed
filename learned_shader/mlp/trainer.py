"""The trainer that hosts put in their render loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import EllipsisType
from typing import Any

import numpy as np
import wgpu

from ..base import checks
from ..base.errors import ArgumentError
from ..base.files import PathLike
from ..gpu.filling import record_fill
from ..gpu.offscreen import submit
from ..gpu.textures import check_encoder, stand_in
from ..gpu.tuning import tuning_for
from ..kinds.drawing import Drawable
from ..kinds.learner import Learner
from ..metrics.report import Metrics
from ..metrics.scoring import Scorer
from ..options.kinds import NETWORK
from ..options.table import checked
from ..sampling.host_frames import Inputs, Textures, source_views
from ..sampling.lattice import WHOLE, Lattice
from ..signature.signature import Parameter, Signature
from .budget import unsearched
from .description import build_model, read_description, within_cost
from .functions import live_function
from .kernels import Call, Kernels
from .options import Options
from .shader import LearnedShader

_NO_JITTER = (0.0, 0.0)


class Trainer(Learner, Drawable):
    """Fits a small network to the frames that it is shown, inside the host's command encoder.

    `train`, `evaluate` and `draw` only record commands. `save`, `freeze`, `metrics`, `loss` and
    `timings` wait for the GPU, and see what has been submitted.
    """

    _options_type = Options
    _options: Options
    _kernels: Kernels

    def __init__(
        self,
        device: wgpu.GPUDevice,
        *,
        model: str | PathLike | Mapping[str, Any] = "tiny",
        max_kib: int | None = None,
        max_gpu_kib: int | None = None,
        max_cost: int | None = None,
        loop: bool = False,
        tile: bool = False,
        recipe: str = "tuned",
        batch_size: int = 256,
        seed: int = 42,
        learning_rate: float | None = None,
        total_steps: int | None = None,
        parameter_range: Sequence[Any] | Mapping[str, Any] | None = (-1, 1),
        color_space: str = "linear",
        holdout: bool = True,
        alpha: str = "mask",
        loss: str = "l2",
    ) -> None:
        checks.instance("device", device, wgpu.GPUDevice)
        signature = replace(
            Signature.checked(parameter_range),
            alpha=alpha == "learn",
            color_space=checks.choice("color_space", color_space, checks.COLOR_SPACES),
        ).repeating(checks.flag("loop", loop), checks.flag("tile", tile))
        limits = checked({"max_kib": max_kib, "max_gpu_kib": max_gpu_kib, "max_cost": max_cost})
        description = unsearched(read_description(model), signature, limits)
        built = build_model(
            description, signature, limits.get("max_kib"), None, limits.get("max_gpu_kib")
        )
        options = Options(
            model=within_cost(built, limits.get("max_cost")),
            recipe=recipe,
            batch_size=batch_size,
            seed=seed,
            learning_rate=learning_rate,
            total_steps=total_steps,
            holdout=holdout,
            alpha=alpha,
            loss=loss,
        )
        self._build(device, options)

    def _build(self, device: wgpu.GPUDevice, options: Options) -> None:
        self._model, tuning = options.model.in_training, tuning_for(device)
        super().__init__(device, live_function(self._model, tuning))
        self._begin(options, Kernels(device, options, tuning, self._formats))
        self._scorer: Scorer | None = None

    @classmethod
    def resume(
        cls,
        device: wgpu.GPUDevice,
        directory: PathLike,
        *,
        total_steps: int | EllipsisType | None = ...,
    ) -> Trainer:
        """Continues a saved run exactly. Pass `total_steps` to change its length."""
        return Trainer._resumed(device, directory, NETWORK, total_steps)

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
        self._train(encoder, texture, parameter, iterations, inputs, jitter)

    def _train(
        self,
        encoder: wgpu.GPUCommandEncoder,
        texture: Textures,
        parameter: Parameter,
        iterations: int,
        inputs: Inputs,
        jitter: tuple[float, float],
        lattice: Lattice = WHOLE,
    ) -> None:
        self._check_open()
        check_encoder(self._device, encoder)
        frame = self._kernels.frame(texture, inputs)
        ts = self._signature.to_ts(parameter, None, True)
        steps = checks.integer("iterations", iterations, 1, checks.MAX_ITERATIONS)
        offset = jitter if jitter is _NO_JITTER else _checked_jitter(jitter)
        bucket = self._kernels.state.regions.bucket(ts, self._steps)
        call = Call(ts, offset, self._rate, bucket, lattice)
        with self._timer.measure(encoder, "train_ms") as timestamp_writes:
            numbers = range(self._steps, self._steps + steps)
            self._kernels.record(encoder, frame, call, numbers, timestamp_writes)
        self._steps += steps

    def metrics(self, texture: Textures, parameter: Parameter, *, inputs: Inputs = None) -> Metrics:
        """Scores the published FP16 weights against `texture`."""
        self._check_open()
        frame = source_views(self._device, self._signature, texture, inputs)
        self._scorer = self._scorer or Scorer(self._device, self._function, self._options.alpha)
        progress = self._kernels.state.progress()
        trained_size = progress.size if progress.steps else None
        metrics = self._scorer.score(
            frame, parameter, self._options.holdout, trained_size, self._weight_bindings()
        )
        self._measured = (progress.steps, metrics)
        return metrics

    def freeze(self, *, precision: str = "fp32") -> LearnedShader:
        """The published weights as they are now, baked for fast drawing."""
        return LearnedShader(self._device, self._published(), precision)

    def close(self) -> None:
        self._scorer = None
        super().close()

    def _draw_once(self, format: str) -> None:
        device, signature = self._device, self._signature
        inputs = {each.name: stand_in(device, "rgba16float") for each in signature.inputs}
        frames = [stand_in(device, format, "RENDER_ATTACHMENT") for _ in range(signature.targets)]
        pipeline = self._pipeline([format] * signature.targets)
        views = [[each.create_view() for each in some] for some in (frames, inputs.values())]
        group = self._group(pipeline, (0.0,) * 4 * signature.t_vectors, views[1])
        submit(
            device, lambda encoder: record_fill(device, encoder, pipeline, group, views[0], None)
        )

    def _settle(self) -> None:
        if self._model.is_compressed and (now := self._kernels.state.snapshot()).is_trimmed:
            layers = self._model.network_size
            weights = np.concatenate([now.weights[:layers], now.average[layers:]])
            self._restore(replace(now, weights=weights))

    def _weight_bindings(self) -> Sequence[Any]:
        state = self._kernels.state
        tables = [state.published, *([state.encodings.table] if state.encodings else [])]
        return [table.resource for table in tables]


def _checked_jitter(jitter: object) -> tuple[float, float]:
    offset = checks.pair("jitter", jitter)
    if max(map(abs, offset)) > 0.5:
        raise ArgumentError(f"jitter must be within half a pixel, not {jitter!r}.")
    return offset
