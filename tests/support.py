"""Helpers that the tests share."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from learned_shader.checkpoint.checkpoint import Checkpoint
from learned_shader.conv.model import FilterModel
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.gpu.textures import blank_frame, read_texture
from learned_shader.gpu.tuning import TUNINGS
from learned_shader.mlp import reference
from learned_shader.mlp.check import first_gradient
from learned_shader.mlp.description import build_model
from learned_shader.mlp.model import TINY
from learned_shader.sampling.holdout import held_out
from learned_shader.signature.axis import Axis
from learned_shader.signature.signature import Signature
from learned_shader.signature.uniforms import Uniform
from learned_shader.sources.function import function_signature

ROOT = Path(__file__).parent.parent
RELEASED = ROOT / "tests" / "release" / "checkpoints"
SCHEMA_1 = RELEASED / "schema1"
SCHEMA_2 = RELEASED / "schema2"
FILTER = RELEASED / "filter"
LUMA = RELEASED / "luma"
NEBULA = ROOT / "assets" / "nebula"
HEAD = "fn scene(xy: vec2f, parameter: f32) -> vec4f {\n"
ABORTS_THE_COMPILER = (
    "fn f(p: ptr<function, f32>) { *p = 1.0; }\n"
    f"{HEAD} var a = array<f32, 2>(); f(&a[0]); return vec4f(a[0]); }}"
)
HOSTILE_TEXT = "a\n#error\r*/ @fragment </script><script>throw 1</script> {{ 1 }} \u2028é ??/ \\"
HOSTILE_CREDIT = f"{HOSTILE_TEXT}\n//!HOOK MAIN\n// checksum 00000000\n`${{1}}` \x1b[2J it's \"f(x)"
COMMAND = [sys.executable, "-m", "learned_shader"]

# From the WebGPU specification. Unless asked, wgpu gives a device all that its adapter has.
DEFAULT_LIMITS = {
    "max-texture-dimension-2d": 8192,
    "max-bind-groups": 4,
    "max-sampled-textures-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 65536,
    "max-storage-buffer-binding-size": 2**27,
    "max-buffer-size": 2**28,
    "min-uniform-buffer-offset-alignment": 256,
    "min-storage-buffer-offset-alignment": 256,
    "max-color-attachment-bytes-per-sample": 32,
    "max-compute-workgroup-storage-size": 16384,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-size-y": 256,
    "max-compute-workgroup-size-z": 64,
    "max-compute-workgroups-per-dimension": 65535,
}


def lacking(what):
    """Skips the test, except in CI, where everything must run."""
    report = pytest.fail if os.environ.get("CI") else pytest.skip
    report(f"needs {what}; `make test` installs it on Debian")


def first_is_quick(*cases):
    """For `parametrize`. `make test` runs only the first case, and `make test-all` the rest."""
    rest = (each if isinstance(each, tuple) else (each,) for each in cases[1:])
    return [cases[0], *(pytest.param(*each, marks=pytest.mark.slow) for each in rest)]


def program(name):
    return shutil.which(name) or lacking(name)


def gradient_image(width=40, height=24):
    x, y, _ = reference.pixel_inputs(width, height, 0).T
    rgba = np.stack([0.5 + 0.4 * x, 0.5 - 0.3 * y, 0.4 + 0.3 * x * y, np.ones_like(x)], -1)
    return rgba.reshape(height, width, 4).astype(np.float32)


def flat_image(value, width=40, height=24):
    return np.full((height, width, 4), (value, value, value, 1), np.float32)


def noise_image(width, height, seed=0):
    image = np.random.default_rng(seed).random((height, width, 4), np.float32)
    image[..., 3] = 1
    return image


def held_out_mask(width, height):
    return held_out(np.arange(width * height)).reshape(height, width)


def upload(device, image, format="rgba32float"):
    data = image.astype(np.float32 if format == "rgba32float" else np.float16)
    size = (image.shape[1], image.shape[0], 1)
    texture = device.create_texture(size=size, format=format, usage="TEXTURE_BINDING|COPY_DST")
    device.queue.write_texture({"texture": texture}, data, {"bytes_per_row": data[0].nbytes}, size)
    return texture


def train(device, trainer, texture, parameter=0.0, iterations=8, **options):
    encoder = device.create_command_encoder()
    trainer.train(encoder, texture, parameter, iterations, **options)
    device.queue.submit([encoder.finish()])


def use_tuning(monkeypatch, name):
    for package in ("mlp", "conv"):
        monkeypatch.setattr(f"learned_shader.{package}.trainer.tuning_for", lambda _: TUNINGS[name])


def snapshot(trainer):
    return trainer._kernels.state.snapshot()


def first_gradients(device, trainer, frame, parameter):
    """Of a `classic` trainer's first step on `gradient_image`, and as the reference has it."""
    model, weights, (width, height) = trainer._model, snapshot(trainer).weights, frame.size[:2]
    train(device, trainer, frame, parameter, 1)
    pixels = reference.classic_pixels(42, 0, trainer._options.batch_size, width * height)
    inputs = reference.pixel_inputs(width, height, model.signature.to_ts(parameter)[0])[pixels]
    colors = gradient_image(width, height).reshape(-1, 4)[pixels, :3].astype(np.float64)
    _, expected = reference.backward(model, weights.astype("f8"), inputs, colors, pixels >= 0)
    return first_gradient(trainer._options, snapshot(trainer)), expected


def state_bytes(trainer):
    """Everything that later steps depend on."""
    state = snapshot(trainer)
    tensors = [state.weights, state.first_moment, state.second_moment, state.average, state.bases]
    tensors += [] if state.sums is None else [state.sums]
    pool = [(bucket.index, bucket.cursor, bucket.records.tobytes()) for bucket in state.replay_pool]
    return state.progress.steps, [tensor.tobytes() for tensor in tensors], pool


