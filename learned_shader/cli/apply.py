"""`learned-shader filter apply`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..base.arrays import Floats
from ..base.console import note, progress_style
from ..base.errors import ArgumentError
from ..base.files import check_not_read, check_writable
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.overwriting import check_not_source
from ..checkpoint.reading import read_checkpoint
from ..conv.drawing import LearnedFilter
from ..conv.pictures import filtered, filtered_by_field
from ..gpu.adapters import open_device
from ..kinds.precision import features_for
from ..media.clip import Clip
from ..media.folders import FrameFolder, files_like, is_pattern, pictures_in
from ..media.formats import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, identify
from ..media.images import EXTENSIONS, check_extension, converted, write_image
from ..media.opening import open_whole
from ..media.packages import require
from ..options.kinds import FILTER
from ..run.output_folder import filling

_VIDEOS = (".mp4", ".mov", ".mkv", ".webm")
_MOVING = (*_VIDEOS, ".gif", ".apng")
_EITHER = (".png", ".webp")  # these move only if the input does, and is of the same kind


def run(directory: Path, image: Path, output: Path, precision: str, adapter: str | None) -> None:
    suffix = output.suffix.lower()
    is_folder = os.path.isdir(output) or (
        os.path.isdir(image) and suffix not in IMAGE_EXTENSIONS + VIDEO_EXTENSIONS
    )
    check_not_read(output, [image])
    if not (is_folder or not suffix):
        check_extension(output, _MOVING if os.path.isdir(image) else EXTENSIONS + _MOVING)
        check_writable(output)
    checkpoint = read_checkpoint(directory, FILTER)
    read = [*files_like(image).values()] if is_pattern(image) else [image]
    check_not_source(output, pictures_in(image) if image.is_dir() else read, checkpoint)
    model = checkpoint.model
    clip = None if is_folder and image.is_dir() else _opened(image, keeps_colors=suffix in _VIDEOS)
    if clip and len(clip.times) == 1 and (is_folder or not suffix):
        check_extension(output)
        check_writable(output)
    device = open_device(adapter, features_for(precision))
    drawer = LearnedFilter(device, checkpoint, precision)

    def applied(pixels: Floats, of: Clip, file: Path) -> Floats:
        # Like every .npy file, this one holds the model's own numbers.
        if file.suffix.lower() != ".npy":
            pixels = converted(pixels, of.color_space, model.input_color_space)
        return (filtered_by_field if of.is_interlaced else filtered)(device, drawer, pixels)

    if clip is None:
        _each_picture(image, output, applied, checkpoint)
        return
    count, size = len(clip.times), (model.scale * clip.size[0], model.scale * clip.size[1])
    frames: Iterator[Floats] = (applied(pixels, clip, image) for pixels in clip.played())
    if suffix in _MOVING or (count > 1 and suffix in _EITHER and suffix == image.suffix.lower()):
        require("av", f"Writing {output}")
        from ..media.remaking import remake

        frames = _with_progress(frames, count, "frame")
        _name_losses(output, remake(output, clip, frames, size, model.color_space))
    elif is_folder or not suffix:
        names = [f"frame{at + 1:0{len(str(count))}}.png" for at in range(count)]
        with filling(output, names, read, is_one_run=True, checkpoint=checkpoint) as drafts:
            for pixels, name in zip(_with_progress(frames, count, "frame"), names, strict=True):
                write_image(drafts / name, pixels, model.color_space, clip.depth)
        if identify(read[0]).demuxer:
            from ..media.remaking import lost_in_pictures

            _name_losses(output, lost_in_pictures(clip))
    else:
        write_image(output, next(frames), model.color_space, clip.depth)
        if count > 1:
            note(f"That is the first of {count:,} frames. For all, write an .mp4 or a folder.")
        count = 1
    several = f"{count:,} frames of " if count > 1 else ""
    note(f"Wrote {output}: {several}{size[0]}x{size[1]}")


def _name_losses(output: Path, lost: Iterable[str]) -> None:
    if listed := ", ".join(dict.fromkeys(lost)):
        note(f"Warning: {output} could not keep: {listed}.")


def _opened(path: Path, keeps_colors: bool = False) -> Clip:
    clip = FrameFolder(path) if path.is_dir() or is_pattern(path) else open_whole(path)
    for warning in clip.warnings:
        if not (keeps_colors and warning in clip.color_notes):
            note(f"Warning: {warning}")
    return clip


def _each_picture(
    folder: Path,
    output: Path,
    applied: Callable[[Floats, Clip, Path], Floats],
    checkpoint: Checkpoint[Any],
) -> None:
    files = pictures_in(folder)
    if not files:
        raise ArgumentError(f"{folder} holds no pictures.")
    names, color_space = _names(files), checkpoint.model.color_space
    with filling(output, names, files, is_one_run=False, checkpoint=checkpoint) as drafts:
        for file, name in _with_progress(zip(files, names, strict=True), len(files), "picture"):
            clip = _opened(file)
            if len(clip.times) > 1:
                note(
                    f"Warning: only the first frame of {file} is filtered. "
                    "For all, name it by itself."
                )
            write_image(drafts / name, applied(clip.frame(0), clip, file), color_space)
    note(f"Wrote {output}: {len(files):,} picture{'s' if len(files) > 1 else ''}")


def _names(files: Sequence[Path]) -> list[str]:
    """Their own. A format that cannot be written gets another's extension after its own."""
    other = {".hdr": ".exr"}
    return [
        file.name + ("" if end in EXTENSIONS else other.get(end, ".png"))
        for file in files
        for end in [file.suffix.lower()]
    ]


def _with_progress(items: Iterable[Any], count: int, unit: str) -> Iterator[Any]:
    """The bar starts with the first item, after any notes."""
    yield from tqdm(items, total=count, unit=unit, **progress_style())
