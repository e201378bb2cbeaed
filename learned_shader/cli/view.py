"""`learned-shader view`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import wgpu

from ..base.checks import Size
from ..base.errors import ArgumentError, LearnedShaderError
from ..base.files import check_writable
from ..conv.checkpoint import FilterCheckpoint
from ..core.directory import SavedFiles
from ..core.reading import Checkpoint, read_either
from ..core.source import Settings
from ..gpu.adapters import open_device
from ..mlp.options import Options
from ..sources import is_shadertoy, names_checkpoint, source_path
from ..sources.media.images import check_extension
from ..viewer.app import App
from ..viewer.base_session import BaseSession
from ..viewer.filter_session import FilterSession
from ..viewer.reloading import Reloader
from ..viewer.session import Session
from .filters import fresh_options, open_pair
from .models import check_drawable, described, model_for
from .output import note
from .sources import open_and_warn

_COMFORTABLE_CPU_PIXELS = 400 * 400
_SAMPLE_INPUT = "builtin:sculpture"


def run(
    subject: str,
    checkpoint: Path | None,
    size: Size | None,
    frames: int | None,
    screenshot: Path | None,
    channels: dict[int, Path],
    uniforms: dict[str, list[float]],
    adapter: str | None,
    max_kib: int | None,
    alpha: str | None,
    loss: str | None,
    input: str | None,
    scale: int | None,
    **model_flags: str | None,
) -> None:
    playing = names_checkpoint(subject)
    if playing and checkpoint:
        raise ArgumentError(
            f"{subject} is a checkpoint. With --checkpoint, name a source to compare."
        )
    if screenshot:
        check_extension(screenshot)
        check_writable(screenshot)
    # A wrong name is reported as such, even where no window could open.
    settings = Settings(channels, uniforms, size)
    if not playing:
        source_path(subject)
    elif not input:
        settings.refuse_for(subject)
    directory = Path(subject) if playing else checkpoint
    files = SavedFiles(directory, to_resume=not playing) if directory else None
    saved = read_either(files) if files else None
    if saved and (max_kib or alpha or loss or scale or any(model_flags.values())):
        raise ArgumentError("A checkpoint has its own model. Leave out the flags that pick one.")
    is_filter = isinstance(saved, FilterCheckpoint) if saved else bool(input or scale)
    if isinstance(saved, Checkpoint):
        if input:
            raise ArgumentError(f"--input is for filters, and {directory} does not hold one.")
        check_drawable(saved.model)
        settings = replace(settings, size=size or saved.size, parameters=saved.parameter_range)
    if not is_filter:
        description = described(**model_flags)
    elif max_kib or loss or model_flags["domain"] or model_flags["transform"]:
        raise ArgumentError("A filter takes none of --max-kib, --loss, --domain and --transform.")
    try:
        from ..viewer.window import check_display, run_window
    except ImportError as error:
        raise LearnedShaderError(
            f"The viewer's packages are missing ({error}). In the project's directory, run: "
            'pip install ".[viewer]". On a Mac they need macOS 14. `train` and `render` work '
            "without them."
        ) from None
    check_display()

    device = open_device(adapter, ["timestamp-query"])
    # Channels and uniforms may be meant for a filter's input alone.
    own = Settings(size=size) if input and not playing and not is_shadertoy(subject) else settings
    reloader = None if playing else Reloader(device, subject, own)
    session: BaseSession
    if files and isinstance(saved, FilterCheckpoint):
        session = _saved_filter(device, None if playing else subject, input, settings, files, saved)
    elif is_filter:
        pair = open_pair(device, subject, input, scale or 1, settings)
        fresh = replace(fresh_options(pair, model_flags["model"]), alpha=alpha or "mask")
        session = FilterSession(device, pair, None, fresh)
    elif playing:
        session = Session(device, None, directory, size)
    else:
        source = open_and_warn(device, subject, settings)
        options = Options(
            parameter_range=source.default_range, alpha=alpha or "mask", loss=loss or "l2"
        )
        model = model_for(
            device, source, size or source.default_size, options, description, max_kib
        )
        session = Session(device, source, checkpoint, size, replace(options, model=model))
    is_large = session.size[0] * session.size[1] > _COMFORTABLE_CPU_PIXELS
    if device.adapter.info["adapter_type"] == "CPU" and is_large and not playing:
        note("This adapter is a software one. For a livelier window, add --size 384x216.")
    run_window(App(session, reloader, note), frames, screenshot)
    if screenshot:
        note(f"Wrote {screenshot}")


def _saved_filter(
    device: wgpu.GPUDevice,
    target: str | None,
    input: str | None,
    settings: Settings,
    files: SavedFiles,
    saved: FilterCheckpoint,
) -> FilterSession:
    if target:
        pair = open_pair(device, target, input, saved.model.scale, settings, saved)
        return FilterSession(device, pair, (files, saved))
    if input is None:
        note(f"Showing the filter on {_SAMPLE_INPUT}. Name another source with --input.")
    source = open_and_warn(device, input or _SAMPLE_INPUT, settings)
    return FilterSession(device, source, (files, saved), size=settings.size)
