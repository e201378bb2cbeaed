"""Scores a material: each map, each level, and lit pictures from near and far."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import wgpu

from ..base.arrays import Floats
from ..metrics.display import Display
from ..metrics.error_sums import ErrorSums
from ..metrics.flip import flip_errors, has_flip
from ..metrics.report import Metrics, PixelErrors, pixel_errors, pooled
from ..mlp.shader import LearnedShader
from ..signature.domains.surface import Surface
from ..signature.space import FrameQuery, ParameterSpace
from ..sources.materials.lighting import Shot
from ..sources.materials.source import MaterialSource
from ..sources.materials.unpacking import unit
from .drawing import DrawLit, level_of, lit, lit_pixels
from .report import MaterialReport

SHOT_SIZE = (256, 256)
# Enlarged; on its own texels, in four places; between levels; from afar; and at a grazing angle.
SHOTS = (
    Shot("ball", -1.5, (0.0, 0.0)),
    *(Shot("ball", 0.0, (u, v)) for u in (0.25, 0.75) for v in (0.25, 0.75)),
    Shot("ball", 1.5),
    Shot("ball", 3.5),
    Shot("floor"),
)
_SETTINGS = 8
_ROWS_AT_ONCE = 256


def scored_settings(space: ParameterSpace) -> list[FrameQuery]:
    """Where its sliders start, and then places that training did not use."""
    unseen = space.unseen(None, [0.0])[: _SETTINGS - 1] if space.uniforms else []
    return list(dict.fromkeys([space.at(0.0), *unseen]))


def score(source: MaterialSource, model: LearnedShader, queries: Sequence[Any]) -> MaterialReport:
    surface, saved = source.surface, model._checkpoint
    low, high = surface.limits
    found: list[dict[str, list[PixelErrors]]] = [{} for _ in range(surface.levels)]
    angles = []
    for query in queries:
        maps = source.maps(query)
        for level, errors in enumerate(found):
            for role, numbers in level_of(model, level, query).items():
                own, wanted = surface.channels[role], maps.shares(role, level)
                shares = (numbers - low[own]) / (high - low)[own]
                errors.setdefault(role, []).append(errors_of(shares, wanted))
                if role == "normal" and not level:
                    angles.append(mean_angle(shares, wanted))
    rows = tuple(_row(surface, level, errors) for level, errors in enumerate(found))
    return MaterialReport(
        rows,
        rows[0],
        display=lit_score(model._device, source.draw, lit(model), queries),
        roles={role: _together(own).psnr for role, own in found[0].items()},
        degrees=float(np.mean(angles)) if angles else None,
        gpu_bytes=saved.gpu_bytes,
        fallback_bytes=saved.fallback_bytes,
    )


def errors_of(found: Floats, wanted: Floats) -> PixelErrors:
    """Its `pixels` count every channel."""
    errors = np.abs(found - wanted)
    mse = float(np.square(errors).mean(dtype=np.float64))
    return pixel_errors(errors.size, mse, float(errors.max()), 1.0)


def mean_angle(found: Floats, wanted: Floats) -> float:
    """In degrees, between two normal maps."""
    total = 0.0
    for top in range(0, len(found), _ROWS_AT_ONCE):
        one, other = (unit(2 * each[top : top + _ROWS_AT_ONCE] - 1) for each in (found, wanted))
        chords = np.linalg.norm(one - other, axis=-1)
        total += float(np.arcsin(np.minimum(chords / 2, 1)).sum(dtype=np.float64))
    return math.degrees(2 * total / math.prod(found.shape[:2]))


def lit_score(
    device: wgpu.GPUDevice, source: DrawLit, rival: DrawLit, queries: Sequence[Any]
) -> Display:
    """Each shot is at the next of the queries."""
    sums, flips = ErrorSums(), []
    for number, shot in enumerate(SHOTS):
        query = queries[number % len(queries)]
        wanted, found = (lit_pixels(device, d, SHOT_SIZE, shot, query) for d in (source, rival))
        shown = np.where(wanted[..., 3:] > 0, wanted[..., :3], np.float32(np.nan))
        sums.add(query, shown, found[..., :3])
        flips += [flip_errors(shown, found[..., :3])] if has_flip() else []
    return replace(sums.display(), flip=float(np.concatenate(flips).mean()) if flips else None)


def _together(errors: Sequence[PixelErrors]) -> PixelErrors:
    return pooled(errors, 1.0) or errors[0]


def _row(surface: Surface, level: int, roles: dict[str, list[PixelErrors]]) -> Metrics:
    errors = _together([each for own in roles.values() for each in own])
    errors = replace(errors, pixels=errors.pixels // surface.outputs)
    return Metrics(level, surface.level_sizes[level], 1.0, 1.0, "all", errors, errors, None)
