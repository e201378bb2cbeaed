"""A finished model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import wgpu

from ..base import checks
from ..base.files import PathLike
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.credit import with_credit
from ..checkpoint.reading import read_checkpoint
from ..codegen.names import DEFAULT_NAME
from ..kinds.drawing import Drawable
from ..options.kinds import NETWORK
from ..targets.writer import export
from .functions import baked_function
from .model import Network


class LearnedShader(Drawable):
    """Draws fixed weights, baked into its shader. Get one from `load` or `Trainer.freeze`."""

    def __init__(
        self, device: wgpu.GPUDevice, checkpoint: Checkpoint[Network], precision: str = "fp32"
    ) -> None:
        checks.instance("device", device, wgpu.GPUDevice)
        function, self._bindings = baked_function(device, checkpoint, precision)
        super().__init__(device, function)
        self._checkpoint, self._precision = checkpoint, precision

    @classmethod
    def load(
        cls, device: wgpu.GPUDevice, directory: PathLike, *, precision: str = "fp32"
    ) -> LearnedShader:
        """Opens the checkpoint in `directory`. To draw in "fp16", the device needs shader-f16."""
        return cls(device, read_checkpoint(directory, NETWORK), precision)

    def export(
        self,
        path: PathLike,
        *,
        format: str | None = None,
        name: str = DEFAULT_NAME,
        out_of_range: str | None = None,
        precision: str = "fp32",
        godot_version: int | None = None,
        force: bool = False,
        credit: str | None = None,
    ) -> None:
        """Writes a file that runs without this package, replacing `path` only once it is complete.
        In a shader language, any grids go beside it.

        `format` is "wgsl", "glsl", "hlsl", "shadertoy", "html", "web", "safetensors", "godot",
        "threejs", "unity" or "source", by default from the extension. `name` names the function
        and prefixes all else.
        `out_of_range` is "clamp", "wrap" or "mirror"; the default is to clamp, or to mirror in a
        format that plays by itself. `precision` is "fp32" or "fp16". `godot_version` is 3 or 4.
        `force` replaces files that no export wrote, though never what the model was learned from.
        `credit` names the author and licence, in place of the checkpoint's.
        """
        self._check_open()
        checkpoint = with_credit(self._checkpoint, credit)
        export(checkpoint, path, format, name, out_of_range, precision, godot_version, force)

    def close(self) -> None:
        self._bindings = []
        super().close()

    def _weight_bindings(self) -> Sequence[Any]:
        return self._bindings
