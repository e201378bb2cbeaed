"""Decodes eight-bit images with Pillow."""

from __future__ import annotations

import io
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import BmpImagePlugin, ExifTags, Image, JpegImagePlugin

from .pixels import Header, Samples

_END_OF_JPEG = b"\xff\xd9"


def jpeg_header(file: BinaryIO) -> Header:
    # Not `Image.open`, which has a pixel limit of its own and does not say why a file is bad.
    image = JpegImagePlugin.JpegImageFile(file)
    header, start = _header(image), file.tell()

    def decode() -> Samples:
        # An unfinished download may end in zeros, which decode without complaint.
        file.seek(start)
        if _END_OF_JPEG not in file.read():
            raise EOFError
        return header.decode()

    return replace(header, decode=decode)


def bmp_header(file: BinaryIO) -> Header:
    return _header(BmpImagePlugin.BmpImageFile(file))


def _header(image: Image.Image) -> Header:
    orientation = exif_orientation(image.info.get("exif", b""))
    return Header(image.size, "srgb", orientation, lambda: rgba_bytes(image))


def exif_orientation(data: bytes) -> int:
    # Broken metadata is common, and does no harm to the pixels.
    with suppress(Exception):
        exif = Image.Exif()
        exif.load(data)
        return int(exif[ExifTags.Base.Orientation])
    return 1


def rgba_bytes(image: Image.Image) -> Samples:
    image.load()
    if image.mode == "CMYK":
        image = _from_inks(image)
    return np.asarray(image.convert("RGBA"))


def _from_inks(image: Image.Image) -> Image.Image:
    """Real inks are far from the opposites of red, green and blue, so a profile is worth using."""
    if profile := image.info.get("icc_profile"):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError, OSError):
            inks, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, inks, srgb, outputMode="RGB") or image
    return image
