"""A small material that tiles, and ways to save it."""

from functools import cache

import numpy as np
from PIL import Image

from learned_shader.checkpoint.checkpoint import Checkpoint
from learned_shader.materials.planning import model_for
from learned_shader.signature.domains.surface import Surface
from learned_shader.signature.signature import Signature
from learned_shader.signature.uniforms import Uniform

AMBIENT_CG = {
    "Color": "color",
    "NormalGL": "normal",
    "Roughness": "roughness",
    "Metalness": "metalness",
    "AmbientOcclusion": "occlusion",
    "Displacement": "height",
}
WET = Uniform.checked("wet", (0, 2))


def waves(size, seed, scale):
    """Smooth noise from 0 to 1, with features of about `scale` texels."""
    y, x = np.meshgrid(*(np.fft.fftfreq(side) for side in size[::-1]), indexing="ij")
    noise = np.fft.fft2(np.random.default_rng(seed).normal(size=size[::-1]))
    smooth = np.fft.ifft2(noise * np.exp(-(x * x + y * y) * scale**2)).real
    return (smooth - smooth.min()) / np.ptp(smooth)


@cache
def material(size=(64, 64)):
    """Each role's numbers, in whole 255ths. Like a real one's, its maps share their detail."""
    height, stain = waves(size, 0, 12), waves(size, 1, 40)
    right, down = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
    normal = np.dstack([-4 * right, 4 * down, np.ones_like(height)])
    roles = {
        "color": np.dstack([0.25 + 0.6 * height, 0.2 + 0.5 * stain, 0.6 - 0.4 * height]),
        "opacity": 0.2 + 0.8 * stain,
        "normal": normal / np.linalg.norm(normal, axis=-1, keepdims=True) / 2 + 0.5,
        "roughness": 0.4 + 0.5 * stain,
        "metalness": (3 * stain - 1.3).clip(0, 1),
        "occlusion": 0.3 + 0.7 * height,
        "height": height,
        "emission": (height[..., None] - 0.5).clip(0) * [1.2, 0.6, 0],
    }
    return {role: np.rint(255 * np.atleast_3d(own)) / 255 for role, own in roles.items()}


def save(path, *channels):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.rint(255 * np.dstack(channels)).astype(np.uint8)
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(path)
    return path


def saved_set(folder, size=(64, 64), names=AMBIENT_CG):
    for name, role in names.items():
        save(folder / f"Rock030_1K-PNG_{name}.png", material(size)[role])
    return folder


def signature_of(roles=("color", "normal", "roughness"), size=(64, 40), uniforms=()):
    surface = Surface(roles, size)
    return Signature(
        (surface.level_axis,),
        surface,
        surface.outputs,
        color_space="srgb",
        uniforms=uniforms,
        parameter_name="level",
    )


def random_material(latents="bc5", **shape):
    """Its outputs lie mostly between 0 and 1, so that clamping hides no error."""
    model = model_for(signature_of(**shape), {"latents": latents, "bits_per_texel": 20})
    weights, random = model.initial_parameters(1), np.random.default_rng(1)
    weights[model.network_size :] = random.uniform(-0.4, 0.4, model.encoding_size)
    model.layers[-1].weight(weights)[:] *= 0.2
    model.layers[-1].bias(weights)[:] = 0.5
    return Checkpoint(model, model.rounded(weights).astype(np.float16))


def psnr(found, wanted):
    return -10 * np.log10(np.mean(np.square(np.asarray(found, float) - wanted)) + 1e-12)
