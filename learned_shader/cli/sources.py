"""Opens the SOURCE of a command."""

from __future__ import annotations

import wgpu

from ..core.source import Settings, Source
from ..sources import open_source
from .output import note


def open_and_warn(device: wgpu.GPUDevice, argument: str, settings: Settings) -> Source:
    source = open_source(device, argument, settings)
    for warning in source.warnings:
        note(f"Warning: {warning}")
    return source
