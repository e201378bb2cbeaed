"""Reads TIFF, EXR, Radiance HDR, PSD and BC6H, and writes EXR, with OpenImageIO."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO

from ..base.arrays import Floats
from ..base.checks import MAX_PIXELS
from ..base.errors import LearnedShaderError
from .colors import Colors, from_primaries, from_profile
from .formats import check_pixels
from .pixels import Header, to_rgba, unpremultiply

# Its stubs refuse some arguments that the functions take, such as types given by name.
_oiio: Any = OpenImageIO
# What renderers call the layer that holds the finished picture.
_MAIN_LAYERS = ("", "combined", "rgba", "beauty")
# In order of preference, with how many of each must be there. Flow and normal maps have only two.
_CHANNEL_SETS = (("RGB", 3), ("XYZ", 3), ("RGB", 2), ("XY_", 2), ("UV_", 2), ("Y", 1))


@contextmanager
def oiio_header(path: Path, extension: str) -> Iterator[Header]:
    """`extension` is that of the file's true format."""
    with _usable_name(path) as name, _opened(path, name, extension) as image:
        spec = image.spec()
        if spec.deep or spec.depth > 1:
            raise LearnedShaderError(f"{path} is a deep image or a volume. Flatten it first.")
        check_pixels(path, spec.width, spec.height)
        # A cube map's faces lie in a column, and OpenImageIO gives one as the display window.
        is_cube = "Cube" in spec.get_string_attribute("textureformat")
        has_window = extension == ".exr" and not is_cube
        size = (spec.full_width, spec.full_height) if has_window else (spec.width, spec.height)
        colors = _colors(spec)
        linear = extension == ".exr" or str(spec.format) in ("half", "float", "double")
        orientation = spec.get_int_attribute("Orientation", 1)

        def decode() -> Floats:
            pixels = _decode(path, image, extension)
            return _in_display_window(pixels, spec) if has_window else pixels

        yield Header(size, "linear" if linear else colors.space, orientation, decode, colors)


def _colors(spec: Any) -> Colors:
    if xy := spec.getattribute("chromaticities"):
        return from_primaries(xy)
    profile = spec.getattribute("ICCProfile")
    return from_profile(None if profile is None else bytes(profile))


@contextmanager
def _usable_name(path: Path) -> Iterator[str]:
    """OpenImageIO takes only names that are valid Unicode. Any other goes through a link."""
    if str(path).encode(errors="replace").decode() == str(path):
        yield str(path)
        return
    with tempfile.TemporaryDirectory() as directory:
        link = Path(directory, f"image{path.suffix}")
        link.symlink_to(path.absolute())
        yield str(link)


@contextmanager
def _opened(path: Path, name: str, extension: str) -> Iterator[Any]:
    config = _oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    image = _oiio.ImageInput.open(name, config)
    if image is None:
        # It refuses the very largest by itself, without saying how many pixels they have.
        problem = _oiio.geterror()
        if "Subsampled channels" in problem:
            raise LearnedShaderError(
                f"{path} stores luminance and subsampled chroma, which OpenImageIO cannot read. "
                "Save it with R, G and B channels."
            )
        if extension == ".psd" and re.search("(?i)unsupported|not supported", problem):
            cause = problem.strip().partition("\n")[0]
            raise LearnedShaderError(f"{path} is of a kind that cannot be read ({cause}).")
        claim = re.search(r"(?:claims a|image size) ([0-9]+)[.0-9]* MB", problem)
        if claim and int(claim[1]) * 2**20 > MAX_PIXELS * 16:
            raise LearnedShaderError(
                f"{path} is {int(claim[1]):,} MB when unpacked; "
                f"the limit is {MAX_PIXELS:,} pixels. Scale it down first."
            )
        raise ValueError(problem)
    try:
        yield image
    finally:
        image.close()
        # OpenImageIO prints whatever errors nobody has collected.
        image.geterror()
        _oiio.geterror()


