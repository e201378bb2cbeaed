"""A filter's whole steps beside PyTorch's, and what drawing an upscaler costs."""

import statistics
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from learned_shader import FilterTrainer
from learned_shader.conv.options import PATCH
from learned_shader.gpu.offscreen import fill
from learned_shader.gpu.textures import create_frame, read_texture
from learned_shader.sources import open_source

import peers
from harness import FULL_HD, T, finishing, ratio, report, take_turns

STEPS = {16: 64, 128: 8}  # in a turn, for each count of patches


class Torch:
    """The same network on as many random patches, eagerly and with fused Adam.

    It is spared the masks, and its residuals are worked out beforehand.
    """

    def __init__(self, model, parameters, given, target, batch_size):
        def tensor(values):
            return torch.from_numpy(np.ascontiguousarray(values)).to(peers.TORCH_DEVICE)

        self._model, self._batch_size = model, batch_size
        self._pairs = [
            [
                tensor(part).requires_grad_()
                for part in (each.weight(parameters), each.bias(parameters))
            ]
            for each in model.layers
        ]
        self._adam = torch.optim.Adam([part for p in self._pairs for part in p], 0.003, fused=True)
        self._given, target = (tensor(each[..., :3].transpose(2, 0, 1)) for each in (given, target))
        self._base = functional.interpolate(self._given[None], target.shape[1:], mode="bilinear")[0]
        scale, reach, side = model.scale, model.reach, PATCH + 2 * model.reach
        residual = (target - self._base)[:, scale * reach :, scale * reach :]
        self._patches = self._given.unfold(1, side, 1).unfold(2, side, 1)
        self._wanted = residual.unfold(1, scale * PATCH, scale).unfold(2, scale * PATCH, scale)

    def forward(self, values):
        for layer, (weight, bias) in zip(self._model.convolutions, self._pairs, strict=True):
            if layer.transposed:
                kernels = weight.reshape(layer.inputs, 1, *layer.kernel)
                return functional.conv_transpose2d(
                    values, kernels, bias, layer.stride, layer.padding, groups=layer.outputs
                )
            values = functional.conv2d(values, weight, bias)
            if layer.activation.kind != "identity":
                values = functional.leaky_relu(values, layer.activation.negative_slope)
        return values

    def picture(self):
        edged = functional.pad(self._given[None], (self._model.reach,) * 4, "replicate")
        return (self._base + self.forward(edged)[0]).detach().cpu().numpy().transpose(1, 2, 0)

    def train(self, steps):
        for _ in range(steps):
            rows, columns = (
                torch.randint(count, (self._batch_size,), device=peers.TORCH_DEVICE)
                for count in self._patches.shape[1:3]
            )
            given, wanted = (
                # This layout is the faster one for PyTorch's convolutions.
                each[:, rows, columns].transpose(0, 1).contiguous(memory_format=torch.channels_last)
                for each in (self._patches, self._wanted)
            )
            self._adam.zero_grad()
            functional.mse_loss(self.forward(given), wanted).backward()
            self._adam.step()
        peers.wait_for_torch()


def frame_of(device, name, size):
    frame = create_frame(device, size)
    fill(device, open_source(device, name).render, frame, T)
    return frame


def compare(device, scale, batch_size):
    given = frame_of(device, "sunset", (480, 270))
    target = frame_of(device, "sculpture", (480 * scale, 270 * scale))
    trainer = FilterTrainer(device, scale=scale, batch_size=batch_size)
    ours = finishing(device, lambda e: trainer.train(e, given, target, STEPS[batch_size]))
    ours()

    # Before they are timed, the two must draw the same.
    pixels = [read_texture(device, frame) for frame in (given, target)]
    weights = trainer._kernels.state.published_weights()
    peer, output = (
        Torch(trainer._model, weights, *pixels, batch_size),
        create_frame(device, target.size[:2]),
    )
    finishing(device, lambda encoder: trainer.evaluate(encoder, given, output))()
    np.testing.assert_allclose(read_texture(device, output)[..., :3], peer.picture(), atol=0.03)

    seconds = take_turns({"PyTorch": partial(peer.train, STEPS[batch_size]), "ours": ours}, 11)
    times = (1000 * statistics.median(each) / STEPS[batch_size] for each in seconds.values())
    speed, words = ratio(*seconds.values())
    result = "{}; a step takes it {:.1f} ms and us {:.1f}".format(words, *times)
    report(
        f"Scale {scale}, {batch_size} patches: ours over PyTorch", result, "1x", speed >= 1, speed
    )
    return trainer


def run(device, adapter):
    for scale in (1, 2):
        for batch_size in STEPS:
            trainer = compare(device, scale, batch_size)

    upscaler = trainer.freeze()
    half, whole = create_frame(device, (960, 540)), create_frame(device, FULL_HD)
    rivals = {"upscaler": finishing(device, lambda e: upscaler.evaluate(e, half, whole))}
    for name in ("sculpture", "nebula"):
        draw = partial(open_source(device, name).render, values=T)
        rivals[name] = finishing(device, partial(draw, frame=whole))
        rivals[f"half {name}"] = finishing(device, partial(draw, frame=half))
    seconds = take_turns(rivals, 7)
    report("Upscaling to 1920x1080", f"{1000 * statistics.median(seconds['upscaler']):.0f} ms")
    for name in ("sculpture", "nebula"):
        both = np.add(seconds[f"half {name}"], seconds["upscaler"])
        report(f"  half-size {name} and that, over full-size", ratio(seconds[name], both)[1])
