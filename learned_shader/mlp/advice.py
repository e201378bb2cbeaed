"""How long `train` runs unless told, and what it suggests after a poor fit."""

from __future__ import annotations

from ..base import checks
from ..core.metrics import POOR_PSNR, Report
from .description import DEFAULT_KIB
from .model import Network
from .options import Options

_BRIGHT_PEAK = 8.0
# Held-out pixels this much worse than trained ones mean detail at the scale of a pixel, or noise.
_OVERFIT_DB = 4.0


def default_length(recipe: str, model: Network) -> tuple[int, int]:
    """Steps and batch size."""
    if recipe == "classic":
        return 4001, 256
    if model.trainable:
        return 6000, 4096
    return 20_000 if model.is_large else 12_000, 1024


def advice(report: Report, options: Options) -> str | None:
    total, model = report.total, options.model
    if total.peak > _BRIGHT_PEAK and model.transform == "linear" and options.loss == "l2":
        return (
            f"The source reaches {total.peak:.3g}. Against that peak the score hides errors in the "
            "shadows. To learn those too, try --transform log."
        )
    if total.psnr >= POOR_PSNR:
        return None
    is_fine = any(encoding.resolves(total.size) for encoding in model.trainable.values())
    if not model.trainable:
        pasteable = ", or --model wide for one that Shadertoy can run" * model.is_tiny
        cure = f"Try --model grid{pasteable}."
    elif total.trained and total.trained.psnr > total.psnr + _OVERFIT_DB:
        cure = (
            f"The pixels trained on reach {total.trained.psnr:.1f} dB, so the rest is detail that "
            "neighbours do not predict. To keep all of it, try --no-holdout."
        )
    elif is_fine or model.file_size > 1024 * checks.MAX_KIB // 2:
        cure = "The grids cannot be much finer, so try more --steps."
    else:
        larger = min(max(4 * model.file_size // 1024, DEFAULT_KIB), checks.MAX_KIB)
        shorter = "" if model.signature.still else ", or a shorter --range"
        cure = f"Try finer grids, with --model grid --max-kib {larger}{shorter}."
    return f"This is a poor fit, at {total.psnr:.1f} dB: detail will be blurred. {cure}"
