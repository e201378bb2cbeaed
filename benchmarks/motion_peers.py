"""The preset `motion` in PyTorch and in JAX, with plain Adam and straight-through rounding."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import torch

import peers

RATE = 0.01


def _parameters(model, flat):
    pairs = [(layer.weight(flat).copy(), layer.bias(flat).copy()) for layer in model.layers]
    return pairs, [each.copy() for each in model.tensors_of(model.slots[0], flat)]


def _outputs(library, look_up, motion, pairs, grids, points):
    """`look_up` reads a grid at x and y, in one of its slices or between two."""
    count, intervals = len(motion.keyframes), motion.keyframes[0].size[2] - 1
    xy, t = points[:, :2], points[:, 2:]
    velocity = sum(look_up(grid, xy, t=t) for grid in grids[count:])
    position = (t + 1) * (intervals / 2)
    before = library.clip(library.floor(position), 0, intervals - 1)
    features = 0
    for keyframe in (before, before + 1):
        moved = library.clip(xy + motion.SPEED * (keyframe - position) * velocity, -1, 1)
        reads = [look_up(grid, moved, keyframe=keyframe) for grid in grids[:count]]
        features += (1 - abs(keyframe - position)) * library.concatenate(reads, axis=1)
    values = library.concatenate([features, points], axis=1)
    for weight, bias in pairs[:-1]:
        values = library.clip(values @ weight.T + bias, 0, None)
    return values @ pairs[-1][0].T + pairs[-1][1]


def _rounded(library, constant, motion, grids):
    count, keyframes = 2 ** motion.keyframes[0].codec.bits, grids[: len(motion.keyframes)]
    codes = (library.clip(library.floor(g * count), -count / 2, count / 2 - 1) for g in keyframes)
    pairs = zip(keyframes, codes, strict=True)
    passed = [grid + constant((code + 0.5) / count - grid) for grid, code in pairs]
    return passed + grids[len(keyframes) :]


def _points(library, pixel, t, shape):
    height, width, _ = shape
    x, y = (pixel % width + 0.5) * (2 / width) - 1, (pixel // width + 0.5) * (2 / height) - 1
    return library.stack([x, y, t], 1)


def _torch_look_up(grid, xy, t=None, keyframe=None):
    _, channels, depth, height, width = grid.shape
    if t is None:
        # A keyframe is one slice, so a 2D read of them all in a column does half the work.
        y = (keyframe * height + (xy[:, 1:] + 1) * ((height - 1) / 2)) * (2 / (depth * height - 1))
        grid, at = grid.view(1, channels, -1, width), torch.cat([xy[:, :1], y - 1], 1)[None, None]
    else:
        at = torch.cat([xy, t], 1)[None, None, None]
    found = torch.nn.functional.grid_sample(grid, at, align_corners=True, padding_mode="border")
    return found.view(channels, -1).T


class Torch:
    """Eager, with grid_sample and fused Adam."""

    def __init__(self, model, weights, colors, batch_size):
        pairs, grids = _parameters(model, weights)
        grids = [np.ascontiguousarray(np.moveaxis(each, -1, 0)[None]) for each in grids]
        self._pairs = [[peers.tensor(part).requires_grad_() for part in pair] for pair in pairs]
        self._grids = [peers.tensor(each).requires_grad_() for each in grids]
        trained = [*itertools.chain(*self._pairs), *self._grids]
        self._adam = torch.optim.Adam(trained, RATE, fused=True)
        self._motion, self._batch_size = model.encodings[0], batch_size
        self._colors, self._shape = peers.tensor(colors.reshape(-1, 3)), colors.shape

    def _predict(self, points):
        grids = _rounded(torch, torch.detach, self._motion, self._grids)
        return _outputs(torch, _torch_look_up, self._motion, self._pairs, grids, points)

    def predict(self, points):
        return self._predict(peers.tensor(points)).detach().cpu().numpy()

    def train(self, steps):
        size, device = (self._batch_size,), peers.TORCH_DEVICE
        for _ in range(steps):
            pixel = torch.randint(len(self._colors), size, device=device)
            points = _points(torch, pixel, 2 * torch.rand(size, device=device) - 1, self._shape)
            self._adam.zero_grad()
            torch.nn.functional.mse_loss(self._predict(points), self._colors[pixel]).backward()
            self._adam.step()
        peers.wait_for_torch()


def _jax_look_up(grid, xy, t=None, keyframe=None):
    depth, height, width, channels = grid.shape
    sizes = np.array([width, height, depth][: 2 if t is None else 3])
    position = ((xy if t is None else jnp.hstack([xy, t])) + 1) * ((sizes - 1) / 2)
    low = jnp.clip(jnp.floor(position), 0, sizes - 2)
    strides = np.array([1, width, width * height])[: len(sizes)]
    first = low.astype(int) @ strides
    first += keyframe[:, 0].astype(int) * width * height if t is None else 0
    corners = np.array(list(itertools.product((0, 1), repeat=len(sizes))))
    shares = (position - low)[:, None]
    weights = jnp.where(corners, shares, 1 - shares).prod(-1, keepdims=True)
    texels = grid.reshape(-1, channels).at[first[:, None] + corners @ strides]
    return (texels.get(mode="promise_in_bounds") * weights).sum(1)


class Jax:
    """With jit, and scan over the steps."""

    def __init__(self, model, weights, colors, batch_size):
        motion, parameters = model.encodings[0], jax.device_put(_parameters(model, weights))
        zeros = jax.tree.map(jnp.zeros_like, parameters)
        self._state, self._colors = (parameters, zeros, zeros, jnp.uint32(0)), jnp.array(colors)

        def predict(parameters, points):
            grids = _rounded(jnp, jax.lax.stop_gradient, motion, parameters[1])
            return _outputs(jnp, _jax_look_up, motion, parameters[0], grids, points)

        def loss(parameters, colors, random):
            pixel = random % (colors.shape[0] * colors.shape[1])
            points = _points(jnp, pixel, peers.hash32(random) / 2.0**31 - 1, colors.shape)
            return jnp.mean((predict(parameters, points) - colors.reshape(-1, 3)[pixel]) ** 2)

        def run(state, colors, steps):
            def step(state, _):
                gradient = jax.grad(loss)(state[0], colors, peers.randoms(state[3], batch_size))
                return peers.jax_adam(state, gradient, RATE), None

            return jax.lax.scan(step, state, length=steps)[0]

        self._predict, self._run = predict, jax.jit(run, static_argnums=2)

    def predict(self, points):
        return np.asarray(self._predict(self._state[0], points))

    def train(self, steps):
        self._state = jax.block_until_ready(self._run(self._state, self._colors, steps))
