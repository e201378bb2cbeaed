"""A material's scores, and the words and JSON that give them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..metrics.report import Report


@dataclass(frozen=True)
class MaterialReport(Report):
    """It has a row for each level. Its total is level 0's, and its display the lit pictures'."""

    roles: Mapping[str, float] = field(default_factory=dict)  # the PSNR of each, at level 0
    degrees: float | None = None  # the mean angle by which its normals are out
    gpu_bytes: int = 0
    fallback_bytes: int = 0

    @property
    def bits_per_texel(self) -> float:
        return 8 * self.gpu_bytes / (self.total.size[0] * self.total.size[1])

    def describe(self) -> str:
        assert self.display
        right = "looks right" if self.display.looks_right else "does not look right"
        return f"{self.display.psnr:.1f} dB lit, and {right}; {self._maps}"

    def lines(self) -> list[str]:
        assert self.display
        worst = min(self.rows[1:], key=lambda row: row.psnr)
        return [
            f"Lit: {self.display.describe()}. {self.display.judgement}",
            f"Its maps: {self._maps}. "
            f"The worst later level, {worst.parameter}, has {worst.psnr:.1f} dB.",
            f"On the GPU: {self.gpu_bytes:,} bytes, or {self.bits_per_texel:.2f} bits a texel. "
            f"Where its format is lacking, {self.fallback_bytes:,}.",
        ]

    @property
    def _maps(self) -> str:
        return "{:.1f} dB over all channels of {}x{}".format(self.total.psnr, *self.total.size)

    def as_json(self) -> dict[str, Any]:
        roles = {role: {"psnr": psnr} for role, psnr in self.roles.items()}
        if self.degrees is not None:
            roles["normal"]["degrees"] = self.degrees
        levels = [{"level": r.parameter, "size": list(r.size), "psnr": r.psnr} for r in self.rows]
        common = {key: value for key, value in super().as_json().items() if key != "parameters"}
        sizes = {"gpuBytes": self.gpu_bytes, "fallbackGpuBytes": self.fallback_bytes}
        return {
            **common,
            "roles": roles,
            "levels": levels,
            **sizes,
            "bitsPerTexel": self.bits_per_texel,
        }
