"""What the commands suggest when a fit falls short. Each suggestion can be followed, and is new."""

from __future__ import annotations

from collections.abc import Iterator

from ..base import checks
from ..metrics.report import Report
from ..options.table import Given
from .description import AUTO, DEFAULT_KIB, build_model
from .lengths import default_length
from .options import Options
from .planning import BRIGHT

_MORE = 4  # times the bytes, or the steps
_LEAST_SIDE = 64  # of a picture that is worth suggesting


def advice(report: Report, options: Options, quality: float | None) -> str | None:
    """`quality` is what the run was to reach."""
    display, model = report.display, options.model
    assert display
    sentences = []
    if quality is not None and not display.reaches(quality):
        goal = f"reached {quality:g} dB" + (" and looked right" if display.psnr >= quality else "")
        sentences.append(
            f"No model of up to {options.max_kib:,} KiB {goal}. The best is a {model.describe()}, "
            f"at {display.psnr:.1f} dB, and that is what is saved."
            if options.searched
            else f"This model has not {goal}: it scores {display.psnr:.1f} dB."
        )
    elif not display.looks_right:
        sentences.append(f"This is a poor fit, at {display.psnr:.1f} dB.")
    if sentences:
        sentences.append(suggestion(options, report.total.size))
    peak, is_plain = report.total.peak, model.transform == "linear" and not options.searched
    low, high = model.signature.results
    if not model.signature.domain.gives_colors:
        if peak > BRIGHT * (high - low) and model.transform == "linear":
            sentences.append("A few of the results are very large. For those, try --transform log.")
    elif peak > BRIGHT and is_plain:
        sentences.append(
            f"The source reaches {peak:,.0f} times white. To learn both its highlights and its "
            "shadows, try --transform log."
        )
    return " ".join(sentences) or None


def suggestion(options: Options, size: checks.Size) -> str:
    ways = [*_better_models(options, size), *_better_runs(options), *_easier_tasks(options, size)]
    *others, last = ways
    return f"Try {', '.join(others)}, or {last}." if others else f"Try {last}."


def next_model(options: Options, size: checks.Size) -> Given | None:
    """The options for the step up from this one."""
    larger = _larger_budget(options, size)
    if not larger and options.searched:
        return None
    return {"model": AUTO, "max_kib": larger or options.max_kib or DEFAULT_KIB}


def _larger_budget(options: Options, size: checks.Size) -> int | None:
    """None unless it was the bytes that held the model back."""
    model, kib = options.model, -(-options.model.file_size // 1024)
    budget = options.max_kib or (kib if model.trainable else DEFAULT_KIB)
    # Grids with a texel for each pixel of a still gain nothing from more, unless it is compressed.
    is_still = model.signature.still and not model.signature.domain.is_scattered
    is_fine = is_still and any(each.resolves(size) for each in model.trainable.values())
    is_fine &= not model.is_compressed
    is_full = 2 * kib > budget if model.trainable else budget < DEFAULT_KIB
    larger = min(max(_MORE * budget, DEFAULT_KIB), checks.MAX_KIB)
    return larger if is_full and larger > budget and not is_fine else None


def _better_models(options: Options, size: checks.Size) -> Iterator[str]:
    model, signature = options.model, options.model.signature
    auto = "" if options.searched else "--model auto "
    if larger := _larger_budget(options, size):
        yield f"{auto}--max-kib {larger} for more bytes"
    elif not options.searched:
        yield "--model auto for the best model that fits"
    if signature.adjustable and model.cost < build_model({"preset": "wide"}, signature).cost:
        yield "--model wide for a larger network"


def _better_runs(options: Options) -> Iterator[str]:
    if options.model.trainable and options.holdout:
        yield "--no-holdout to learn every pixel"
    if options.loss != "display" and options.model.signature.color_space == "linear":
        yield "--loss display to train for what a screen shows"
    steps = options.total_steps or 0
    longer = max(_MORE * steps, default_length(options.recipe, options.model)[0])
    # By itself, --steps would end the search that chose this model.
    auto = "--model auto " if options.searched else ""
    yield f"{auto}--steps {min(longer, checks.MAX_STEPS)} for a longer run"


def _easier_tasks(options: Options, size: checks.Size) -> Iterator[str]:
    signature = options.model.signature
    if signature.adjustable:
        yield "narrower ranges for --vary"
    if not (signature.still or signature.loops):
        low, high = signature.parameters[0]
        yield f"--range {low:.7g} {(low + high) / 2:.7g} for less to learn"
    smaller = [2 * side // 3 for side in size]
    if (
        options.model.trainable
        and not signature.domain.is_scattered
        and min(smaller) >= _LEAST_SIDE
    ):
        yield "--size {}x{} for a smaller picture".format(*smaller)
