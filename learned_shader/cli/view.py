"""`learned-shader view`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..checkpoint.format import read_checkpoint
from ..checks import Size
from ..errors import ArgumentError, LearnedShaderError
from ..files import check_writable
from ..gpu.adapters import open_device
from ..pictures.images import check_extension
from ..sources import names_checkpoint, source_path
from ..sources.source import Settings
from ..training.options import Options
from ..viewer.app import App
from ..viewer.reloading import Reloader
from ..viewer.session import Session
from .models import check_drawable, described, model_for
from .output import note
from .sources import open_and_warn

_COMFORTABLE_CPU_PIXELS = 400 * 400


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
    if playing:
        settings.refuse_for(subject)
    else:
        source_path(subject)
    if playing or checkpoint:
        saved = read_checkpoint(checkpoint or subject)
        check_drawable(saved.model)
        settings = replace(settings, size=size or saved.size, parameters=saved.parameter_range)
        if max_kib or alpha or loss or any(model_flags.values()):
            raise ArgumentError(
                "A checkpoint has its own model. Leave out the flags that pick one."
            )
    description = described(**model_flags)
    try:
        from ..viewer.window import check_display, run_window
    except ImportError as error:
        raise LearnedShaderError(
            f"The viewer's packages are missing ({error}). In the project's directory, run: "
            'pip install ".[viewer]". `train` and `render` work without them.'
        ) from None
    check_display()

    device = open_device(adapter, ["timestamp-query"])
    if playing:
        reloader, session = None, Session(device, None, Path(subject), size)
    else:
        reloader = Reloader(device, subject, settings)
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
