"""The textures that Godot makes from a description: gradients, curves and noise."""

from __future__ import annotations

import numpy as np

from .....base.arrays import Floats
from .....base.checks import MAX_PIXELS, Size
from .....glsl.errors import GlslError
from .....media.images import converted
from .noise import noise_bytes
from .resources import Resource

# OKLab is linear in the cube roots of these mixtures of linear light.
_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_CONSTANT, _CUBIC, _OKLAB = 1, 2, 2  # a gradient's modes, and its last colour space


def pixels_of(texture: Resource) -> Floats:
    name = f"Its {texture.type} in {texture.path.name}"
    if texture.type not in _MAKERS:
        raise GlslError(f"{name} cannot be made here. Save it as an image")
    try:
        return _MAKERS[texture.type](texture).astype(np.float32)
    except GlslError as error:
        raise GlslError(f"{name} cannot be made here, as {error}") from None
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        raise GlslError(f"{name} is malformed: {error}") from None


def has_mipmaps(texture: Resource) -> bool:
    return texture.type == "NoiseTexture2D" and texture.values.get("generate_mipmaps") is not False


def _size(texture: Resource, width: int, height: int) -> Size:
    size = int(texture.number("width", width)), int(texture.number("height", height))
    if min(size) < 1 or size[0] * size[1] > MAX_PIXELS:
        raise GlslError(f"it is {size[0]}x{size[1]}, and the limit is {MAX_PIXELS:,} pixels")
    return size


def _width(texture: Resource) -> int:
    return _size(texture, 256 if texture.version == 4 else 2048, 1)[0]


def _colors(gradient: Resource | None, places: Floats) -> Floats:
    if not gradient:
        raise GlslError("it has no gradient")
    offsets = np.array(gradient.numbers("offsets", 0, 1))
    colors = np.array(gradient.numbers("colors", 0, 0, 0, 1, 1, 1, 1, 1), float).reshape(-1, 4)
    order = np.argsort(offsets, kind="stable")
    offsets, colors = offsets[order], colors[order]
    mode, space = (gradient.number(f"interpolation_{key}", 0) for key in ("mode", "color_space"))
    colors = converted(colors, "srgb", "linear") if space else colors
    if space == _OKLAB:
        colors[:, :3] = np.cbrt(colors[:, :3] @ _TO_CONES.T)
    first = np.searchsorted(offsets, places, "right") - 1
    at = [(first + step).clip(0, len(offsets) - 1) for step in (-1, 0, 1, 2)]
    gap = (offsets[at[2]] - offsets[at[1]]) * (mode != _CONSTANT)
    t = np.where(gap > 0, (places - offsets[at[1]]) / np.maximum(gap, 1e-30), 0)[..., None]
    before, a, b, after = (colors[each] for each in at)
    found = (
        _cubic(a, b, (b - before) / 2, (after - a) / 2, t) if mode == _CUBIC else a + t * (b - a)
    )
    if space == _OKLAB:
        found[..., :3] = found[..., :3] ** 3 @ np.linalg.inv(_TO_CONES).T
    return converted(found, "linear", "srgb") if space else found


def _cubic(a: Floats, b: Floats, leaving: Floats, arriving: Floats, t: Floats) -> Floats:
    """With those slopes at its ends."""
    rise = b - a
    return a + t * (rise + (1 - t) * ((1 - t) * (leaving - rise) - t * (arriving - rise)))


def _stored(texture: Resource, colors: Floats) -> Floats:
    return colors if texture.number("use_hdr", 0) else _in_bytes(colors, 0.5)


def _in_bytes(colors: Floats, offset: float = 1e-4) -> Floats:
    return np.asarray(np.floor(255 * colors.clip(0, 1) + offset) / 255)


def _gradient_1d(texture: Resource) -> Floats:
    places = np.linspace(0, 1, _width(texture))[None]
    return _stored(texture, _colors(texture.part("gradient"), places))


def _gradient_2d(texture: Resource) -> Floats:
    sides = (np.linspace(0, 1, side) for side in _size(texture, 64, 64))
    start, end = np.array([texture.numbers("fill_from", 0, 0), texture.numbers("fill_to", 1, 0)])
    away, way = np.dstack(np.meshgrid(*sides)) - start, end - start
    turn = np.arctan2(away[..., 1], away[..., 0]) - np.arctan2(way[1], way[0])
    with np.errstate(all="ignore"):
        fills = [
            away @ way / (way @ way),
            np.linalg.norm(away, axis=-1) / np.linalg.norm(way),
            np.abs(away).max(-1) / np.abs(way).max(),
            turn / (2 * np.pi) % 1,
        ]
    places = np.where(way.any(), fills[int(texture.number("fill", 0))], 0)
    repeated = [places.clip(0, 1), places % 1, 1 - np.abs(1 - np.abs(places) % 2)]
    places = repeated[int(texture.number("repeat", 0))]
    return _stored(texture, _colors(texture.part("gradient"), places))


def _heights(curve: Resource | None, width: int) -> Floats:
    """A cubic from each point to the next. Godot bakes it, and reads that linearly."""
    points = np.array(curve.numbers("_data") if curve else []).reshape(-1, 6)
    if not curve or not len(points):
        return np.zeros(width)
    x, y, left, right = points[:, :4].T
    low, high = curve.numbers("_limits", 0, 1, 0, 1)[2:]
    baked = np.linspace(low, high, int(min(curve.number("bake_resolution", 100), 1000)))
    a = (np.searchsorted(x, baked, "right") - 1).clip(0)
    b = (a + 1).clip(max=len(x) - 1)
    gap = x[b] - x[a]
    t = np.where(gap > 1e-6, (baked - x[a]) / np.maximum(gap, 1e-6), 1).clip(0, 1)
    heights = _cubic(y[a], y[b], gap * right[a], gap * left[b], t)
    heights[[0, -1]] = y[[0, -1]]
    return np.asarray(np.interp(np.arange(width) / width, baked, heights))


def _curves(texture: Resource) -> Floats:
    width = _width(texture)
    keys = ["curve"] * 3 if texture.type == "CurveTexture" else ["curve_x", "curve_y", "curve_z"]
    channels = [_heights(texture.part(key), width) for key in keys]
    if texture.number("texture_mode", texture.version == 3):
        channels[1:] = np.zeros((2, width))
    return np.dstack([*channels, np.ones(width)])


def _noise(texture: Resource) -> Floats:
    grey = noise_bytes(texture, _size(texture, 512, 512)) / 255
    ramp, ones = texture.part("color_ramp"), np.ones_like(grey)
    pixels = _in_bytes(_colors(ramp, grey)) if ramp else np.dstack([grey, grey, grey, ones])
    if not texture.number("as_normal_map", 0):
        return pixels
    height = pixels[..., 0] * texture.number("bump_strength", 8)
    across, down = (np.roll(height, -1, axis) - height for axis in (1, 0))
    normals = np.dstack([-across, down, ones])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return _in_bytes(np.dstack([normals / 2 + 0.5, ones]))


_MAKERS = {
    "GradientTexture": _gradient_1d,
    "GradientTexture1D": _gradient_1d,
    "GradientTexture2D": _gradient_2d,
    "CurveTexture": _curves,
    "CurveXYZTexture": _curves,
    "NoiseTexture2D": _noise,
}