def _decode(path: Path, image: Any, extension: str) -> Floats:
    spec = image.spec()
    if {"RY", "BY"} <= set(spec.channelnames):
        raise LearnedShaderError(f"{path} stores luminance and chroma. Save it with R, G and B.")
    channels = (
        _named_channels(spec.channelnames) if extension == ".exr" else _leading_channels(spec)
    )
    present = [channel for channel in channels if channel is not None]
    stored = str(spec.format) if str(spec.format) in ("uint8", "uint16") else "float"
    samples = image.read_image(0, 0, min(present), max(present) + 1, stored)
    if samples is None or image.has_error:
        problem = image.geterror()
        if codec := re.search(r"(\w+) compression support is not", problem):
            raise LearnedShaderError(
                f"{path} is compressed with {codec[1]}, which OpenImageIO cannot unpack. "
                "Save it with LZW, Deflate or no compression."
            )
        raise ValueError(problem)
    zero = np.zeros_like(samples[..., 0])
    pixels = to_rgba(
        np.dstack([zero if at is None else samples[..., at - min(present)] for at in channels])
    )
    # OpenImageIO turns only bytes the right way round.
    if spec.get_int_attribute("tiff:PhotometricInterpretation", 1) == 0 and stored != "uint8":
        pixels[..., :3] = 1 - pixels[..., :3]
    is_straight = extension == ".psd" or spec.get_int_attribute("oiio:UnassociatedAlpha")
    if len(channels) % 2 == 0 and not is_straight:
        unpremultiply(pixels)
    return pixels


def _leading_channels(spec: Any) -> list[int | None]:
    if tuple(spec.channelnames) == ("R", "G"):
        return [0, 1, None]
    colors: list[int | None] = [0] if spec.nchannels < 3 else [0, 1, 2]
    alpha = 1 if spec.nchannels == 2 else spec.alpha_channel
    return [*colors, alpha] if alpha >= len(colors) else colors


def _named_channels(names: Sequence[str]) -> list[int | None]:
    """The main layer's colour or grey channels, and then any alpha. None stands for zeros."""
    layers: dict[str, dict[str, int]] = {}
    for place, name in enumerate(names):
        layer, _, channel = name.rpartition(".")
        layers.setdefault(layer, {})[channel.upper()] = place
    ranked = sorted(layers, key=lambda name: name.rpartition(".")[2].lower() not in _MAIN_LAYERS)
    for wanted, least in _CHANNEL_SETS:
        for found in map(layers.__getitem__, ranked):
            if len(found.keys() & set(wanted)) >= least:
                return [*map(found.get, wanted), *(found[name] for name in "A" if name in found)]
    return [0]


def _in_display_window(pixels: Floats, spec: Any) -> Floats:
    """An EXR stores a rectangle that may be more or less than the picture. The rest is clear."""
    left, top = spec.x - spec.full_x, spec.y - spec.full_y
    if (left, top, spec.width, spec.height) == (0, 0, spec.full_width, spec.full_height):
        return pixels
    picture = np.zeros((spec.full_height, spec.full_width, 4), np.float32)
    inside = pixels[max(-top, 0) :, max(-left, 0) :]
    area = picture[max(top, 0) :, max(left, 0) :][: inside.shape[0], : inside.shape[1]]
    area[...] = inside[: area.shape[0], : area.shape[1]]
    return picture


def write_exr(path: Path, pixels: Floats) -> None:
    """`pixels` is linear with straight alpha. EXR holds colour multiplied by alpha."""
    stored = pixels.astype(np.float32, order="C")
    with np.errstate(all="ignore"):
        stored[..., :3] *= stored[..., 3:]
    spec = _oiio.ImageSpec(stored.shape[1], stored.shape[0], 4, "float")
    spec.attribute("compression", "zip")
    # Or it would record the time of writing, and the same picture would give different bytes.
    spec.attribute("DateTime", "1970:01:01 00:00:00")
    output = _oiio.ImageOutput.create("exr")
    with _usable_name(path) as name:
        written = output.open(name, spec) and output.write_image(stored)
    if not (output.close() and written):
        raise OSError(output.geterror())
    # OpenEXR writes its last bytes in a destructor, which cannot report a full disk.
    try:
        with oiio_header(path, ".exr") as header:
            header.decode()
    except ValueError as error:
        raise OSError("only part of it was written") from error
