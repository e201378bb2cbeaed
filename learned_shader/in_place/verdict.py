"""Whether a learned function should take the original's place, by the final picture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..gpu.adapters import describe
from ..metrics.report import MAX_PSNR, Report
from ..mlp.options import Options
from ..mlp.shader import LearnedShader
from ..run.verdict.judging import WORTHWHILE, Candidate
from ..signature.domains.traced import Traced
from .replacing import replaced, times_of
from .task import InPlaceTask


@dataclass(frozen=True)
class Verdict:
    source: Candidate
    learned: Candidate
    function: str
    share: float  # of the source's time
    advice: str | None
    adapter: str
    is_software: bool
    clock: str

    @property
    def gain(self) -> float:
        return (self.source.ms or 0.0) / max(self.learned.ms or 0.0, 1e-6)

    @property
    def replace(self) -> bool:
        return self.gain >= WORTHWHILE and not self.learned.flaws

    @property
    def sentence(self) -> str:
        here = f"on this {'software driver' if self.is_software else 'GPU'}"
        speed = f"{here} it draws {self.gain:.2f} times as fast"
        if self.replace:
            return f"Yes: the picture looks right, at {self.learned.db:.1f} dB, and {speed}."
        if flaws := ", and ".join(self.learned.flaws):
            return f"No, keep {self.function}: with it replaced, {flaws}."
        return (
            f"No, keep {self.function}: the picture looks right, but {speed}. The function takes "
            f"{self.share:.0%} of the frame's time."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "replace": self.replace,
            "best": "learned" if self.replace else "source",
            "sentence": self.sentence,
            "advice": self.advice,
            "source": self.source.as_json(),
            "learned": self.learned.as_json(),
            "texture": None,
            "video": None,
            "share": self.share,
            "frames": 0,
            "adapter": self.adapter,
            "clock": self.clock,
        }


def judge(task: InPlaceTask, model: LearnedShader, report: Report, source_bytes: int) -> Verdict:
    device, source, saved = task.device, task.in_place, model._checkpoint
    pictures = (
        source.picture,
        replaced(device, source.picture, source.site, saved, model._precision),
    )
    clock, (before, after) = times_of(device, pictures, task.size, task.timed_queries)
    learned = Candidate(after, report.total.all.psnr, len(saved.data), report.display)
    return Verdict(
        Candidate(before, MAX_PSNR, source_bytes),
        learned,
        task.domain.function,
        task.share,
        task.suggestion(Options.of_checkpoint(saved)) if learned.flaws else _limit(task.domain),
        describe(device.adapter),
        device.adapter.info["adapter_type"] == "CPU",
        clock,
    )


def _limit(domain: Traced) -> str | None:
    low, high = domain.span
    if low == high:
        return None
    return (
        f"That is from time {low:g} to {high:g}. Wherever a later call leaves what was traced, the "
        "export calls the original, and gains nothing. For more, train with a longer --range."
    )
