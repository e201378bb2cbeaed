"""Training speed beside PyTorch, drawing speed beside the sources, and the trainer's memory."""

import math
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from learned_shader import LearnedShader, Trainer
from learned_shader.checkpoint.format import Checkpoint
from learned_shader.gpu.textures import create_frame, read_texture
from learned_shader.loop.evaluation import fill, render_pixels
from learned_shader.loop.headless import HeadlessRun
from learned_shader.model import TINY
from learned_shader.sources import open_source
from learned_shader.sources.scene import Scene, built_in_scenes
from learned_shader.training.options import Options
from learned_shader.training.recipes import BUCKETS

from harness import finishing, ratio, report, start, take_turns

FULL_HD = (1920, 1080)
T = 0.173


def torch_steps(image, batch_size, steps):
    """The same work as ours: sample pixels, compute features, take gradients, run Adam."""
    height, width, _ = image.shape
    colors = torch.from_numpy(image[..., :3].reshape(-1, 3).copy())
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    network = torch.nn.Sequential(linear(16, 32), relu(), linear(32, 32), relu(), linear(32, 3))
    optimizer = torch.optim.Adam(network.parameters(), 0.001, fused=True)
    sin, cos = torch.sin, torch.cos

    def run():
        for _ in range(steps):
            pixel = torch.randint(width * height, (batch_size,))
            x = (pixel % width + 0.5) * (2 / width) - 1
            y = (pixel // width + 0.5) * (2 / height) - 1
            t = torch.full_like(x, T)
            a, b, c = math.pi * x, math.pi * y, math.pi * t
            features = [x, y, t, torch.ones_like(x), sin(a), cos(a), sin(b), cos(b), sin(c), cos(c)]
            features += [sin(a + b), cos(a - b), sin(2 * a), sin(2 * b), cos(2 * a), cos(2 * b)]
            optimizer.zero_grad()
            predicted = network(torch.stack(features, 1))
            torch.nn.functional.mse_loss(predicted, colors[pixel]).backward()
            optimizer.step()

    return run


def our_steps(device, batch_size, steps):
    frame = create_frame(device, FULL_HD)
    fill(device, open_source(device, "stripe").render, frame, T)
    trainer = Trainer(device, batch_size=batch_size)
    # With a full replay pool, as in a real run.
    for bucket in range(BUCKETS):
        fill(device, trainer.train, frame, 2 * bucket / (BUCKETS - 1) - 1)
    return finishing(device, lambda encoder: trainer.train(encoder, frame, T, steps))


def training(device, frame, batch_size, steps):
    seconds = take_turns(
        {
            "PyTorch": torch_steps(read_texture(device, frame), batch_size, steps),
            "the commands' device": our_steps(device, batch_size, steps),
            "a device with no features": our_steps(
                device.adapter.request_device_sync(), batch_size, steps
            ),
        },
        15,
    )
    theirs = seconds.pop("PyTorch")
    rate = batch_size * steps / statistics.median(theirs) / 1e6
    report(f"PyTorch eager on the CPU, batch {batch_size}", f"{rate:.2f} million samples/s")
    for name, ours in seconds.items():
        speed, words = ratio(theirs, ours)
        report(f"  our speed on {name}", words, "0.5x" if batch_size == 4096 else "", speed >= 0.5)


def learned(device, name):
    """A model of the scene, trained as `train` does but on small frames."""
    options = Options(batch_size=1024, total_steps=12_000)
    with Trainer(device, **vars(options)) as trainer:
        for _ in HeadlessRun(
            device, open_source(device, name), (240, 135), trainer, options
        ).train():
            pass
        return trainer.freeze()


def drawing(device):
    output = create_frame(device, FULL_HD)

    def draws(draw):
        return finishing(device, lambda encoder: draw(encoder, output, T))

    print("Drawing 1920x1080: the speed of each frozen model over its scene's")
    # The sky is meant for another model; models.py times it.
    for name in sorted(set(built_in_scenes()) - {"sky"}):
        shader = learned(device, name)
        rivals = {
            "scene": draws(open_source(device, name).render),
            "frozen": draws(shader.evaluate),
        }
        if name == "stripe":
            rivals |= stripe_variants(device, shader, draws)
        seconds = take_turns(rivals, 15)
        scene = seconds.pop("scene")
        for variant, times in seconds.items():
            speed, words = ratio(scene, times)
            target = "4x" if name == "stripe" and variant in ("frozen", "exported") else ""
            result = f"{words}; {1000 * statistics.median(times):.0f} ms"
            report(f"  {name}, {variant}", result, target, speed >= 4)


def stripe_variants(device, shader, draws):
    with tempfile.TemporaryDirectory() as directory:
        shader.export(Path(directory, "a.wgsl"), name="exported")
        text = Path(directory, "a.wgsl").read_text()
    began = time.perf_counter()
    scene = "fn scene(xy: vec2f, p: f32) -> vec4f { return vec4f(exported(xy, p), 1.0); }"
    exported = Scene(device, "exported", text + scene)
    render_pixels(device, exported.render, (8, 4), T)
    seconds = time.perf_counter() - began
    result = f"{len(text):,} bytes, {seconds:.2f} s"
    met = len(text) < 40_000 and seconds < 2
    report("  stripe's WGSL export, and its first draw", result, "40 KB, 2 s", met)

    # Every unit of this one fires somewhere, and it has no zeros for a compiler to drop.
    whole = Checkpoint(TINY, (np.abs(TINY.initial_parameters(0)) + 0.01).astype(np.float16))
    return {
        "exported": draws(exported.render),
        "frozen with no dead units": draws(LearnedShader(device, whole).evaluate),
        "live": draws(Trainer(device).evaluate),
    }


def memory(device):
    with Trainer(device) as trainer:
        sizes = []
        for size in [(64, 36), (4096, 4096)]:
            fill(device, trainer.train, create_frame(device, size), T)
            sizes.append(trainer.allocated_bytes / 2**20)
    met = sizes[0] == sizes[1] < 32
    result = f"{sizes[0]:.1f} and {sizes[1]:.1f} MiB"
    report("Trainer memory at 64x36 and at 4096x4096", result, "equal, under 32", met)


def main():
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    device, _ = start(__doc__)
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    frame = create_frame(device, FULL_HD)
    fill(device, open_source(device, "stripe").render, frame, T)
    training(device, frame, 256, 512)
    training(device, frame, 4096, 128)
    drawing(device)
    memory(device)


if __name__ == "__main__":
    main()
