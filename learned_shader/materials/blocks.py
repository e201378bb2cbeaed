"""A material's rival: plain block compression, scaled down until it takes the same bytes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import ispc_texcomp
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..base.arrays import Floats
from ..base.checks import Size
from ..codegen.mipmaps import SIDE, first_blocks, level_sizes
from ..media.resampling import filtered
from ..metrics.report import psnr_of
from ..signature.domains.surface import Surface
from ..sources.materials.levels import WHITE, Maps
from ..sources.materials.unpacking import rebuilt_blue

_BLOCK_BYTES = {1: 8, 4: 8, 5: 16, 7: 16}  # by the format's number
_SHARPENINGS = 2

# A texture's format, and the material's channels that it holds.
Plan = Sequence[tuple[int, Sequence[int]]]


class Compressed(NamedTuple):
    plan: Plan
    size: Size
    psnr: float  # over all channels of level 0, read bilinearly at the material's texels

    @property
    def formats(self) -> str:
        return ", ".join(f"BC{n}" for n in sorted({format for format, _ in self.plan})) or "BC1"

    @property
    def nbytes(self) -> int:
        return plan_bytes(self.plan, self.size)


def plan_bytes(plan: Plan, size: Size) -> int:
    return first_blocks(size)[-1] * sum(_BLOCK_BYTES[format] for format, _ in plan)


def plans(maps: Maps) -> list[Plan]:
    """The smallest, the usual and the finest. A channel that is constant costs nothing."""
    level, channels = maps.levels[0], maps.surface.channels
    varied = {
        role: list(range(own.start, own.stop))
        for role, own in channels.items()
        if np.ptp(level[..., own], (0, 1)).any()
    }
    colors = [own for role, own in varied.items() if len(own) == 3 and role != "normal"]
    singles = [own[0] for own in varied.values() if len(own) == 1]
    normals = [varied["normal"]] if "normal" in varied else []
    threes = (singles[at : at + 3] for at in range(0, len(singles), 3))
    smallest = [(1 if own[1:] else 4, own) for own in (*colors, *normals, *threes)]
    usual = [*((1, own) for own in colors), *((5, own[:2]) for own in normals)]
    every = [at for own in (*colors, singles, *(own[:2] for own in normals)) for at in own]
    fours = [every[at : at + 4] for at in range(0, len(every), 4)]
    finest = [({1: 4, 2: 5}.get(len(own), 7), own) for own in fours]
    return [smallest, [*usual, *((4, [at]) for at in singles)], finest]


def best_compressed(maps: Maps, nbytes: int) -> Compressed:
    def tried(plan: Plan) -> Compressed:
        size = _largest_size(plan, maps.surface.size, nbytes)
        found = _decoded(plan, maps.surface, _shrunk(maps.levels[0], size))
        squares = 0.0
        for at in range(maps.surface.outputs):
            enlarged = filtered(found[..., at : at + 1], maps.surface.size, repeats=True)
            errors = enlarged[..., 0] - maps.levels[0][..., at] / np.float32(WHITE)
            squares += float(np.square(errors).mean(dtype=np.float64))
        return Compressed(plan, size, psnr_of(squares / maps.surface.outputs))

    return max(map(tried, plans(maps)), key=lambda each: each.psnr)


def decoded_maps(maps: Maps, compressed: Compressed) -> Maps:
    """With all its levels. Each is made from the nearest larger one of the material's."""
    surface, levels = maps.surface, []
    for size in level_sizes(compressed.size):
        larger = [each for each in maps.levels if each.shape[1] >= size[0] and len(each) >= size[1]]
        found = _decoded(compressed.plan, surface, _shrunk([maps.levels[0], *larger][-1], size))
        levels.append(np.rint(WHITE * found).astype(np.uint16))
    return Maps(Surface(surface.roles, compressed.size, surface.spans), levels)


def _largest_size(plan: Plan, whole: Size, nbytes: int) -> Size:
    def sizes() -> Iterator[Size]:
        for blocks in range(math.ceil(max(whole) / SIDE), 0, -1):
            width, height = (SIDE * max(round(blocks * side / max(whole)), 1) for side in whole)
            yield width, height

    return next((size for size in sizes() if plan_bytes(plan, size) <= nbytes), (SIDE, SIDE))


def _shrunk(level: NDArray[np.uint16], size: Size) -> Floats:
    """Sharpened towards the texels that a bilinear sampler would enlarge with the least error."""
    whole, channels = level.shape[1::-1], []
    for at in range(level.shape[-1]):
        wanted = level[..., at : at + 1] / np.float32(WHITE)
        small = filtered(wanted, size, repeats=True)
        for _ in range(_SHARPENINGS if whole != size else 0):
            small += filtered(wanted - filtered(small, whole, repeats=True), size, repeats=True)
        channels.append(small)
    return np.dstack(channels).clip(0, 1)


def _decoded(plan: Plan, surface: Surface, shares: Floats) -> Floats:
    found = shares.copy()
    for format, channels in plan:
        found[..., channels] = _round_trip(format, shares[..., channels])
        normal = surface.channels.get("normal")
        if normal and normal.start + 1 in channels and normal.stop - 1 not in channels:
            found[..., normal.stop - 1] = rebuilt_blue(found[..., normal])
    return found


def _round_trip(format: int, shares: Floats) -> Floats:
    height, width, channels = shares.shape
    padding = [(0, -height % SIDE), (0, -width % SIDE), (0, 0)]
    texels = np.pad(np.rint(255 * shares).astype(np.uint8), padding, "edge")
    if format in (1, 7):
        texels = np.pad(texels, [(0, 0), (0, 0), (0, 4 - channels)], constant_values=255)
    size = texels.shape[1], len(texels)
    picture = ispc_texcomp.RGBASurface(texels.tobytes(), *size, texels[0].nbytes)
    if format == 7:
        profile = ispc_texcomp.BC7EncSettings.from_profile(
            "alpha_basic" if channels > 3 else "basic"
        )
        data = ispc_texcomp.compress_blocks_bc7(picture, profile)
    else:
        data = getattr(ispc_texcomp, f"compress_blocks_bc{format}")(picture)
    mode = {4: "L", 5: "RGB"}.get(format, "RGBA")
    decoded = np.atleast_3d(np.asarray(Image.frombytes(mode, size, data, "bcn", format)))
    return np.asarray(decoded[:height, :width, :channels] / np.float32(255))
