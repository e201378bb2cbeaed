"""The two pictures that a run leaves beside its checkpoint."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Floats
from ..media.images import to_bytes

if TYPE_CHECKING:
    from PIL import Image

ERROR_GAIN = 8
_BACKGROUND = (24, 24, 28)


def font_file() -> Path:
    """DejaVu Sans, which comes with matplotlib on every platform."""
    import matplotlib  # slow, so not before training starts

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


def comparison_png(
    source: Floats,
    learned: Floats,
    color_space: str,
    given: tuple[str, Floats, str] | None = None,
    more: Iterable[tuple[Any, ...]] = (),
    caption: str = "",
) -> bytes:
    """Source, learned and error side by side, pixel for pixel, under a strip of captions.

    A filter's input goes before them: `given` is its caption, its pixels and their colour space.
    Each of `more` is a caption, a source and what was learned. They go below at half size, two to
    a row.
    """
    from PIL import Image  # late, like matplotlib

    panels = {given[0]: to_bytes(given[1][..., :3], given[2])} if given else {}
    first = "target" if given else f"source: {caption}" if caption else "source"
    panels |= _panels(first, source, learned, color_space)
    text_size = min(max(source.shape[1] // 36, 9), 96)
    top = _row(panels, text_size, 1)
    halves = [
        _row(_panels(title, one, other, color_space), max(text_size * 3 // 4, 9), 2)
        for title, one, other in more
    ]
    height = top.height + sum(each.height for each in halves[::2])
    picture = Image.new("RGB", (top.width, height), _BACKGROUND)
    picture.paste(top)
    for at, half in enumerate(halves):
        picture.paste(half, (at % 2 * half.width, top.height + at // 2 * half.height))
    return _png(picture)


def columns_png(columns: Mapping[str, Sequence[Floats]]) -> bytes:
    """Under each caption: a source, what was learned, and the error. All are sRGB, of one size."""
    from PIL import Image

    panels = [_panels(caption, source, own, "srgb") for caption, (source, own) in columns.items()]
    cells = [[_row({text: pixels}, 13, 1) for text, pixels in each.items()] for each in panels]
    width, height = cells[0][0].size
    picture = Image.new("RGB", (len(cells) * width, len(cells[0]) * height), _BACKGROUND)
    for x, column in enumerate(cells):
        for y, cell in enumerate(column):
            picture.paste(cell, (x * width, y * height))
    return _png(picture)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _panels(caption: str, source: Floats, learned: Floats, color_space: str) -> dict[str, Any]:
    source, learned = source[..., :3], learned[..., :3]
    with np.errstate(all="ignore"):
        error = np.abs(source - learned) * ERROR_GAIN
    # The error is shown as it is: an sRGB curve would lift the smallest errors far past the gain.
    return {
        caption: to_bytes(source, color_space),
        "learned": to_bytes(learned, color_space),
        f"error \N{MULTIPLICATION SIGN} {ERROR_GAIN}": to_bytes(error, "srgb"),
    }


def _row(panels: Mapping[str, Any], text_size: int, reduction: int) -> Image.Image:
    from PIL import Image, ImageDraw, ImageFont

    images = [Image.fromarray(panel).reduce(reduction) for panel in panels.values()]
    (width, height), strip = images[0].size, text_size * 7 // 4
    row = Image.new("RGB", (len(panels) * width, strip + height), _BACKGROUND)
    font = ImageFont.truetype(font_file(), text_size)
    for place, (caption, image) in enumerate(zip(panels, images, strict=True)):
        row.paste(image, (place * width, strip))
        cut = (f"{caption[:end]}..." for end in range(min(len(caption), 200), 0, -1))
        text = next((each for each in (caption, *cut) if font.getlength(each) <= width), "")
        centre = ((place + 0.5) * width, strip / 2)
        ImageDraw.Draw(row).text(centre, text, (230, 230, 235), font, anchor="mm")
    return row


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
