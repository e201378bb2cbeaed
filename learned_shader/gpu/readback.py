"""Reads several buffers and tables back as they are at one moment."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import wgpu

from ..base.arrays import Floats, rounded_up

_ROW_ALIGNMENT = 256  # bytes


def read_together(
    device: wgpu.GPUDevice, resources: Sequence[wgpu.GPUBuffer | wgpu.GPUTextureView]
) -> list[Floats]:
    """Each as flat float32. Waits for the work submitted so far.

    One submission copies them all, so no work that another thread submits can come between two.
    """
    encoder = device.create_command_encoder()
    copies = [_record_copy(device, encoder, resource) for resource in resources]
    device.queue.submit([encoder.finish()])
    results = []
    for buffer, rows, numbers in copies:
        buffer.map_sync("READ")
        padded = np.frombuffer(buffer.read_mapped(), np.float32).reshape(rows, -1)
        results.append(padded[:, :numbers].ravel())
        buffer.destroy()
    return results


def _record_copy(
    device: wgpu.GPUDevice,
    encoder: wgpu.GPUCommandEncoder,
    resource: wgpu.GPUBuffer | wgpu.GPUTextureView,
) -> tuple[wgpu.GPUBuffer, int, int]:
    """The copy, its rows, and how many numbers at the start of each are not padding."""
    if isinstance(resource, wgpu.GPUBuffer):
        copy = device.create_buffer(size=resource.size, usage="COPY_DST|MAP_READ")
        encoder.copy_buffer_to_buffer(resource, 0, copy, 0, resource.size)
        return copy, 1, resource.size // 4
    texture = resource.texture
    numbers = texture.width * texture.format.index("32float")
    stride = rounded_up(4 * numbers, _ROW_ALIGNMENT)
    copy = device.create_buffer(size=stride * texture.height, usage="COPY_DST|MAP_READ")
    layout = {"buffer": copy, "bytes_per_row": stride}
    encoder.copy_texture_to_buffer({"texture": texture}, layout, texture.size)
    return copy, texture.height, numbers
