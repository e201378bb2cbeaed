"""`learned-shader filter apply`."""

from __future__ import annotations

from pathlib import Path

from ..base.console import note
from ..base.files import check_not_read, check_writable
from ..conv.drawing import LearnedFilter
from ..conv.pictures import filtered
from ..core.kinds import FILTER
from ..core.precision import features_for
from ..core.reading import read_checkpoint
from ..gpu.adapters import open_device
from ..sources.media.images import check_extension, converted, write_image
from ..sources.media.reading import read_image


def run(directory: Path, image: Path, output: Path, precision: str, adapter: str | None) -> None:
    check_extension(output)
    check_not_read(output, [image])
    check_writable(output)
    checkpoint, picture = read_checkpoint(directory, FILTER), read_image(image)
    for warning in picture.warnings:
        note(f"Warning: {warning}")
    device = open_device(adapter, features_for(precision))
    pixels = picture.pixels
    # Like every .npy file, this one holds the model's own numbers.
    if image.suffix.lower() != ".npy":
        pixels = converted(pixels, picture.color_space, checkpoint.model.input_color_space)
    result = filtered(device, LearnedFilter(device, checkpoint, precision), pixels)
    write_image(output, result, checkpoint.model.color_space)
    note(f"Wrote {output}: {result.shape[1]}x{result.shape[0]}")
