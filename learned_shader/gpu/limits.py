"""Refuses a model that a device has no room for."""

from __future__ import annotations

import wgpu

from ..base.errors import ArgumentError


def require(device: wgpu.GPUDevice, limit: str, needed: int, purpose: str) -> None:
    if needed > device.limits[limit]:
        raise ArgumentError(
            f"The model does not fit this device. For {purpose} it needs a {limit} of {needed:,}, "
            f"and the device's is {device.limits[limit]:,}. Use a smaller model, or request a "
            "device with a higher limit."
        )
