"""Reads image files at their full precision."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.arrays import Floats
from ..base.checks import Size
from ..base.errors import LearnedShaderError
from .formats import Format, check_pixels, identify, label_warnings, reading
from .npy import npy_header
from .packages import require
from .pixels import Header, to_rgba, upright, upright_size


@dataclass(frozen=True)
class Picture:
    pixels: Floats  # float32, height x width x 4, top row first, straight alpha
    color_space: str
    warnings: tuple[str, ...] = ()


def read_image(path: Path) -> Picture:
    """Of an animated GIF, PNG or WebP, the first frame."""
    kind = identify(path)
    with opened_header(path, kind) as header:
        return decoded(path, kind, header)


def decoded(path: Path, kind: Format, header: Header) -> Picture:
    pixels = to_rgba(upright(header.decode(), header.orientation))
    notes = (*header.colors.notes(path), *(f"{path} {each}" for each in header.warnings))
    return Picture(pixels, header.color_space, (*label_warnings(path, kind), *notes))


def measure_image(path: Path) -> tuple[Size, str]:
    """The size and colour space that `read_image` would give, without decoding."""
    with opened_header(path, identify(path)) as header:
        return upright_size(header.stored_size, header.orientation), header.color_space


@contextmanager
def opened_header(path: Path, kind: Format) -> Iterator[Header]:
    # The decoders are imported late, so that a shader does not wait for them.
    from .dds import dds_header
    from .ktx2 import ktx2_header
    from .pillow import HEADERS

    readers = {**HEADERS, "DDS": dds_header, "KTX2": ktx2_header, "NumPy": npy_header}
    if kind.demuxer:
        raise LearnedShaderError(f"{path} is not an image but a video, in the {kind.name} format.")
    with reading(path, kind) as file, ExitStack() as stack:
        if kind.name in readers:
            header = readers[kind.name](path, file)
        else:
            require("OpenImageIO", f"Reading {path}")
            from .oiio import oiio_header

            header = stack.enter_context(oiio_header(path, kind.extensions[0]))
        check_pixels(path, *header.stored_size)
        yield header
