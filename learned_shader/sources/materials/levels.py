"""A material's maps with all their mip levels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.checks import Size
from ...codegen.mipmaps import level_sizes, uploaded_levels
from ...media.images import converted
from ...media.resampling import filtered
from ...signature.domains.surface import Surface
from ...signature.roles import ROLES
from .unpacking import unit

Span = tuple[str, float, float]
WHITE = 2**16 - 1
_SLACK = 2 / 255  # past 0 or 1, which is clipped and needs no span


@dataclass(frozen=True)
class Maps:
    surface: Surface
    # Each is height x width x the surface's outputs, from 0 to WHITE across its limits.
    levels: Sequence[NDArray[np.uint16]]

    @classmethod
    def of(
        cls, roles: Iterable[tuple[str, Floats]], size: Size, spans: Sequence[Span] | None = None
    ) -> Maps:
        """From each role's numbers, at any size. Without `spans`, it takes those that they need."""
        chains, used = {}, {}
        for role, numbers in roles:
            own = [span_of(role, numbers)] if spans is None else spans
            used[role] = next((each for each in own if each and each[0] == role), None)
            _, low, high = used[role] or (role, 0.0, 1.0)
            chains[role] = [
                np.rint(((level - low) * (WHITE / (high - low))).clip(0, WHITE)).astype(np.uint16)
                for level in _chain(role, numbers, size)
            ]
        order = tuple(role for role in ROLES if role in chains)
        levels = [np.dstack(each) for each in zip(*map(chains.pop, order), strict=True)]
        return cls(Surface(order, size, tuple(filter(None, map(used.get, order)))), levels)

    def shares(self, role: str, level: int) -> Floats:
        """From 0 to 1, as a network learns them."""
        return self.levels[level][..., self.surface.channels[role]] / np.float32(WHITE)

    def numbers(self, role: str, level: int) -> Floats:
        low, high = self.surface.limits[:, self.surface.channels[role]]
        return np.asarray(low + (high - low) * self.shares(role, level))

    def uploaded(self, device: wgpu.GPUDevice, bits: int = 16) -> list[wgpu.GPUTextureView]:
        """Its shares, four to a texture."""

        def texels(level: NDArray[np.uint16], first: int) -> NDArray[np.generic]:
            four = np.zeros((*level.shape[:2], 4), np.float16 if bits == 16 else np.uint8)
            for at, channel in enumerate(np.moveaxis(level[..., first : first + 4], -1, 0)):
                four[..., at] = table[channel]
            return four

        shares = np.arange(WHITE + 1) / WHITE
        table = shares.astype(np.float16) if bits == 16 else np.rint(255 * shares).astype(np.uint8)
        format = "rgba16float" if bits == 16 else "rgba8unorm"
        return [
            uploaded_levels(device, format, [texels(level, first) for level in self.levels])
            for first in range(0, self.surface.outputs, 4)
        ]


def span_of(role: str, numbers: Floats) -> Span | None:
    """Of three digits, so that another driver's last bits do not change the model."""
    low, high = float(numbers.min()), float(numbers.max())
    if role not in ("height", "emission") or (low >= -_SLACK and high <= 1 + _SLACK):
        return None
    low = min(low, 0.0) if ROLES[role].is_color or low == high else low
    step = 2.0 ** math.floor(math.log2(max(high - low, abs(low) / 1000)) - 7)
    return role, math.floor(low / step) * step, (math.floor(high / step) + 1) * step


def _chain(role: str, numbers: Floats, size: Size) -> Iterator[Floats]:
    """Colours are averaged in linear light. Normals are averaged as unit vectors, and each level's
    are made so again."""
    is_color, is_whole = ROLES[role].is_color, numbers.shape[1::-1] == size
    if is_whole:
        yield numbers
    values = converted(numbers, "srgb", "linear") if is_color else numbers
    values = unit(2 * values - 1) if role == "normal" else values
    for own in level_sizes(size)[is_whole:]:
        values = filtered(values, own, repeats=True)
        if role == "normal":
            yield unit(values) / 2 + 0.5
        else:
            yield converted(values, "linear", "srgb") if is_color else values
