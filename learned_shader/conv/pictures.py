"""Applies a filter to a picture of any size, a tile at a time."""

from __future__ import annotations

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..gpu.textures import blank_frame, read_texture, record_upload
from .drawing import FilterDrawer

_TILE = 1024  # with its margin and at twice the size, within any device's limits


def filtered(device: wgpu.GPUDevice, drawer: FilterDrawer, pixels: Floats) -> Floats:
    """Tiles overlap by all that the filter sees, so they leave no seams."""
    scale, reach = drawer.scale, drawer._model.reach
    height, width = pixels.shape[:2]
    result = np.empty((scale * height, scale * width, 4), np.float32)
    for top in range(0, height, _TILE):
        for left in range(0, width, _TILE):
            above, before = min(top, reach), min(left, reach)
            tile = pixels[top - above : top + _TILE + reach, left - before : left + _TILE + reach]
            given = blank_frame(device, (tile.shape[1], tile.shape[0]))
            output = blank_frame(device, (scale * given.width, scale * given.height))
            encoder = device.create_command_encoder()
            record_upload(device, encoder, given, tile)
            drawer.evaluate(encoder, given, output)
            device.queue.submit([encoder.finish()])
            own = read_texture(device, output)[scale * above :, scale * before :]
            side = scale * _TILE
            result[scale * top :, scale * left :][:side, :side] = own[:side, :side]
    return result


def filtered_by_field(device: wgpu.GPUDevice, drawer: FilterDrawer, pixels: Floats) -> Floats:
    """An interlaced frame's even and odd rows show two moments, which must not be mixed."""
    even = np.pad(pixels, [(0, len(pixels) % 2), (0, 0), (0, 0)], "reflect")
    fields = np.stack([filtered(device, drawer, even[first::2]) for first in range(2)], 1)
    return fields.reshape(-1, *fields.shape[2:])[: drawer.scale * len(pixels)]
