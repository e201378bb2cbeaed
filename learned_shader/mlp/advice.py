"""What the commands suggest after a poor fit."""

from __future__ import annotations

from ..base import checks
from ..core.metrics import POOR_PSNR, Report
from .description import DEFAULT_KIB
from .model import Network
from .options import Options

_BRIGHT_PEAK = 8.0
# Held-out pixels this much worse than trained ones mean detail at the scale of a pixel, or noise.
_OVERFIT_DB = 4.0


def advice(report: Report, options: Options, cure: str) -> str | None:
    total, model = report.total, options.model
    is_bright = total.peak > _BRIGHT_PEAK * max(map(abs, model.signature.results))
    if is_bright and model.transform == "linear" and options.loss == "l2":
        return (
            f"The source reaches {total.peak:.3g}. Against that peak the score hides errors in the "
            "shadows. To learn those too, try --transform log."
        )
    if total.psnr >= POOR_PSNR:
        return None
    is_overfit = total.trained and total.trained.psnr > total.psnr + _OVERFIT_DB
    if model.trainable and total.trained and is_overfit:
        cure = (
            f"The pixels trained on reach {total.trained.psnr:.1f} dB, so the rest is detail that "
            "neighbours do not predict. To keep all of it, try --no-holdout."
        )
    return f"This is a poor fit, at {total.psnr:.1f} dB: detail will be blurred. {cure}"


def cures(model: Network, size: checks.Size) -> str:
    if model.signature.adjustable:
        wider = "--model wide, " * (not model.is_large)
        return f"Try {wider}more --steps, or fewer and narrower ranges for --vary."
    if not model.trainable:
        pasteable = ", or --model wide for one that Shadertoy can run" * model.is_tiny
        return f"Try --model auto{pasteable}."
    is_still, (low, high) = model.signature.still, model.signature.parameters[0]
    is_fine = any(encoding.resolves(size) for encoding in model.trainable.values())
    if is_fine and is_still:
        return "The grids cannot be much finer, so try more --steps."
    larger = min(max(4 * -(-model.file_size // 1024), DEFAULT_KIB), checks.MAX_KIB)
    smaller = "{}x{}".format(*(max(2 * side // 3, 1) for side in size))
    ways = [f"more bytes (--max-kib {larger})"] * (1024 * larger >= 2 * model.file_size)
    ways += [f"a shorter range (--range {low:g} {(low + high) / 2:g})"] * (not is_still)
    ways += [f"a smaller picture (--size {smaller})"]
    return f"Try --model auto with {', or '.join(ways)}."
