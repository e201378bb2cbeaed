"""A model of each kind, for the tests that load exports in their hosts."""

import base64
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import imageio.v3 as imageio
import numpy as np

from learned_shader import LearnedShader
from learned_shader.checkpoint.checkpoint import Checkpoint
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.media.images import to_bytes
from learned_shader.mlp import reference
from learned_shader.signature.points import PointTextures, Slice
from learned_shader.signature.uniforms import Setting, Uniform

from support import (
    COMPRESSED,
    FUNCTION,
    HOSTILE_CREDIT,
    MOTION,
    ROOT,
    SLIDERS,
    altered,
    drawn,
    random_checkpoint,
    random_filter,
)

SIZE = WIDTH, HEIGHT = 320, 180
LEAST_PSNR = 48
SET = {"t": 2, "lit": True, "light": (0.6, 0, -0.8)}
UNIFORMS = {"t_value": 2, "lit_value": True, "light": (0.6, 0, -0.8), "noise_z": 1.5}


class Case(NamedTuple):
    saved: Checkpoint
    uniforms: dict  # as a host names them
    parameter: object  # the same, as `evaluate` takes it


_CREDITED = {"credit": HOSTILE_CREDIT}


def _modest(description, *arguments, **options):
    """Its colours lie mostly between black and white, so that clipping hides no error."""
    saved = random_checkpoint(description, *arguments, **options)
    weights, last = saved.weights.copy(), saved.model.layers[-1]
    fields = np.random.default_rng(0).uniform(-1, 1, (999, len(saved.signature.fields)))
    outputs = reference.activations(saved.model, weights.astype(float), fields)[-1]
    gain = 0.15 / outputs.std(0)
    last.weight(weights)[:] *= gain[:, None]
    last.bias(weights)[:] = 0.5 + gain * (last.bias(weights) - outputs.mean(0))
    return Checkpoint(saved.model, weights, _CREDITED)


@cache
def cases():
    def grid(size, channels, bits):
        return {"size": size, "channels": channels, "bits": bits}

    def at(parameter, saved):
        return Case(saved, {"parameter": parameter, "playback_speed": 0}, parameter)

    def with_grids(*grids, **keys):
        return {"hidden": [16], "bands": 1, "grids": list(grids), **keys}

    mixed = with_grids(grid([9, 7, 5], 4, 16), grid([6, 5, 1], 1, 16), grid([7, 9, 3], 2, 16))
    packed = with_grids(grid([9, 7, 5], 4, 8), grid([6, 5, 1], 2, 4))
    flat = with_grids(grid([9, 7, 1], 2, 8))
    sliders = {"sun": 0.9, "noise": (0.25, 2, 1.5), **SET}
    still = {"playback_speed": 0, "parameter": 0.5, "sun": 0.9}
    clashing = [Uniform.checked(name, (0, 1)) for name in ("COLOR", "luminance", "Time")]
    return {
        "atmosphere": Case(
            read_checkpoint(ROOT / "assets" / "atmosphere"),
            {**still, "sun": 0.15, "haze": 0.8, "ground": 0.3},
            {"parameter": 0.5, "sun": 0.15, "haze": 0.8, "ground": 0.3},
        ),
        "grids": at(0.3, _modest(mixed)),
        "packed": at(-0.4, altered(_modest(packed), color_space="srgb")),
        "motion": at(0.3, _modest(MOTION)),
        "compressed": at(0.3, _modest(COMPRESSED)),
        "loop": at(2.3, _modest(packed, repeats=True)),
        "sky": at(0.3, _modest(with_grids(grid([8, 5, 2], 2, 16), domain="direction"))),
        "sliders": Case(
            _modest({}, SLIDERS),
            {**still, **UNIFORMS, "noise_x": 0.25},
            {"parameter": 0.5, **sliders},
        ),
        "function": Case(_modest(flat, FUNCTION), UNIFORMS, Setting(sliders)),
        "clashing": Case(
            _modest({"hidden": [16]}, replace(SLIDERS, uniforms=tuple(clashing))),
            {"playback_speed": 0, "parameter": 0.5},
            {"parameter": 0.5},
        ),
        "many": Case(
            _modest({"hidden": [16], "outputs": 7}, [(0, 1), (2, 4)]),
            {"parameter": 0.25, "parameter1": 2.5, "playback_speed": 0, "shown_part": 1},
            (0.25, 2.5),
        ),
    }


NAMES = ["atmosphere", "grids", "packed", "motion", "loop", "sky", "sliders", "function", "many"]
NAMES += ["clashing"]  # Each of its sliders has a name that one of the engines uses.


def rays():
    """Of a camera that looks along -z, and sees 90 degrees from top to bottom."""
    x, y = np.meshgrid(*((np.arange(side) + 0.5 - side / 2) / (HEIGHT / 2) for side in SIZE))
    return np.stack([x, -y, -np.ones_like(x)], -1)


def expected(device, name):
    """In eight-bit sRGB, as `render` writes it. A sky, or a second target, is the reference's."""
    saved, _, parameter = cases()[name]
    signature, weights = saved.signature, saved.weights.astype(float)
    if name == "sky":
        x, y, z = np.moveaxis(rays(), -1, 0).reshape(3, -1)
        place = [np.arctan2(x, -z) / np.pi, -2 * np.arctan2(y, np.hypot(x, z)) / np.pi]
        pixels = reference.forward(saved.model, weights, np.stack([*place, 0 * x + parameter], 1))
    elif name == "many":
        fields = np.pad(reference.pixel_inputs(*SIZE, -0.5), [(0, 0), (0, 1)], "edge")
        pixels = reference.forward(saved.model, weights, fields)[:, 4:]
    elif name == "function":
        inputs = PointTextures(device, signature.adjustable).of(Slice(parameter), SIZE)
        pixels = drawn(device, LearnedShader(device, saved), size=SIZE, inputs=inputs)
    else:
        pixels = drawn(device, LearnedShader(device, saved), parameter, SIZE)
    pixels = signature.displayed(pixels).reshape(HEIGHT, WIDTH, -1)
    return to_bytes(pixels[..., :3], signature.color_space)


def modest_filter(name, scale):
    """Every weight shows, but the result stays a picture."""
    saved = random_filter(name, scale)
    for tensor in saved.model.tensors(saved.weights)[-2:]:
        tensor.values[:] *= 0.3
    return Checkpoint(saved.model, saved.weights, _CREDITED)


def sample_picture():
    pixels = imageio.imread(ROOT / "tests" / "data" / "images" / "scenes.jpg", mode="RGBA")
    height, width = pixels.shape[:2]
    return pixels[height // 2 :, width // 8 :][:136, :240] / np.float32(255)


def from_url(url):
    return imageio.imread(base64.b64decode(url.partition(",")[2]))


def assert_alike(found, wanted, screenshot=None):
    """With SCREENSHOTS set to a folder, this also saves the pictures that the manual shows."""
    if screenshot and (folder := os.environ.get("SCREENSHOTS")):
        imageio.imwrite(Path(folder, f"{screenshot}.png"), found[..., :3])
    assert wanted.std() > 8
    assert found.shape[:2] == wanted.shape[:2]
    error = np.mean(np.square(found[..., :3].astype(float) - wanted[..., :3]))
    psnr = 10 * np.log10(255**2 / max(error, 1e-6))
    assert psnr >= LEAST_PSNR, f"{psnr:.1f} dB"
