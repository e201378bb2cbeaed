"""The trainer of filters, which hosts put in their render loop."""

from __future__ import annotations

from types import EllipsisType

import wgpu

from ..base import checks
from ..base.errors import ArgumentError
from ..base.files import PathLike
from ..checkpoint.snapshot import Snapshot
from ..gpu.offscreen import submit
from ..gpu.recording import Dispatch, WhileAlive
from ..gpu.storage import StorageArray
from ..gpu.textures import Texture, check_encoder, stand_in
from ..gpu.tuning import tuning_for
from ..kinds.learner import Learner
from ..metrics.report import Metrics
from ..options.kinds import FILTER
from .drawing import FilterDrawer, LearnedFilter
from .kernels import FilterKernels
from .model import PRESETS, FilterModel
from .options import FilterOptions


class FilterTrainer(Learner, FilterDrawer):
    """Fits a small convolutional network from one texture to another, in the host's encoder.

    `train` and `evaluate` only record commands. `save`, `freeze`, `metrics`, `loss` and `timings`
    wait for the GPU, and see what has been submitted.
    """

    _options_type = FilterOptions
    _options: FilterOptions
    _kernels: FilterKernels

    def __init__(
        self,
        device: wgpu.GPUDevice,
        *,
        scale: int = 1,
        model: str = "tiny",
        batch_size: int = FilterOptions.batch_size,
        seed: int = 42,
        learning_rate: float | None = None,
        total_steps: int | None = None,
        color_space: str = "linear",
        input_color_space: str | None = None,
        holdout: bool = True,
        alpha: str = "mask",
    ) -> None:
        checks.instance("device", device, wgpu.GPUDevice)
        given = color_space if input_color_space is None else input_color_space
        checks.choice("color_space", color_space, checks.COLOR_SPACES)
        checks.choice("input_color_space", given, checks.COLOR_SPACES)
        options = FilterOptions(
            model=preset_model(model, scale).between(given, color_space),
            batch_size=batch_size,
            seed=seed,
            learning_rate=learning_rate,
            total_steps=total_steps,
            holdout=holdout,
            alpha=alpha,
        )
        self._build(device, options)

    def _build(self, device: wgpu.GPUDevice, options: FilterOptions) -> None:
        super().__init__(device, options.model, None)
        self._begin(options, FilterKernels(device, options, tuning_for(device), self._formats))
        self._samplers: WhileAlive[tuple[Dispatch, int]] = WhileAlive()

    @classmethod
    def resume(
        cls,
        device: wgpu.GPUDevice,
        directory: PathLike,
        *,
        total_steps: int | EllipsisType | None = ...,
    ) -> FilterTrainer:
        """Continues a saved run exactly. Pass `total_steps` to change its length."""
        return FilterTrainer._resumed(device, directory, FILTER, total_steps)

    def train(
        self, encoder: wgpu.GPUCommandEncoder, input: Texture, target: Texture, iterations: int = 8
    ) -> None:
        """Records `iterations` steps, each on random patches of `input` and of `target`, which is
        `scale` times its size."""
        self._check_open()
        check_encoder(self._device, encoder)
        sampler = self._samplers.get((input, target), (), lambda: self._sampler(input, target))
        steps = checks.integer("iterations", iterations, 1, checks.MAX_ITERATIONS)
        with self._timer.measure(encoder, "train_ms") as timestamp_writes:
            numbers = range(self._steps, self._steps + steps)
            self._kernels.record(encoder, *sampler, self._rate, numbers, timestamp_writes)
        self._steps += steps

    def metrics(self, input: Texture, target: Texture) -> Metrics:
        """Scores what `evaluate` makes of `input`, and the input by itself, against `target`."""
        self._check_open()
        options, progress = self._options, self._kernels.state.progress()
        trained_size = progress.size if progress.steps else None
        metrics = self._score(input, target, options.alpha, options.holdout, trained_size)
        self._measured = (progress.steps, metrics)
        return metrics

    def freeze(self, *, precision: str = "fp32") -> LearnedFilter:
        """The published weights as they are now, baked for fast drawing."""
        return LearnedFilter(self._device, self._published(), precision)

    def _sampler(self, input: Texture, target: Texture) -> tuple[Dispatch, int]:
        given, encodes, wanted = self._checked_pair(input, target)
        check_room(self._model, given.size[:2])
        return self._kernels.sampler([given, *wanted.views]), wanted.encode_srgb | encodes << 1

    def _draw_once(self, format: str) -> None:
        given = stand_in(self._device, format)
        target = stand_in(self._device, format, "RENDER_ATTACHMENT", self.scale)
        submit(self._device, lambda encoder: self.evaluate(encoder, given, target))

    def _live_weights(self) -> StorageArray:
        return self._kernels.state.published

    def _restore(self, snapshot: Snapshot) -> None:
        super()._restore(snapshot)
        self._samplers = WhileAlive()


def preset_model(name: str, scale: int) -> FilterModel:
    preset = checks.choice("A filter's model", name, PRESETS)
    return FilterModel.preset(preset, checks.integer("scale", scale, 1, 2))


def check_room(model: FilterModel, size: checks.Size) -> None:
    side = 2 * model.reach + 1
    if min(size) < side:
        raise ArgumentError(
            f"The input is {size[0]}x{size[1]}. This filter sees {side}x{side} pixels at once, "
            "so it needs at least that to learn from."
        )
