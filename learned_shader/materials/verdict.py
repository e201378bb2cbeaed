"""Sets a learned material beside block compression in the same bytes, and says which to ship."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import wgpu

from ..codegen.mipmaps import repeating_sampler
from ..gpu.adapters import describe
from ..gpu.textures import create_frame
from ..gpu.timing import PassTimer
from ..metrics.display import Display
from ..mlp.shader import LearnedShader
from ..run.verdict.timing import median_times, timed
from ..sources.materials.lighting import Lighting, Shot, textured_function
from ..sources.materials.source import MaterialSource
from .blocks import Compressed, best_compressed, decoded_maps, plan_bytes, plans
from .drawing import at_level
from .report import MaterialReport
from .scoring import lit_score

TIMED_SIZE = (960, 540)
_SAME_QUALITY_DB = 0.5


@dataclass(frozen=True)
class MaterialVerdict:
    report: MaterialReport
    cost: int  # multiply-adds
    blocks: Compressed
    blocks_lit: Display
    usual_bytes: int  # of BC at the material's own size
    has_sliders: bool
    learned_ms: float
    plain_ms: float  # with textures of eight bits
    adapter: str
    is_software: bool
    clock: str

    @property
    def best(self) -> str:
        """Baked textures have no sliders, so they cannot stand in for a material that has."""
        assert self.report.display
        matches = self.blocks.psnr > self.report.total.psnr - _SAME_QUALITY_DB
        if matches and self.blocks_lit.looks_right and not self.has_sliders:
            return "texture"
        return "learned" if self.report.display.looks_right else "source"

    @property
    def sentence(self) -> str:
        assert self.report.display
        ours, theirs = self.report.total.psnr, self.blocks.psnr
        rival = f"block compression in the same bytes reaches {theirs:.1f} dB"
        here = "software driver" if self.is_software else "GPU"
        cost = (
            f"On this {here}, a lit wall of it takes {self.learned_ms / self.plain_ms:.1f} times "
            "as long to draw as with plain textures."
        )
        if self.best == "texture":
            return f"No, use plain textures: {rival} to the network's {ours:.1f}. {cost}"
        if self.best == "source":
            flaws = ", and ".join(self.report.display.flaws)
            return f"No: lit, {flaws}. Its maps reach {ours:.1f} dB, and {rival}. {cost}"
        share = self.report.gpu_bytes / max(self.usual_bytes, 1)
        rival += ", with no sliders" if self.has_sliders else ""
        return (
            f"Yes: it looks right, in {share:.0%} of the bytes that BC takes at full size. "
            f"Its maps reach {ours:.1f} dB, and {rival}. {cost}"
        )

    def as_json(self) -> dict[str, Any]:
        assert self.report.display
        learned = {"psnr": self.report.total.psnr, "bytes": self.report.gpu_bytes}
        texture = {"psnr": self.blocks.psnr, "bytes": self.blocks.nbytes}
        texture |= {"ms": self.plain_ms}
        shape = {"size": list(self.blocks.size), "formats": self.blocks.formats}
        return {
            "replace": self.best == "learned",
            "best": self.best,
            "sentence": self.sentence,
            "source": {"bytes": self.usual_bytes},
            "learned": {
                **self.report.display.as_json(),
                **learned,
                "ms": self.learned_ms,
                "cost": self.cost,
            },
            "texture": {**self.blocks_lit.as_json(), **texture, **shape},
            "adapter": self.adapter,
            "clock": self.clock,
        }


def judge(
    source: MaterialSource, model: LearnedShader, report: MaterialReport, queries: Sequence[Any]
) -> MaterialVerdict:
    """The rival is baked at the first of the queries."""
    device, query, maps = model._device, queries[0], source.maps(queries[0])
    blocks = best_compressed(maps, report.gpu_bytes)
    textures = [*decoded_maps(maps, blocks).uploaded(device, 8), repeating_sampler(device)]
    ts = model._signature.to_ts(at_level(query, 0.0))
    plain = Lighting(device, textured_function(source.signature))
    learned = Lighting(device, model._function)

    def draw_blocks(
        encoder: wgpu.GPUCommandEncoder, frame: wgpu.GPUTexture, shot: Shot, _: Any
    ) -> None:
        plain.draw(encoder, frame, shot, ts, textures)

    def time(lighting: Lighting, bindings: Sequence[Any], _: Any) -> Any:
        draw = partial(lighting.draw, frame=wall, shot=Shot("wall", 0.5), ts=ts, bindings=bindings)
        return timed(device, PassTimer(device), lambda e, stamps: draw(e, timestamp_writes=stamps))

    wall = create_frame(device, TIMED_SIZE)
    rivals = [partial(time, learned, model._weight_bindings()), partial(time, plain, textures)]
    clock, (learned_ms, plain_ms) = median_times(rivals, [query])
    return MaterialVerdict(
        report,
        model._checkpoint.model.cost,
        blocks,
        lit_score(device, source.draw, draw_blocks, [query]),
        plan_bytes(plans(maps)[1], source.surface.size),
        bool(source.uniforms),
        learned_ms,
        plain_ms,
        describe(device.adapter),
        device.adapter.info["adapter_type"] == "CPU",
        clock,
    )
