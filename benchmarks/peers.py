"""The default model in PyTorch and in JAX, doing the work of one of our steps.

Each step draws pixels, computes their features, takes gradients and runs Adam, all in FP32. Both
run on CUDA if they were installed for it.
"""

import itertools
import math
import os

# Or else JAX takes most of a GPU's memory before the others start.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import torch

# PyTorch's optimizers load this when first used. Its LLVM crashes if Mesa's is there by then.
import torch._dynamo

from learned_shader.mlp.model import TINY

TORCH_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
jax.config.update("jax_default_matmul_precision", "float32")


class Frames(NamedTuple):
    colors: np.ndarray  # frames x height x width x 3
    places: np.ndarray  # for each frame: t, and its jitter in x and y


class Schedule(NamedTuple):
    """Adam's rate warms up. With a length, it also falls to zero in a straight line."""

    peak: float = 0.001
    length: float = math.inf

    def rate(self, step, minimum=min):
        warm_up = minimum(1, (step + 1) / 200)
        return self.peak * warm_up * (1 - step / self.length)

    def __str__(self):
        fall = "constant" if self.length == math.inf else f"falling over {self.length:,} steps"
        return f"rate {self.peak}, {fall}"


def describe():
    where = torch.cuda.get_device_name() if TORCH_DEVICE == "cuda" else "the CPU"
    return (
        f"PyTorch {torch.__version__} on {where}, {torch.get_num_threads()} threads; "
        f"JAX {jax.__version__} on {jax.devices()[0].device_kind}"
    )


def _batch(library, colors, places, shape, pixel):
    """The features and colours of these pixels, counted through all the frames."""
    count, height, width, _ = shape
    # One frame needs no look-up, and its peer should not be charged for one.
    place = places[pixel // (width * height)] if count > 1 else places
    x = (pixel % width + place[:, 1] + 0.5) * (2 / width) - 1
    y = (pixel // width % height + place[:, 2] + 0.5) * (2 / height) - 1
    one = library.ones_like(x)
    t = one * place[:, 0]
    a, b, c, sin, cos = math.pi * x, math.pi * y, math.pi * t, library.sin, library.cos
    features = [x, y, t, one, sin(a), cos(a), sin(b), cos(b), sin(c), cos(c)]
    features += [sin(a + b), cos(a - b), sin(2 * a), sin(2 * b), cos(2 * a), cos(2 * b)]
    return library.stack(features, 1), colors[pixel]


def _first_weights():
    flat = TINY.initial_parameters(42)
    return [(layer.weight(flat).copy(), layer.bias(flat).copy()) for layer in TINY.layers]


def _flat(pairs):
    flat = np.zeros(TINY.size, np.float32)
    for layer, (weight, bias) in zip(TINY.layers, pairs, strict=True):
        layer.weight(flat)[:], layer.bias(flat)[:] = weight, bias
    return flat


def _forward(pairs, values, linear, relu):
    for pair in pairs[:-1]:
        values = relu(linear(values, *pair))
    return linear(values, *pairs[-1])


def tensor(values):
    return torch.from_numpy(values).to(TORCH_DEVICE)


class Torch:
    """Eager, with fused Adam."""

    def __init__(self, frames, batch_size):
        self._data = tensor(frames.colors.reshape(-1, 3)), tensor(frames.places)
        self._shape, self._batch_size = frames.colors.shape, batch_size
        self.restart(Schedule())

    def restart(self, schedule):
        torch.manual_seed(42)
        self._pairs = [[tensor(part).requires_grad_() for part in p] for p in _first_weights()]
        self._adam = torch.optim.Adam([part for p in self._pairs for part in p], fused=True)
        self._rates = map(schedule.rate, itertools.count())

    def train(self, steps):
        functional = torch.nn.functional
        for _ in range(steps):
            pixel = torch.randint(len(self._data[0]), (self._batch_size,), device=TORCH_DEVICE)
            features, wanted = _batch(torch, *self._data, self._shape, pixel)
            self._adam.zero_grad()
            predicted = _forward(self._pairs, features, functional.linear, torch.relu)
            functional.mse_loss(predicted, wanted).backward()
            self._adam.param_groups[0]["lr"] = next(self._rates)
            self._adam.step()
        wait_for_torch()

    def weights(self):
        return _flat([part.detach().cpu().numpy() for part in pair] for pair in self._pairs)


class Jax:
    """With jit, and scan over the steps."""

    def __init__(self, frames, batch_size):
        self._data = jax.device_put((frames.colors.reshape(-1, 3), frames.places))
        self._settings = frames.colors.shape, batch_size
        self.restart(Schedule())

    def restart(self, schedule):
        pairs = jax.device_put(_first_weights())
        zeros = jax.tree.map(jnp.zeros_like, pairs)
        self._state = pairs, zeros, zeros, jnp.uint32(0)
        self._schedule = Schedule(*map(jnp.float32, schedule))

    def train(self, steps):
        self._state = _jax_steps(self._state, self._data, self._schedule, *self._settings, steps)
        jax.block_until_ready(self._state)

    def weights(self):
        return _flat(self._state[0])


def hash32(value):
    """Ours, which is cheaper than JAX's own generator."""
    value = (value ^ (value >> 16)) * jnp.uint32(0x7FEB352D)
    value = (value ^ (value >> 15)) * jnp.uint32(0x846CA68B)
    return value ^ (value >> 16)


def randoms(step, count):
    return hash32(jnp.arange(count, dtype=jnp.uint32) ^ hash32(step + 42))


def jax_adam(state, gradient, rate):
    parameters, first, second, done = state
    first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, gradient)
    second = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, second, gradient)
    count = done + 1.0

    def stepped(weight, m, v):
        return weight - rate * m / (1 - 0.9**count) / (jnp.sqrt(v / (1 - 0.999**count)) + 1e-8)

    return jax.tree.map(stepped, parameters, first, second), first, second, done + 1


@jax.jit(static_argnums=(3, 4, 5))
def _jax_steps(state, data, schedule, shape, batch_size, steps):
    def loss(pairs, features, wanted):
        predicted = _forward(pairs, features, lambda x, w, b: x @ w.T + b, jax.nn.relu)
        return jnp.mean((predicted - wanted) ** 2)

    def step(state, _):
        pairs, *_, done = state
        pixel = randoms(done, batch_size) % len(data[0])
        gradient = jax.grad(loss)(pairs, *_batch(jnp, *data, shape, pixel))
        return jax_adam(state, gradient, schedule.rate(done, jnp.minimum)), None

    return jax.lax.scan(step, state, length=steps)[0]


def matrix_products():
    """For each peer, a function that multiplies two large matrices; and its multiply-adds."""
    side = 8192 if TORCH_DEVICE == "cuda" else 2048
    ours, theirs = torch.rand(side, side, device=TORCH_DEVICE), jnp.ones((side, side))

    def in_torch():
        torch.matmul(ours, ours)
        wait_for_torch()

    return {"PyTorch": in_torch, "JAX": lambda: (theirs @ theirs).block_until_ready()}, side**3


def wait_for_torch():
    if TORCH_DEVICE == "cuda":
        torch.cuda.synchronize()
