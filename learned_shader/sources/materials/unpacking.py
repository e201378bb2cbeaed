"""From a map's pixels to the numbers of each role, in one convention."""

from __future__ import annotations

import numpy as np

from ...base.arrays import Floats
from ...media.images import converted
from ...media.resampling import filtered
from ...signature.roles import ROLES
from .names import Packing

# A normal map holds vectors, and not their usual encoding, if it is signed or of length 1.
_SIGNED, _UNIT_SLACK = -0.05, 0.01
_STRAIGHT_OUT = np.array([0, 0, 1], np.float32)
_MOST_PIXELS, _CLEAR = 1024, 0.1  # along each side, and of a correlation


def role_numbers(role: str, packing: Packing, pixels: Floats, color_space: str) -> Floats:
    """`pixels` is RGBA. A normal map is left with its green as it is."""
    channels = packing.roles[role]
    numbers = pixels[..., ["rgba".index(letter) for letter in channels.lstrip("-")]]
    if ROLES[role].is_color:
        return converted(numbers.clip(0), color_space, "srgb")
    if role == "normal":
        return _whole_normals(numbers)
    return 1 - numbers if channels.startswith("-") else numbers


def _whole_normals(numbers: Floats) -> Floats:
    lengths = np.linalg.norm(numbers[:: max(len(numbers) // 64, 1)], axis=-1)
    if numbers.min() < _SIGNED or np.abs(lengths - 1).max() < _UNIT_SLACK:
        numbers = unit(numbers) / 2 + 0.5
    blue = numbers[..., 2]
    if blue.max() == blue.min() <= 0.5 + 1 / 255:  # It has two channels, as BC5 does.
        blue[:] = rebuilt_blue(numbers)
    return numbers


def rebuilt_blue(normals: Floats) -> Floats:
    return np.asarray(np.sqrt((1 - np.square(2 * normals[..., :2] - 1).sum(-1)).clip(0)) / 2 + 0.5)


def unit(vectors: Floats) -> Floats:
    """One with no length points straight out."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.where(lengths > 1e-6, vectors / np.maximum(lengths, 1e-6), _STRAIGHT_OUT)


def is_y_down(normals: Floats) -> bool | None:
    """Whether its green points down the picture, as DirectX has it. None if that is unclear.

    A surface's slope along x changes down the picture just as its slope down the picture changes
    along x. With green up, the two have opposite signs.
    """
    vectors = 2 * _middle(normals) - 1
    red, green = np.moveaxis(vectors[..., :2] / np.maximum(vectors[..., 2:], 0.2), -1, 0)
    return _agree(red[2:, 1:-1] - red[:-2, 1:-1], green[1:-1, 2:] - green[1:-1, :-2])


def is_y_down_by(normals: Floats, heights: Floats) -> bool | None:
    """The same, from its height map. That also tells for planks, which slope only one way."""
    green = _middle(normals)[1:-1, :, 1]
    own = _middle(filtered(heights, (normals.shape[1], len(normals)), repeats=True))[..., 0]
    return _agree(green - green.mean(), own[:-2] - own[2:])


def _middle(pixels: Floats) -> Floats:
    rows, columns = (max((side - _MOST_PIXELS) // 2, 0) for side in pixels.shape[:2])
    return pixels[rows:, columns:][:_MOST_PIXELS, :_MOST_PIXELS].astype(np.float64)


def _agree(one: Floats, other: Floats) -> bool | None:
    """Whether they rise together or go against each other, if either is clear."""
    scale, agreement = np.sqrt(np.square(one).sum() * np.square(other).sum()), (one * other).sum()
    chance = 4 / np.sqrt(max(one.size, 1))
    return bool(agreement > 0) if abs(agreement) > max(_CLEAR, chance) * scale else None


def with_y_up(normals: Floats, y_down: bool) -> Floats:
    if y_down:
        normals[..., 1] = 1 - normals[..., 1]
    return normals
