"""The two pictures that a run leaves beside its checkpoint."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..base.arrays import Floats
from ..sources.media.images import to_bytes

ERROR_GAIN = 8


def font_file() -> Path:
    """DejaVu Sans, which comes with matplotlib on every platform."""
    import matplotlib  # slow, so not before training starts

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


def comparison_png(
    source: Floats, learned: Floats, color_space: str, given: tuple[str, Floats, str] | None = None
) -> bytes:
    """Source, learned and error side by side, pixel for pixel, under a strip of captions.

    A filter's input goes before them: `given` is its caption, its pixels and their colour space.
    """
    source, learned = source[..., :3], learned[..., :3]
    with np.errstate(all="ignore"):
        error = np.abs(source - learned) * ERROR_GAIN
    # The error is shown as it is: an sRGB curve would lift the smallest errors far past the gain.
    panels = {given[0]: to_bytes(given[1][..., :3], given[2])} if given else {}
    panels |= {
        "target" if given else "source": to_bytes(source, color_space),
        "learned": to_bytes(learned, color_space),
        f"error \N{MULTIPLICATION SIGN} {ERROR_GAIN}": to_bytes(error, "srgb"),
    }

    height, width = source.shape[:2]
    text_size = min(max(width // 36, 9), 96)
    strip = text_size * 7 // 4
    picture = Image.new("RGB", (len(panels) * width, strip + height), (24, 24, 28))
    font = ImageFont.truetype(font_file(), text_size)
    for place, (caption, panel) in enumerate(panels.items()):
        picture.paste(Image.fromarray(panel), (place * width, strip))
        if font.getlength(caption) <= width:
            centre = ((place + 0.5) * width, strip / 2)
            ImageDraw.Draw(picture).text(centre, caption, (230, 230, 235), font, anchor="mm")
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def loss_png(history: Sequence[tuple[int, float]], title: str) -> bytes:
    # Slow to import, and only needed once a run is over.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.add_subplot(xlabel="step", ylabel="mean loss of the batches")
    steps, losses = [step for step, _ in history], [max(loss, 1e-12) for _, loss in history]
    axes.semilogy(steps, losses, marker="." if len(history) < 20 else "")
    axes.set_xlim(left=0)
    axes.grid(which="both", alpha=0.25)
    axes.set_title(title.encode(errors="replace").decode(), parse_math=False)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="png")
    return file.getvalue()
