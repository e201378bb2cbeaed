"""A finished model."""

from __future__ import annotations

import wgpu

from ..checkpoint.format import Checkpoint, read_checkpoint
from ..files import PathLike
from .drawing import Drawable
from .networks import baked_network


class LearnedShader(Drawable):
    """Draws fixed weights, baked into its shader. Get one from `load` or `Trainer.freeze`."""

    def __init__(self, device: wgpu.GPUDevice, checkpoint: Checkpoint) -> None:
        network = baked_network(checkpoint.model, checkpoint.weights)
        super().__init__(device, network, checkpoint.parameter_range, checkpoint.color_space)
        self._checkpoint = checkpoint

    @classmethod
    def load(cls, device: wgpu.GPUDevice, directory: PathLike) -> LearnedShader:
        """Opens the checkpoint in `directory`."""
        return cls(device, read_checkpoint(directory))
