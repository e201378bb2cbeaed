"""The render loop for a filter, which uses the public `FilterTrainer` like any other host."""

from __future__ import annotations

import wgpu

from ..base.errors import LearnedShaderError
from ..conv.frames import Resampler
from ..conv.options import FilterOptions
from ..conv.pairs import InputFrame, Pair
from ..conv.trainer import FilterTrainer
from ..core.metrics import Metrics
from ..core.sweep import shared_steps
from ..gpu.textures import create_frame, read_texture
from ..gpu.timing import PassTimer
from .figures import comparison_png
from .loop import Loop, SourceError


class FilterLoop(Loop):
    trainer: FilterTrainer

    def __init__(
        self,
        pair: Pair,
        trainer: FilterTrainer,
        options: FilterOptions,
        timer: PassTimer | None = None,
    ) -> None:
        size, span = pair.default_size, pair.default_range
        super().__init__(pair.device, pair, size, trainer, options, span, "tuned", timer)
        self._input = InputFrame.of(pair, options.alpha)

    def train(self, encoder: wgpu.GPUCommandEncoder, index: int, steps: int) -> None:
        target, parameter, _ = self.render(encoder, index)
        try:
            given = self._input.at(encoder, parameter, target)
        except LearnedShaderError as error:
            raise SourceError(str(error)) from error
        self.trainer.train(encoder, given, target, steps)

    def steps_per_frame(self, total_steps: int) -> int:
        return shared_steps(total_steps, self.options.samples_per_step)

    def metrics(self, texture: wgpu.GPUTexture, parameter: float) -> Metrics:
        given = self._input.now(self.device, parameter, texture)
        return self.trainer.metrics(given, texture)._at(parameter)

    def comparison(self, parameter: float) -> bytes:
        device, trainer = self.device, self.trainer
        frames = plain, target, learned = [create_frame(device, self.size) for _ in range(3)]
        encoder = device.create_command_encoder()
        self.source.render(encoder, target, parameter)
        given = self._input.at(encoder, parameter, target)
        Resampler(device).record(encoder, given, plain)
        trainer.evaluate(encoder, given, learned)
        device.queue.submit([encoder.finish()])
        given_pixels, wanted, result = (read_texture(device, frame) for frame in frames)
        caption = "input" if trainer.scale == 1 else "input, bicubic"
        extra = caption, given_pixels, trainer.input_color_space
        return comparison_png(wanted, result, trainer.color_space, extra)
