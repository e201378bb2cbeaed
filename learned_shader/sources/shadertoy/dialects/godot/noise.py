"""The grey of Godot 4's NoiseTexture2D, byte for byte. FastNoiseLite gives the noise itself."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....base.checks import Size
from .....glsl.errors import GlslError
from .resources import Resource

Bytes = NDArray[np.int32]

# Godot's defaults. It has the library's names for them, and its numbers for each choice.
_NUMBERS = {
    "frequency": 0.01,
    "fractal_lacunarity": 2,
    "fractal_gain": 0.5,
    "fractal_weighted_strength": 0,
    "fractal_ping_pong_strength": 2,
    "cellular_jitter": 1,
}
_CHOICES = {
    "noise_type": ("NoiseType", 1),
    "fractal_type": ("FractalType", 1),
    "cellular_distance_function": ("CellularDistanceFunction", 0),
    "cellular_return_type": ("CellularReturnType", 1),
}
_MOST_OCTAVES = 32


def noise_bytes(texture: Resource, size: Size) -> Bytes:
    noise = texture.part("noise")
    if not noise or noise.type != "FastNoiseLite":
        raise GlslError("its noise is not a FastNoiseLite")
    if noise.number("domain_warp_enabled", 0):
        raise GlslError("its noise has a domain warp")
    is_seamless, skirt = texture.number("seamless", 0), texture.number("seamless_blend_skirt", 0.1)
    margins = [max(1, int(np.float32(side) * np.float32(min(skirt, 1)))) for side in size]
    width, height = np.add(size, margins) if is_seamless else size
    places = np.indices((1, height, width), np.float32)[::-1].reshape(3, -1)
    places += np.array(noise.numbers("offset", 0, 0, 0), np.float32)[:, None]
    axes = 3 if texture.number("in_3d_space", 0) else 2
    values = _generator(noise).gen_from_coords(places[:axes])
    if texture.number("normalize", 1):
        values = (values - values.min()) / (np.ptp(values) or np.float32(1)) * 255
    else:
        values = values * 127.5 + 127.5
    codes: Bytes = values.clip(0, 255).astype(np.int32).reshape(height, width)
    codes = 255 - codes if texture.number("invert", 0) else codes
    return _wrapped(_wrapped(codes.T, size[0]).T, size[1]) if is_seamless else codes


def _generator(noise: Resource) -> Any:
    try:
        from pyfastnoiselite import pyfastnoiselite as library
    except ImportError:
        raise GlslError("its noise needs `pip install pyfastnoiselite`") from None
    generator = library.FastNoiseLite(int(noise.number("seed", 0)))
    for key, number in _NUMBERS.items():
        setattr(generator, key, noise.number(key, number))
    generator.fractal_octaves = int(min(noise.number("fractal_octaves", 5), _MOST_OCTAVES))
    for key, (name, default) in _CHOICES.items():
        setattr(generator, key, getattr(library, name)(int(noise.number(key, default))))
    return generator


def _wrapped(codes: Bytes, count: int) -> Bytes:
    """That many rows. Those beyond fade into the first, and the seam goes to the middle."""
    extra = codes[count:]
    ramp = ((np.arange(len(extra), dtype=np.float32) / len(extra) - 0.1) / 0.8).clip(0, 1)
    share = (255 * (1 - ramp * ramp * (3 - 2 * ramp))).astype(np.int32)[:, None]
    faded = ((share + 1) * extra + (256 - share) * codes[: len(extra)]) >> 8
    return np.roll(np.concatenate([faded, codes[len(extra) : count]]), -(count // 2), 0)