def drawn(device, drawable, parameter=0.0, size=(40, 24), **options):
    def draw(encoder, output, value):
        drawable.evaluate(encoder, output, value, **options)

    return render_pixels(device, draw, size, parameter)


def assert_drawn(device, picture, expected):
    """On OpenGL, pictures come through FP16."""
    half = device.adapter.info["backend_type"] == "OpenGL"
    np.testing.assert_allclose(picture[..., :3], expected, rtol=2**-10 * half, atol=2e-4)


def expected_image(weights, t, size=(40, 24), model=TINY):
    """What the reference makes of these weights once they are rounded to FP16."""
    published = weights.astype(np.float16).astype(np.float64)
    colors = reference.forward(model, published, reference.pixel_inputs(*size, t))
    return colors.reshape(size[1], size[0], -1)


def saved_weights(directory):
    return np.fromfile(directory / "weights.f16", "<f2")


def contents(directory):
    """Every file below a directory, to show that nothing changed."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() if path.is_file() else None
        for path in directory.rglob("*")
    }


MOTION = {
    "hidden": [16],
    "bands": 0,
    "keyframes": [
        {"size": [19, 13, 3], "channels": 2},
        {"size": [5, 4, 3], "channels": 1, "bits": 8},
    ],
    "velocity": [{"size": [12, 12, 4]}, {"size": [2, 3, 2]}],
    "density": [[1, 3, 2], [2, 2, 1]],
}


# Every compressed codec, in both encodings.
COMPRESSED = {
    **MOTION,
    "max_kib": 8,
    "keyframes": [
        {"size": [19, 13, 3], "channels": 2, "bits": "compressed"},
        {"size": [5, 4, 3], "channels": 1, "bits": "compressed-wide"},
    ],
    "velocity": [{"size": [12, 12, 4], "bits": "compressed-fine"}, {"size": [2, 3, 2]}],
    "grids": [{"size": [9, 7], "bits": "compressed"}],
}


def moving_weights(model):
    """Its velocities carry a point across a texel or more."""
    weights = model.initial_parameters(1)
    weights[model.network_size :] *= 50
    for name, values, *_ in model.tensors(weights):
        if name.startswith("velocity"):
            values[:] = np.random.default_rng(3).uniform(-2, 2, values.shape).astype(np.float16)
    return weights


def random_checkpoint(
    description, parameter_range=(-1, 1), learns_alpha=False, repeats=False, **options
):
    """Its grids and biases are large enough to show in every output."""
    is_whole = isinstance(parameter_range, Signature)
    signature = parameter_range if is_whole else Signature.checked(parameter_range)
    signature = replace(signature, alpha=learns_alpha)
    model = build_model(description, signature.repeating(repeats, repeats), **options)
    weights = model.rounded(moving_weights(model))
    for layer in model.layers:
        layer.bias(weights)[:] = np.random.default_rng(2).uniform(0.1, 0.5, layer.outputs)
    return Checkpoint(model, weights.astype(np.float16))


# One of each type. The names `noise` and `t` are taken in exported code.
UNIFORMS = (
    Uniform.checked("sun", (0, 1.2)),
    Uniform.checked("noise", ((0, 2, 1), (1, 2, 3))),
    Uniform.checked("t", (1, 5), "int"),
    Uniform.checked("lit", (0, 1), "bool"),
    Uniform.checked("light", "direction"),
)
VALUES = {"sun": 0.9, "noise": (0.25, 2, 1.5), "t": 2, "lit": True, "light": (0.6, 0, -0.8)}
VALUE_TS = (0.5, -0.5, -0.5, -0.5, 1, 0.6, 0, -0.8)
SLIDERS = Signature((Axis(0, 2),), uniforms=UNIFORMS)
FUNCTION = replace(function_signature("shade", UNIFORMS, 3), results=(-2.0, 6.0))


def altered(checkpoint, axis=None, metadata=None, **changes):
    """With another range, or other changes to its signature."""
    changes |= {"parameters": (axis,)} if axis else {}
    model = replace(checkpoint.model, signature=replace(checkpoint.signature, **changes))
    return Checkpoint(model, checkpoint.weights, metadata or checkpoint.metadata)


def range_of(checkpoint):
    return tuple(checkpoint.signature.parameters[0])


def textures_of(checkpoint):
    return checkpoint.format.program(checkpoint, "any", "clamp").textures


def random_filter(name, scale):
    """Every weight and bias shows in its output."""
    model, random = FilterModel.preset(name, scale), np.random.default_rng(3)
    weights = np.zeros(model.size, np.float16)
    for layer in model.layers:
        layer.weight(weights)[:] = 0.7 * layer.operation.initial_weights(random)
        layer.bias(weights)[:] = random.uniform(-0.2, 0.2, layer.rows)
    return Checkpoint(model, weights)


def apply_filter(device, drawer, image):
    output = blank_frame(device, (drawer.scale * image.shape[1], drawer.scale * image.shape[0]))
    encoder = device.create_command_encoder()
    drawer.evaluate(encoder, upload(device, image, output.format), output)
    device.queue.submit([encoder.finish()])
    return read_texture(device, output)


def halved(image):
    height, width, _ = image.shape
    return image.reshape(height // 2, 2, width // 2, 2, -1).mean((1, 3))


def blurred(image):
    """By the 5x5 Gaussian of binomial weights, with the edges repeated."""
    taps = np.outer(*[np.array([1, 4, 6, 4, 1]) / 16] * 2)
    edged = np.pad(image, ((2, 2), (2, 2), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(edged, (5, 5), (0, 1))
    return (windows * taps).sum((-2, -1)).astype(np.float32)
