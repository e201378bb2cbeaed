"""Checks on the host's textures, and the textures that the package makes for itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
import wgpu

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError

Texture: TypeAlias = wgpu.GPUTexture | wgpu.GPUTextureView

FLOAT_FORMATS = ("rgba16float", "rgba32float")

_USAGE = wgpu.TextureUsage
# Copies go in strips, because the largest textures are past the default limit on a buffer's size.
_STRIP_BYTES = 2**25
_ROW_ALIGNMENT = 32  # pixels: 256 bytes of FP16


def host_view(device: wgpu.GPUDevice, name: str, given: Texture, usage: str) -> wgpu.GPUTextureView:
    checks.instance(name, given, wgpu.GPUTexture, wgpu.GPUTextureView)
    check_owner(device, name, given)
    texture = given.texture if isinstance(given, wgpu.GPUTextureView) else given
    if not texture.usage & getattr(_USAGE, usage):
        raise ArgumentError(f"{name} must be created with the usage {usage}.")
    if texture.dimension != "2d":
        raise ArgumentError(f"{name} must be a 2d texture, not {texture.dimension}.")
    if isinstance(given, wgpu.GPUTextureView):
        check_not_destroyed(name, given)
        return given
    if texture.depth_or_array_layers != 1:
        raise ArgumentError(f"{name} has several layers; pass a 2d view of one of them.")
    with as_argument_error(name):
        return texture.create_view(mip_level_count=1)


def check_not_destroyed(name: str, given: Texture) -> None:
    """wgpu would abort the process at the next submission. Only asking for a view tells sooner."""
    with as_argument_error(name):
        (given.texture if isinstance(given, wgpu.GPUTextureView) else given).create_view()


def check_encoder(device: wgpu.GPUDevice, encoder: wgpu.GPUCommandEncoder) -> None:
    checks.instance("encoder", encoder, wgpu.GPUCommandEncoder)
    check_owner(device, "encoder", encoder)


def check_owner(device: wgpu.GPUDevice, name: str, resource: object) -> None:
    # wgpu may abort when devices are mixed, and has no public way to ask for an object's device.
    if getattr(resource, "_device", device) is not device:
        raise ArgumentError(f"{name} belongs to another device.")


@contextmanager
def as_argument_error(name: str) -> Iterator[None]:
    """Reports wgpu's refusal of something that the host passed in."""
    try:
        yield
    except wgpu.GPUValidationError as error:
        if "must not have ended" in error.message:
            raise ArgumentError(f"{name} is finished, so nothing more can be recorded.") from error
        raise ArgumentError(f"wgpu refused {name}: {error_detail(error.message)}") from error


def error_detail(message: str) -> str:
    """wgpu's message on one line, without its preamble."""
    lines = (line.strip() for line in message.splitlines())
    preamble = ("Validation Error", "Caused by:", "In wgpu")
    return ": ".join(line for line in lines if line and not line.startswith(preamble))


def check_frame_size(device: wgpu.GPUDevice, size: checks.Size) -> None:
    checks.size("The size", *size)
    limit = device.limits["max-texture-dimension-2d"]
    if max(size) > limit:
        raise ArgumentError(
            f"The size is {size[0]}x{size[1]}; this adapter allows at most {limit:,} a side."
        )


def frame_format(device: wgpu.GPUDevice) -> str:
    # wgpu's OpenGL back end cannot draw into rgba32float.
    return "rgba16float" if device.adapter.info["backend_type"] == "OpenGL" else "rgba32float"


def create_frame(device: wgpu.GPUDevice, size: checks.Size) -> wgpu.GPUTexture:
    """A float texture that can be drawn into, sampled and read back."""
    check_frame_size(device, size)
    return blank_frame(device, size)


def blank_frame(device: wgpu.GPUDevice, size: checks.Size) -> wgpu.GPUTexture:
    """The same, at a size that need not suit training."""
    return device.create_texture(
        size=(*size, 1),
        format=frame_format(device),
        usage=_USAGE.RENDER_ATTACHMENT | _USAGE.TEXTURE_BINDING | _USAGE.COPY_SRC | _USAGE.COPY_DST,
    )


def record_upload(
    device: wgpu.GPUDevice,
    encoder: wgpu.GPUCommandEncoder,
    frame: wgpu.GPUTexture,
    pixels: Floats,
) -> None:
    """Fills a frame with height x width x 4 numbers, in its turn among the encoder's commands."""
    row_pixels = -(-frame.width // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
    strip = max(1, _STRIP_BYTES // (row_pixels * 16))
    for top in range(0, frame.height, strip):
        rows = np.zeros((min(strip, frame.height - top), row_pixels, 4), _dtype(frame))
        with np.errstate(over="ignore"):
            rows[:, : frame.width] = pixels[top : top + strip]
        staging = device.create_buffer_with_data(data=rows, usage="COPY_SRC")
        encoder.copy_buffer_to_texture(
            {"buffer": staging, "bytes_per_row": rows[0].nbytes},
            {"texture": frame, "origin": (0, top, 0)},
            (frame.width, len(rows), 1),
        )


def read_texture(device: wgpu.GPUDevice, texture: wgpu.GPUTexture) -> Floats:
    """A float texture as height x width x channels of float32. Waits for submitted work."""
    width, height = texture.width, texture.height
    pixels = np.empty((height, width, 4), np.float32)
    strip = max(1, _STRIP_BYTES // (width * 16))
    for top in range(0, height, strip):
        rows = min(strip, height - top)
        pixels[top : top + rows] = _read_region(device, texture, (0, top), (width, rows))
    return pixels


def read_pixel(
    device: wgpu.GPUDevice, texture: wgpu.GPUTexture, x: int, y: int
) -> tuple[float, ...]:
    return tuple(_read_region(device, texture, (x, y), (1, 1)).ravel().tolist())


def _read_region(
    device: wgpu.GPUDevice, texture: wgpu.GPUTexture, origin: tuple[int, int], size: checks.Size
) -> Floats:
    dtype = _dtype(texture)
    data = device.queue.read_texture(
        {"texture": texture, "origin": (*origin, 0)},
        {"bytes_per_row": size[0] * 4 * dtype.itemsize},
        (*size, 1),
    )
    return np.frombuffer(data, dtype).reshape(size[1], size[0], -1)


def _dtype(texture: wgpu.GPUTexture) -> np.dtype[np.floating]:
    return np.dtype(np.float16 if texture.format == "rgba16float" else np.float32)


def begin_drawing(
    encoder: wgpu.GPUCommandEncoder,
    view: wgpu.GPUTextureView | list[wgpu.GPUTextureView],
    timestamp_writes: dict[str, object] | None = None,
    background: tuple[float, ...] | None = (0, 0, 0, 0),
) -> wgpu.GPURenderPassEncoder:
    """A pass that replaces all of `view`, or of several. With no `background`, it draws over it."""
    views = view if isinstance(view, list) else [view]
    clearing = (
        {"clear_value": background, "load_op": "clear"} if background else {"load_op": "load"}
    )
    with as_argument_error("encoder"):
        return encoder.begin_render_pass(
            color_attachments=[{"view": each, "store_op": "store", **clearing} for each in views],
            timestamp_writes=timestamp_writes,
        )


def stand_in(
    device: wgpu.GPUDevice, format: str, usage: str = "TEXTURE_BINDING", scale: int = 1
) -> wgpu.GPUTexture:
    """For a host's texture. Mesa compiles apart for sides that are powers of two, and few are."""
    with as_argument_error(f"a texture of {format}"):
        return device.create_texture(size=(21 * scale, 19 * scale, 1), format=format, usage=usage)
