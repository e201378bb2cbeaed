"""WGSL for `learned_shader_network(x, y, t)`, with live weights or with baked ones."""

from __future__ import annotations

from ..checkpoint.format import Checkpoint
from ..export.emitter import emit
from ..export.languages import WGSL
from ..gpu.encoding import shader_encoding
from ..gpu.templates import render
from ..model import Model


def live_network(model: Model, in_textures: bool) -> str:
    """Reads its weights from a table at group 0, binding 1."""
    encoding = shader_encoding(model)
    return render("live_network.wgsl", model=model, encoding=encoding, in_textures=in_textures)


def baked_network(checkpoint: Checkpoint) -> str:
    """The WGSL export, so that what the library draws is what users take away."""
    return emit(checkpoint, WGSL)
