"""Tells what format a file is in, and words the errors of whatever decodes it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..base.checks import MAX_PIXELS
from ..base.errors import LearnedShaderError, own_failure
from ..base.files import explained


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    demuxer: str | None = None  # of a video, by FFmpeg's name


_FORMATS = (
    Format("PNG", (".png", ".apng")),
    Format("JPEG", (".jpg", ".jpeg", ".jfif")),
    Format("WebP", (".webp",)),
    Format("GIF", (".gif",)),
    Format("TIFF", (".tif", ".tiff")),
    Format("BMP", (".bmp",)),
    Format("EXR", (".exr",)),
    Format("Radiance HDR", (".hdr",)),
    Format("NumPy", (".npy",)),
    Format("DDS", (".dds",)),
    Format("KTX2", (".ktx2",)),
    Format("PSD", (".psd", ".psb")),
    Format("AVIF", (".avif",)),
    Format("MP4", (".mp4", ".m4v", ".mov"), "mov"),
    Format("Matroska", (".mkv", ".webm"), "matroska"),
    Format("AVI", (".avi",), "avi"),
    Format("MPEG", (".mpg", ".mpeg"), "mpeg"),
    Format("MPEG-TS", (".ts", ".mts", ".m2ts"), "mpegts"),
    Format("Ogg", (".ogv", ".ogg"), "ogg"),
    Format("Y4M", (".y4m",), "yuv4mpegpipe"),
    Format("TGA", (".tga",)),
)
_BY_EXTENSION = {end: kind for kind in _FORMATS for end in kind.extensions}
DEMUXERS = {kind.demuxer: kind for kind in _FORMATS if kind.demuxer}
IMAGE_EXTENSIONS = tuple(end for kind in _FORMATS if not kind.demuxer for end in kind.extensions)
VIDEO_EXTENSIONS = tuple(end for kind in _FORMATS if kind.demuxer for end in kind.extensions)

# What else turns up under a picture's name, by the extension that puremagic gives it.
_IMPOSTORS = {
    ".heic": "an HEIC image. Convert it to PNG",
    ".heif": "an HEIC image. Convert it to PNG",
    ".ktx": "a KTX file of version 1. Convert it with `ktx2ktx2`",
    ".html": "an HTML page. Download it again",
    ".svg": "an SVG drawing. Convert it to PNG",
    ".m3u8": "a playlist. Name the video itself",
    ".pdf": "a PDF document. Convert it to PNG",
    ".zip": "a ZIP or .npz archive. Unpack it",
}
_HEAD_BYTES = 1024
KTX2_SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"
# Those that puremagic lacks.
_SIGNATURES = {KTX2_SIGNATURE: ".ktx2", b"\xabKTX 11": ".ktx", b"YUV4MPEG2": ".y4m"}


def identify(path: Path) -> Format:
    """By its first bytes, or by its name where they have no signature."""
    import puremagic  # late, so that a shader does not wait for it

    with explained(f"read {path}"), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise LearnedShaderError(f"{path} is empty.")
    found = [end for start, end in _SIGNATURES.items() if head.startswith(start)]
    with suppress(puremagic.PureError):
        found += [match.extension for match in puremagic.magic_string(head)]
    claimed = _BY_EXTENSION.get(path.suffix.lower())
    wanted = f"a valid {claimed.name} file" if claimed else "an image or a video"
    for end in _IMPOSTORS.keys() & found:
        raise LearnedShaderError(f"{path} is not {wanted} but {_IMPOSTORS[end]}.")
    kinds = [_BY_EXTENSION[end] for end in found if end in _BY_EXTENSION]
    if kinds and claimed not in kinds:
        return kinds[0]
    if claimed and (kinds or not _is_text(head)):
        return claimed
    if head.startswith(b"version https://git-lfs"):
        raise LearnedShaderError(
            f"{path} is not {wanted} but a Git LFS pointer. Run `git lfs pull`."
        )
    raise LearnedShaderError(f"{path} is not {wanted}, or is cut short: it starts {head[:32]!r}.")


def _is_text(head: bytes) -> bool:
    return head.isascii() and b"\0" not in head


def label_warnings(path: Path, kind: Format) -> tuple[str, ...]:
    if path.suffix.lower() in kind.extensions:
        return ()
    return (f"{path} is really in the {kind.name} format, and was read as that.",)


def check_pixels(path: Path, width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_PIXELS:
        suggestion = "Scale it down first." if min(width, height) > 0 else "It has none."
        raise LearnedShaderError(
            f"{path} is {width}x{height}; the limit is {MAX_PIXELS:,} pixels. {suggestion}"
        )


@contextmanager
def decoding(path: Path, kind: Format) -> Iterator[None]:
    """Reports a decoder's failure as damage to the file.

    `EOFError` means that it ends too soon, and `NotImplementedError` that it is of a rare kind.
    """
    from PIL.Image import DecompressionBombError  # late, so that a shader does not wait for it

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (LearnedShaderError, MemoryError):
        raise
    except DecompressionBombError as error:
        # Pillow refuses the very largest by itself, before it tells their size.
        raise LearnedShaderError(
            f"{path} is far too large; the limit is {MAX_PIXELS:,} pixels. Scale it down first."
        ) from error
    except EOFError as error:
        raise LearnedShaderError(
            f"{path} is cut short: {_cause(error) or f'the {kind.name} data is truncated'}. "
            "Copy or save it again."
        ) from error
    except NotImplementedError as error:
        raise LearnedShaderError(
            f"{path} is a kind of {kind.name} that cannot be read: {error}. Convert it first."
        ) from error
    except (AttributeError, ImportError, NameError, TypeError) as error:
        # These come of calling a library wrongly, as when it has changed.
        raise own_failure(f"read {path}", f"{type(error).__name__}: {error}") from error
    except Exception as error:
        # Decoders answer bad input with most other kinds, from IndexError to SyntaxError.
        raise LearnedShaderError(
            f"{path} is damaged or cut short: the {kind.name} data cannot be decoded "
            f"({_cause(error) or type(error).__name__})."
        ) from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).strip().partition("\n")[0].rstrip(".")


@contextmanager
def reading(path: Path, kind: Format) -> Iterator[BinaryIO]:
    with explained(f"read {path}"), path.open("rb") as file, decoding(path, kind):
        yield file
